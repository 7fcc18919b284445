package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

var pem = "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("A", 64)

func folderOf(files map[string]string, empty ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for _, name := range empty {
		folder[name] = &fstest.MapFile{Data: []byte("x")}
	}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return folder
}

// sent packs files as a folder and as a zip, and returns what is in the bytes that players get.
func sent(t *testing.T, folder fstest.MapFS) (string, Contents, error) {
	t.Helper()
	var whole bytes.Buffer
	w := zip.NewWriter(&whole)
	if err := errors.Join(w.AddFS(folder), w.Close()); err != nil {
		t.Fatal(err)
	}
	list := func(data []byte) (names []string) {
		if r, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			for _, f := range r.File {
				if !f.FileInfo().IsDir() {
					names = append(names, f.Name)
				}
			}
		}
		return names
	}
	packed, contents, err := Pack(folder)
	repacked, again, zipErr := Repack(whole.Bytes())
	if fmt.Sprint(list(packed), contents, err) != fmt.Sprint(list(repacked), again, zipErr) {
		t.Errorf("the folder gives %q, %v, %v, and its zip %q, %v, %v", list(packed), contents, err, list(repacked), again, zipErr)
	}
	return strings.Join(list(packed), " "), contents, err
}

func TestOnlyWhatAPageCanUseIsSent(t *testing.T) {
	got, contents, err := sent(t, folderOf(map[string]string{
		"index.html": `<script src="game.js"></script>`,
		"game.js":    "fetch('Words.txt'); fetch(`maps/${name}.json`); fetch('wave' + n + '.json'); r.json(); // secrets.json\n//# sourceMappingURL=game.js.map",
		"server.js":  "require('./config.json')", "tls.js": pem,
	}, "game.wasm", "art/a.png", "words.txt", "maps/cave.json", "wave2.json",
		"prod.env", "secrets.json", "id_ed25519", "game.js.map", "src/game.ts", "config.json", "notes.txt", ".env", ".git/config", "rules.go",
		"data/keys/1.key", "data/results.db", "data/modules/played/a.wasm"))
	if want := "art/a.png game.js game.wasm index.html maps/cave.json server.js wave2.json words.txt"; got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	want := "8 files go to every player; left out: config.json, data/, game.js.map, id_ed25519, notes.txt, prod.env, secrets.json, src/, tls.js, .env, .git/, rules.go;"
	if !strings.HasPrefix(contents.String(), want) {
		t.Errorf("it says %v", contents)
	}
	if got, _, _ := sent(t, folderOf(nil, "game.wasm", "a.png", "a.js")); got != "game.wasm" {
		t.Errorf("with no page it sends %s", got)
	}
}

func TestAnAuthorListsMoreButNeverAKeyOrADataFolder(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"version": 1, "files": ["Levels/", "*.sav"]}`:             "a.sav index.html levels/x/one understudy.json",
		"\ufeff{\r\n\"Files\": [\".\\\\a.sav\"], \"later\": 1}\r\n": "a.sav index.html understudy.json",
		`{"files": ["secrets.json"]}`:                               "index.html secrets.json understudy.json",
		`{"files": ["*"]}`:                                          "a.sav index.html levels/x/one understudy.json",
		`{"files": ["id_rsa"]}`:                                     "no such file that may be sent",
		`{"files": ["replays"]}`:                                    "no such file that may be sent",
		`{"files": ["a.sva"]}`:                                      `lists "a.sva"`,
		`{"files": ["../a"]}`:                                       "inside the package",
		`{"version": 2, "files": {}}`:                               "upgrade",
		`{"files": "a.sav"}`:                                        "must look like",
		"{\n\"files\": [\"a.sav\",]}":                               "line 2",
	} {
		got, _, err := sent(t, folderOf(map[string]string{ManifestFile: manifest, "server.pem": pem},
			"index.html", "a.sav", "levels/x/one", "secrets.json", "id_rsa", "keys/1.key", "results.db", "replays/a.replay", "understudy.conf", "profile.json"))
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", manifest, got, err, want)
		}
	}
}

func TestAZipWithNothingToLeaveOutKeepsItsHash(t *testing.T) {
	data := zipOf("g/game.wasm", "g/index.html", "g/a.png")
	if again, _, err := Repack(data); err != nil || !bytes.Equal(again, data) {
		t.Errorf("it changed: %v", err)
	}
}

func TestALinkIsNotFollowed(t *testing.T) {
	folder := folderOf(nil, "index.html", ".env")
	folder["a.js"] = &fstest.MapFile{Data: []byte(".env"), Mode: fs.ModeSymlink}
	if _, _, err := Pack(folder); !strings.Contains(fmt.Sprint(err), "not a plain file") {
		t.Error(err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(`{"version": 1, "files": ["a/*.b"]}`, "<p>a/c.txt")
	f.Fuzz(func(t *testing.T, manifest, page string) {
		data, _, _ := Pack(folderOf(map[string]string{ManifestFile: manifest, PageFile: page}, "a/c.txt", "a/id_rsa"))
		if r, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			if _, err := fs.Stat(r, "a/id_rsa"); err == nil {
				t.Error("a key was sent")
			}
		}
	})
}
