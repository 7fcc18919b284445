package site

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func siteOf(files map[string]string) *Site {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, content := range files {
		f, _ := w.Create(name)
		_, _ = io.WriteString(f, content)
	}
	_ = w.Close()
	return New("digest", packed.Bytes())
}

func TestFilesComeAsAWebServerWouldSendThem(t *testing.T) {
	long := strings.Repeat("let a;\n", 100)
	s := siteOf(map[string]string{"index.html": "", "a.js": long, "Art/é.png": "png", "b.wasm.gz": "packed", "wide.js": "\xff\xfea\x00", "game.wasm": "rules", "c.wav": long})
	for address, want := range map[string]string{
		"/a.js":                  "200 text/javascript; charset=utf-8 gzip " + long,
		"/wide.js":               "200 text/javascript; charset=utf-8  a",
		"/c.wav":                 "200 audio/wav  " + long,
		"/b.wasm.gz":             "200 application/wasm gzip packed",
		"/art/e%CC%81.PNG":       "307 /Art/%C3%A9.png",
		"/Art/%C3%A9.png?v=1234": "307 /Art/%C3%A9.png",
	} {
		r, w := httptest.NewRequest(http.MethodGet, address, nil), httptest.NewRecorder()
		r.Header.Set("Accept-Encoding", "gzip")
		s.Serve(w, r, s.Find(r.URL.Path))
		body := w.Body.Bytes()
		if unpacked, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			if body, err = io.ReadAll(unpacked); err != nil {
				t.Errorf("%s: %v", address, err)
			}
		}
		got := fmt.Sprint(w.Code, " ", cmp.Or(w.Header().Get("Location"), w.Header().Get("Content-Type")+" "+w.Header().Get("Content-Encoding")+" "+string(body)))
		if got != want || w.Header().Get("Cache-Control") != forever {
			t.Errorf("%s: got %.80q, want %.80q", address, got, want)
		}
	}
	for address, want := range map[string]string{"/?digest": forever, "/index.html": forever, "/?older": "no-store", "/index.html?level=2": "no-store"} {
		w := httptest.NewRecorder()
		if s.Serve(w, httptest.NewRequest(http.MethodGet, address, nil), s.Find("/")); w.Header().Get("Cache-Control") != want {
			t.Errorf("%s is kept as %q", address, w.Header().Get("Cache-Control"))
		}
	}
	if s.Find("/game.wasm") != nil || s.Find("/") == nil {
		t.Error("the rules are served, or the page is not")
	}
}

func TestAPageKeepsItsLinesAndItsImportMap(t *testing.T) {
	const page = "<!-- <script type=importmap>{}</script> -->\n<!DOCTYPE html>\n<script\nTYPE=importmap>\n{\"imports\": {\"three\": \"./t.js\"}}\n</script>\n<P>End"
	got := string(withAPI([]byte(page)))
	if !strings.Contains(got, `<!DOCTYPE html><script src="/.understudy/boot.js"></script><script type="importmap">{"imports":{"three":"./t.js","understudy":"/.understudy/understudy.js"}}`) ||
		strings.Count(got, "three") != 1 || strings.Count(got, "\n") != strings.Count(page, "\n") || !strings.HasSuffix(got, "<P>End") {
		t.Errorf("it became %s", got)
	}
}

func TestAThrowInABuiltScriptNamesTheAuthorsLine(t *testing.T) {
	s := siteOf(map[string]string{"index.html": "", "lib.js": "", "a.js": "one\ntwo\n//# lines=" + `{"files":["src/a.ts"],"lines":[[],[0,7]]}`})
	if got := s.ExplainThrow("oops", "at f (http://h:1/lib.js:9:1)\nat g (http://h:1/a.js:1:1)\nh@http://h:1/a.js:2:5"); got != "src/a.ts:7: oops" {
		t.Errorf("got %q", got)
	}
}

func FuzzPage(f *testing.F) {
	f.Add(`<script type="importmap">null</script><script type=importmap>{"imports":"<"}`)
	f.Fuzz(func(t *testing.T, page string) {
		if got := withAPI([]byte(page)); !bytes.Contains(got, []byte(`"understudy":"/.understudy/understudy.js"`)) {
			t.Errorf("it became %q", got)
		}
	})
}
