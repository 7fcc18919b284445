package soak

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 400, "how many seeds TestSeeds tries")

func TestSeeds(t *testing.T) {
	if testing.Short() {
		*seeds = 40
	}
	report, err := Run(t.Context(), 1, *seeds)
	if err != nil || report.Failure != nil {
		t.Fatal(err, report.Text())
	}
	t.Log(report.Text())
	if row := report.Rows[0]; row.Takeovers < row.Runs/2 || row.Forks < row.Runs/10 || row.Reunited < row.Runs*95/100 {
		t.Errorf("the faults are too mild, or too deadly, to prove much: %+v", row)
	}
}

// TestChecksCanFail builds the protocol with one rule broken at a time, and
// expects the soak to notice.
func TestChecksCanFail(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the protocol three times")
	}
	for _, m := range []struct{ name, file, sound, broken string }{
		{"quorum", "log.go", "return len(v)/2 + 1", "return (len(v) + 1) / 2"},
		{"duplicate filter", "node.go", "r != nil && in.Seq == r.next", "r != nil && in.Seq <= r.next"},
		{"choice of log", "log.go", "p.epoch > q.epoch || p.epoch == q.epoch && p.tick > q.tick", "p.tick > q.tick"},
	} {
		t.Run(m.name, func(t *testing.T) {
			path, _ := filepath.Abs(filepath.Join("../../../../failover", m.file))
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), m.sound) != 1 {
				t.Fatalf("%s no longer has %q once (%v)", m.file, m.sound, err)
			}
			mutant, overlay := filepath.Join(t.TempDir(), m.file), filepath.Join(t.TempDir(), "overlay.json")
			replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: mutant}})
			for name, data := range map[string]string{mutant: strings.Replace(string(source), m.sound, m.broken, 1), overlay: string(replace)} {
				if err := os.WriteFile(name, []byte(data), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlay, "-run", "^TestSeeds$", "-seeds", "5000").CombinedOutput()
			caught := regexp.MustCompile(`seed \d+ failed .*`).Find(out)
			if caught == nil {
				t.Fatalf("not caught:\n%s", out)
			}
			t.Logf("%s", caught)
		})
	}
}
