package wasm

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/stateroom"
)

func TestPackagesAreListedAndOneWithNoModuleIsAStateRoom(t *testing.T) {
	dir, page := t.TempDir(), &fstest.MapFile{Data: []byte("a page")}
	zipped, _, _ := bundle.Pack(fstest.MapFS{"index.html": page})
	if err := os.CopyFS(dir, fstest.MapFS{
		"modules/Folder/index.html": page, "modules/Zipped.ZIP": {Data: zipped}, "modules/notes/a.txt": page,
		"unbuilt/index.html": page, "unbuilt/main.go": page, "elsewhere/index.html": page,
	}); err != nil {
		t.Fatal(err)
	}
	library := NewLibrary(dir)
	for _, name := range []string{"folder", "zipped", filepath.Join(dir, "elsewhere")} {
		game, digest, err := library.Open(name)
		if err != nil || game.Name != stateroom.Name || !bundle.HasClient(library.Bytes(digest)) {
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

func zipOf(t *testing.T, files fstest.MapFS) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	if err := errors.Join(w.AddFS(files), w.Close()); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestAStoredPackageOpensWholeButIsNotSentWhole(t *testing.T) {
	dir := t.TempDir()
	whole := zipOf(t, fstest.MapFS{"index.html": {Data: []byte("a page")}, "prod.env": {Data: []byte("TOKEN=1")}})
	if err := os.CopyFS(dir, fstest.MapFS{"modules/mine.zip": {Data: whole}}); err != nil {
		t.Fatal(err)
	}
	library := NewLibrary(dir)
	if found, err := library.Load(digestOf(whole)); !found || err != nil {
		t.Fatalf("the package that a replay names: %v, %v", found, err)
	}
	_, hosted, err := library.Open("mine")
	saved := room.Plan{Game: room.GameRef{Name: stateroom.Name, Digest: digestOf(whole)}}
	resumed, resumeErr := setup.Catalog{Modules: library}.SavedPlan(saved)
	if err = errors.Join(err, resumeErr); err != nil {
		t.Fatal(err)
	}
	for _, digest := range []string{hosted, resumed.Game.Digest} {
		if sent := library.Bytes(digest); sent == nil || bytes.Contains(sent, []byte("prod.env")) {
			t.Errorf("players get %q", sent)
		}
	}
}

func TestOnlyWhatNothingNamesIsEvicted(t *testing.T) {
	// Each file is alone over the limit.
	filled := func(others ...string) *Library {
		l, long := NewLibrary(t.TempDir()), time.Now().Add(-time.Hour)
		for _, path := range append([]string{"modules/played/named.wasm", "modules/played/pinned.wasm", "modules/played/draft.wasm"}, others...) {
			path = l.path(path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600), os.Truncate(path, 11), os.Chtimes(path, long, long)); err != nil {
				t.Fatal(err)
			}
		}
		l.Pin("pinned")
		return l
	}
	left := func(l *Library) (names []string) {
		l.trimPlayed(10)
		paths, _ := filepath.Glob(l.playedPath("*"))
		for _, path := range paths {
			names = append(names, strings.TrimSuffix(filepath.Base(path), ".wasm"))
		}
		return names
	}
	knowing, failing := filled(), filled()
	knowing.Needed = func() (map[string]bool, error) { return map[string]bool{"named": true}, nil }
	failing.Needed = func() (map[string]bool, error) { return nil, errors.New("the database is down") }
	for l, want := range map[*Library]string{
		knowing: "[named pinned]", failing: "[draft named pinned]", filled("replays/a.replay"): "[draft named pinned]", filled(): "[pinned]",
	} {
		if got := fmt.Sprint(left(l)); got != want {
			t.Errorf("%s are left, want %s", got, want)
		}
	}
}
