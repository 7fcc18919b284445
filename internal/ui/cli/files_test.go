package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
)

func folderWith(t *testing.T, files map[string]string) string {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFileIsReplacedOnlyByForce(t *testing.T) {
	dir := folderWith(t, map[string]string{"game.sgf": "(;GM[4]SZ[15];B[hh])", "mine.psq": "mine", "mine.svg": "mine"})
	for file, line := range map[string]string{
		"mine.psq": "replay " + filepath.Join(dir, "game.sgf") + " --to ", "mine.svg": "lab fairness --runs 1 --svg ",
	} {
		path := filepath.Join(dir, file)
		status, _, said := runLine(t, line+path)
		if kept, _ := os.ReadFile(path); status != 1 || !strings.Contains(said, "--force") || string(kept) != "mine" {
			t.Errorf("%s: status %d, %q, and the file has %.20q", line, status, said, kept)
		}
		status, _, said = runLine(t, line+path+" --force")
		if written, _ := os.ReadFile(path); status != 0 || string(written) == "mine" {
			t.Errorf("%s --force: status %d, %q", line, status, said)
		}
	}
}

func TestAPackageSaysWhatItSends(t *testing.T) {
	dir := folderWith(t, map[string]string{"index.html": "a page", "a.png": "art", "prod.env": "TOKEN=1"})
	if _, _, said := runLine(t, "check "+dir); !strings.Contains(said, "2 files go to every player; left out: prod.env") {
		t.Errorf("it says %q", said)
	}
}

func TestSavesAndReplaysNeedTheirModules(t *testing.T) {
	recorded := func(digest string, players int) string {
		return string(replay.NewRecorder(replay.Header{Digest: digest, Players: make([]string, players), Room: strings.Repeat("r", 100*players)}, nil, 0).Take())
	}
	dir := folderWith(t, map[string]string{"replays/a.replay": recorded("played", 200), "arena/t/games/00001.replay": recorded("rated", 2), "replays/torn.replay": "under"})
	for digest, source := range map[string]store.Source{"saved": store.File(filepath.Join(dir, storeName)), "elsewhere": store.File(filepath.Join(dir, "other.db"))} {
		s, err := store.Open(t.Context(), source)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Save(t.Context(), store.Save{ID: "1", Digest: digest}); err != nil {
			t.Fatal(err)
		}
		_ = s.Close()
	}
	a := &app{database: new(store.File(filepath.Join(dir, "other.db")))}
	needed, err := a.library(dir).Needed()
	if delete(needed, ""); fmt.Sprint(needed) != "map[elsewhere:true played:true rated:true saved:true]" {
		t.Errorf("got %v, %v", needed, err)
	}
}
