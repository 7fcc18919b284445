package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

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

// storeWith returns a database of that many matches, of which the oldest was played in teams.
func storeWith(t testing.TB, matches int) string {
	path := filepath.Join(t.TempDir(), storeName)
	s, err := store.Open(t.Context(), store.File(path))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	results := make([]store.Result, matches)
	for i := range results {
		players := []store.Player{{ID: "a", Name: "Ann", Place: 1}, {Seat: 1, ID: "b", Name: `"matches":[`, Place: 2}}
		results[i] = store.Result{ID: store.MatchID(uint64(i), 0), Game: "gomoku", Ended: time.Unix(int64(i), 0), Rated: i < 3, Players: players}
	}
	results[0].Players[0].Team = 1
	if err := s.Add(t.Context(), results...); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExportsHaveEveryMatch(t *testing.T) {
	path := storeWith(t, 3)
	report, err := store.ReadReport(t.Context(), store.File(path), "", 0)
	whole, _ := json.Marshal(report)
	if _, got, _ := runLine(t, "stats --json --db "+path); got != string(whole)+"\n" || len(report.Matches) != 3 {
		t.Errorf("got %s\nwant %s, %v", got, whole, err)
	}
	for flags, want := range map[string][2]int{"": {7, 14}, " --limit 2": {5, 13}, " chess": {1, 13}} {
		_, text, _ := runLine(t, "stats --csv --db "+path+flags)
		if rows, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || [2]int{len(rows), len(rows[0])} != want {
			t.Errorf("%s: want %d rows and columns, got %v in\n%s", flags, want, err, text)
		}
	}
}

// heapWatcher notes the largest heap while it is written to.
type heapWatcher struct{ writes, peak uint64 }

func (w *heapWatcher) Write(b []byte) (int, error) {
	if w.writes++; w.writes%256 == 1 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, stats.HeapAlloc)
	}
	return len(b), nil
}

func BenchmarkExportCSV(b *testing.B) {
	path, out := storeWith(b, 100_000), &heapWatcher{}
	for b.Loop() {
		a := &app{stdout: out, stderr: os.Stderr}
		if a.run(b.Context(), []string{"stats", "--csv", "--data-dir", filepath.Dir(path)}) != 0 {
			b.Fatal("it failed")
		}
	}
	b.ReportMetric(float64(out.peak)/1e6, "MB-live")
}
