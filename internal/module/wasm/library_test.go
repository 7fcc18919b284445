package wasm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/stateroom"
)

func TestPackagesAreListedAndOneWithNoModuleIsAStateRoom(t *testing.T) {
	dir, page := t.TempDir(), &fstest.MapFile{Data: []byte("a page")}
	zipped, _ := bundle.Pack(fstest.MapFS{"index.html": page})
	if err := os.CopyFS(dir, fstest.MapFS{
		"modules/Folder/index.html": page, "modules/Zipped.ZIP": {Data: zipped}, "modules/notes/a.txt": page,
		"unbuilt/index.html": page, "unbuilt/main.go": page, "elsewhere/index.html": page,
	}); err != nil {
		t.Fatal(err)
	}
	library := NewLibrary(dir)
	for _, name := range []string{"folder", "zipped", filepath.Join(dir, "elsewhere")} {
		game, digest, err := library.Open(name)
		if err != nil || game.Name != stateroom.Name || bundle.Client(library.Bytes(digest)) == nil {
			t.Fatalf("%s: %+v, %v", name, game, err)
		}
		if kept, err := NewLibrary(dir).Load(digest); !kept || err != nil {
			t.Errorf("%s was not kept: %v", name, err)
		}
	}
	if got := fmt.Sprint(library.Names()); got != "[folder state zipped]" {
		t.Errorf("the lobby has %s", got)
	}
	if _, _, err := library.Open(filepath.Join(dir, "unbuilt")); !strings.Contains(fmt.Sprint(err), "Go source but no game.wasm") {
		t.Errorf("rules that are not built: %v", err)
	}
}
