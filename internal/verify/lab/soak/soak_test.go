package soak

import (
	"bytes"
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
// expects the soak, or the rule's own test, to notice.
func TestChecksCanFail(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the protocol once for each rule")
	}
	soak := []string{"./internal/verify/lab/soak", "-run", "^TestSeeds$", "-seeds", "5000"}
	rule := func(test string) []string { return []string{"./failover", "-run", test} }
	for _, m := range []struct {
		name, file, sound, broken string
		test                      []string
	}{
		{"quorum", "failover/log.go", "return len(v)/2 + 1", "return (len(v) + 1) / 2", soak},
		{"duplicate filter", "failover/node.go", "r != nil && in.Seq == r.next", "r != nil && in.Seq <= r.next", soak},
		{"choice of log", "failover/log.go", "p.epoch > q.epoch || p.epoch == q.epoch && p.tick > q.tick", "p.tick > q.tick", soak},
		{"a majority holds", "failover/coordinator.go", "r != nil && r.held >= t", "r != nil && r.held+1 >= t", soak},
		{"notice of a refusal", "internal/core/peer/apply.go", "r.Member == p.self {", `r.Member == p.self && r.Code != "stale" {`, soak},
		{"older epoch", "failover/coordinator.go", "n.log.epochAt(t) == n.epoch;", "true;", rule("OlderEpochs")},
		{"voters wait for the epoch", "failover/voters.go", "n.log.epochAt(n.log.confirmed) == n.epoch", "true", rule("VotersDoNotChange")},
		{"the best log's voters", "failover/election.go", "!n.bestVoters().majority", "!n.log.voters.majority", rule("VotersOfTheBestLog")},
		{"one vote", "failover/election.go", "n.votedFor != 0 && n.votedFor != from.Member", "false", rule("VotesOnce")},
		{"snapshot keeps frames", "failover/log.go", "if !agrees {", "if !agrees || true {", rule("SnapshotKeeps")},
		{"fresh nonce", "internal/core/peer/fork.go", "slices.Contains(p.visited, r.branch) ||", "", []string{"./internal/verify/sim", "-run", "ReturnsToABranch"}},
		{"unproven key", "internal/core/peer/kin.go", "case p.trusts(from) ||", "case true ||", []string{"./internal/verify/sim", "-run", "AStrangerGets"}},
	} {
		t.Run(m.name, func(t *testing.T) {
			root, _ := filepath.Abs("../../../..")
			path := filepath.Join(root, m.file)
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), m.sound) != 1 {
				t.Fatalf("%s no longer has %q once (%v)", m.file, m.sound, err)
			}
			mutant, overlay := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
			replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: mutant}})
			for name, data := range map[string]string{mutant: strings.Replace(string(source), m.sound, m.broken, 1), overlay: string(replace)} {
				if err := os.WriteFile(name, []byte(data), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.CommandContext(t.Context(), "go", append([]string{"test", "-C", root, "-vet=off", "-overlay", overlay}, m.test...)...).CombinedOutput()
			if !bytes.Contains(out, []byte("--- FAIL")) {
				t.Fatalf("not caught:\n%s", out)
			}
			t.Logf("%s", regexp.MustCompile(`seed \d+ failed .*|_test.go:\d+: [^\s\d<].*`).Find(out))
		})
	}
}
