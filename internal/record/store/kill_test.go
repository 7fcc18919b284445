//go:build lab

package store

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "write" {
		log.Fatal(writeForEver(os.Args[2], os.Args[3]))
	}
	m.Run()
}

// writeForEver reports each result once it is stored.
func writeForEver(path, first string) error {
	ctx := context.Background()
	n, _ := strconv.ParseUint(first, 10, 64)
	fmt.Println("opening")
	s, err := Open(ctx, File(path))
	for ; err == nil; n++ {
		if err = s.Add(ctx, won(n, "a", "b")); err == nil {
			fmt.Println(MatchID(n, 0))
			err = s.Save(ctx, saved(0, 0, bytes.Repeat([]byte{byte(n)}, 100_000)))
		}
	}
	return err
}

func TestKillsLoseNoReportedResult(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts 200 processes")
	}
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var path string
	var reported []string
	total, torn := 0, 0
	for kill := range 200 {
		if kill%10 == 0 { // A new store, so that some kills fall in its migration.
			path, reported = filepath.Join(dir, fmt.Sprint(kill)), nil
		}
		cmd := exec.Command(os.Args[0], "write", path, fmt.Sprint((kill+1)*1_000_000))
		cmd.Stderr = os.Stderr
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		lines := bufio.NewScanner(stdout)
		lines.Scan()
		// However slow the machine, most kills come after a first result.
		if kill%5 != 0 && lines.Scan() {
			reported, total = append(reported, lines.Text()), total+1
		}
		time.Sleep(time.Duration(random.IntN(15_000)) * time.Microsecond)
		must(t, cmd.Process.Kill())
		for lines.Scan() {
			reported, total = append(reported, lines.Text()), total+1
		}
		_ = cmd.Wait()
		if _, err := os.Stat(path + "-journal"); err == nil {
			torn++
		}
		checkSurvivor(t, File(path), reported)
	}
	if t.Logf("%d results were reported; %d kills fell inside a transaction", total, torn); total < 160 || torn == 0 {
		t.Error("the kills missed the writing")
	}
}

func checkSurvivor(t *testing.T, source Source, reported []string) {
	got, stored := report(t, source), map[string]bool{}
	for _, m := range got.Matches {
		stored[m.ID] = len(m.Players) == 2
	}
	for _, id := range reported {
		if !stored[id] {
			t.Fatalf("result %s is lost", id)
		}
	}
	if len(got.Matches) > 0 && got.Leaderboard[0].Wins != len(got.Matches) {
		t.Fatalf("%d matches gave %+v", len(got.Matches), got.Leaderboard)
	}
	if len(got.Saved) == 0 {
		return
	}
	s, err := Read(t.Context(), source)
	must(t, err)
	defer s.Close()
	_, err = s.Load(t.Context(), got.Saved[0].ID)
	must(t, err)
	var integrity string
	if must(t, s.db.QueryRow(`PRAGMA integrity_check`).Scan(&integrity)); integrity != "ok" {
		t.Fatal(integrity)
	}
}
