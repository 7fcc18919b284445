package wasm_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/module/wasm"
)

// handOver writes files as the folder g and as g.zip, in a new working directory.
func handOver(t *testing.T, names string) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{}
	for _, name := range strings.Fields(names) {
		files[name] = &fstest.MapFile{Data: []byte(`{"name": "quiz"}`)}
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := errors.Join(os.CopyFS("g", files), w.AddFS(files), w.Close(), os.WriteFile("g.zip", packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestWhatPeopleHandOverPlaysOrIsExplained(t *testing.T) {
	for names, want := range map[string]string{
		"index.html understudy.json":                                                  "quiz",
		"readme.txt web/index.html web/understudy.json":                               "quiz",
		"index.html package.json vite.config.ts dist/index.html dist/understudy.json": "quiz",
		"index.html package.json src/main.ts":                                         "not built yet",
		"index.html main.go":                                                          "Go source but no game.wasm",
		"a/index.html b/index.html":                                                   "several games",
		"notes.txt":                                                                   "has no game.wasm and no index.html",
	} {
		handOver(t, names)
		for _, given := range []string{"g", "g.zip"} {
			game, _, err := setup.Catalog{Modules: wasm.NewLibrary("")}.Game(given)
			if err != nil && !strings.Contains(err.Error(), want) || err == nil && game.Name != want {
				t.Errorf("%s with %s: %v, %v; want %s", given, names, game, err, want)
			}
		}
	}
	handOver(t, "index.html understudy.json other.html")
	for name, content := range map[string]string{"g.rar": "Rar!\x1a\x07", "g.tar.gz": "\x1f\x8b\x08"} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for given, want := range map[string]string{"g/index.html": "<nil>", "g/other.html": "give the page that name", "g.rar": "RAR archive", "g.tar.gz": "tar.gz archive", "h": "unknown game"} {
		if _, _, err := (setup.Catalog{Modules: wasm.NewLibrary("")}).Game(given); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v; want %s", given, err, want)
		}
	}
}

func TestAPackageIsListedUnderItsGamesNameByItsHostAndItsHeir(t *testing.T) {
	handOver(t, "index.html understudy.json")
	if err := errors.Join(os.Mkdir("modules", 0o700), os.Rename("g.zip", filepath.Join("modules", "v2.zip"))); err != nil {
		t.Fatal(err)
	}
	host, heir := wasm.NewLibrary("."), wasm.NewLibrary(t.TempDir())
	_, digest, err := host.Open("v2")
	if err = errors.Join(err, heir.Add(digest, host.Bytes(digest))); err != nil {
		t.Fatal(err)
	}
	if other := (setup.Catalog{Modules: heir}).Games(); len(other) > 0 {
		t.Errorf("the heir's other rooms are offered %q", other)
	}
	if err := os.CopyFS("quiz", fstest.MapFS{"index.html": {Data: []byte("the heir's own business")}}); err != nil {
		t.Fatal(err)
	}
	for _, catalog := range []setup.Catalog{{Modules: host}, setup.Catalog{Modules: heir}.Playing(digest)} {
		if _, ref, err := catalog.Game("quiz"); ref.Digest != digest || !slices.Equal(catalog.Games(), []string{"quiz"}) {
			t.Errorf("it lists %q, and opens %+v, %v", catalog.Games(), ref, err)
		}
	}
}
