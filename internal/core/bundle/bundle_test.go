package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

// zipOf stores files whose content is their name.
func zipOf(names ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range names {
		f, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = f.Write([]byte(name))
	}
	_ = w.Close()
	return b.Bytes()
}

func paths(data []byte) (names []string) {
	for _, f := range cmp.Or(ReadClient(data), &Client{}).Files {
		names = append(names, f.Name)
	}
	return names
}

func TestZipsAsPeopleMakeThem(t *testing.T) {
	for _, names := range [][]string{
		{"game.wasm", "index.html", "art/a.png"},
		{"my game/", "my game/GAME.WASM", "my game/Index.html", "my game/art/a.png", "__MACOSX/my game/._a", "my game/.DS_Store"},
		{`g\game.wasm`, `g\index.html`, `g\art\a.png`},
		{"./game.wasm", "./index.html", "./art/a.png"},
	} {
		data := zipOf(names...)
		if _, err := ReadRules(data); err != nil || fmt.Sprint(paths(data)) != "[index.html art/a.png]" {
			t.Fatalf("%q: %q, %v", names, paths(data), err)
		}
		if picture, err := Read(ReadClient(data).Files[1]); !bytes.HasSuffix(picture, []byte("a.png")) {
			t.Errorf("%q: the picture is %q, %v", names, picture, err)
		}
		slim := RulesOnly(data)
		if rules, err := ReadRules(slim); len(rules.Module) == 0 || fmt.Sprint(paths(slim)) != "[index.html]" {
			t.Errorf("%q: its rules alone are %q, %v, with %q", names, rules.Module, err, paths(slim))
		}
	}
	if rules, err := ReadRules(zipOf("index.html")); rules.Module != nil || err != nil {
		t.Errorf("a package with only a page: %q, %v", rules.Module, err)
	}
	if HasClient(zipOf("game.wasm", "a.js")) {
		t.Error("a package with no page has a client")
	}
}

func TestBadPackagesAreRefused(t *testing.T) {
	whole, many := zipOf("game.wasm"), make([]string, maxFiles+1)
	for i := range many {
		many[i] = fmt.Sprint(i)
	}
	var claims bytes.Buffer
	w := zip.NewWriter(&claims)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "game.wasm", UncompressedSize64: maxUnpacked + 1})
	_ = w.Close()
	for want, data := range map[string][]byte{
		"not a whole zip": whole[:len(whole)-9], "no game.wasm": zipOf("a.js"), `"../a"`: zipOf("game.wasm", "../a"),
		`"/a"`: zipOf("game.wasm", "/a"), "255 bytes": zipOf("game.wasm", strings.Repeat("a", 256)), "twice": zipOf("game.wasm", "Game.wasm"),
		"2000 files": zipOf(many...), "64 MB": claims.Bytes(), "damaged": bytes.Replace(whole, []byte("wasmgame"), []byte("wasmGAME"), 1),
	} {
		if _, err := ReadRules(data); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzModule(f *testing.F) {
	f.Add(zipOf("g/game.wasm", "g/index.html"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _, _ = Repack(data)
		if _, err := ReadRules(data); err != nil {
			return
		}
		for _, file := range paths(data) {
			if !fs.ValidPath(file) {
				t.Errorf("it has %+v", file)
			}
		}
	})
}
