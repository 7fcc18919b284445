//go:build lab

package soak

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A mutant breaks one rule, by putting another expression in place of a sound one.
type mutant struct {
	name, file, sound, broken string
	// test must notice. It is named by its package and a pattern.
	test string
}

const anySeed = "soak ^TestSeeds$"

const spy = "secrets ^TestNoDeviceCanRead"

var mutants = []mutant{
	{"a share for the wrong seat", "internal/core/secrets/agenda.go", "d.seats[m.to].reader", "d.seats[0].reader", spy},
	{"one member has all three seeds", "internal/core/secrets/generations.go", "len(g.holders) == 1", "i == 0", spy},
	{"an unconfirmed frame is answered", "internal/core/member/dealing.go", "secrets.Of(confirmed)", "secrets.Of(func() games.Game { g, _ := p.Predicted(); return g }())", spy},
	{"quorum", "failover/log.go", "len(v)/2 + 1", "(len(v) + 1) / 2", anySeed},
	{"duplicate filter", "failover/node.go", "in.Seq == r.next", "in.Seq <= r.next", anySeed},
	{"choice of log", "failover/log.go", "p.epoch > q.epoch || p.epoch == q.epoch && p.tick > q.tick", "p.tick > q.tick", "failover BeatsALongerOne"},
	{"a majority holds", "failover/coordinator.go", "r.held >= t", "r.held+1 >= t", anySeed},
	{"notice of a refusal", "internal/core/member/apply.go", "r.Member == p.self", `r.Member == p.self && r.Code != "stale"`, anySeed},
	{"older epoch", "failover/coordinator.go", "n.log.epochAt(t) == n.epoch", "true", "failover OlderEpochs"},
	{"voters wait for the epoch", "failover/voters.go", "n.log.epochAt(n.log.confirmed) == n.epoch", "true", "failover VotersDoNotChange"},
	{"the best log's voters", "failover/election.go", "n.bestVoters().majority", "n.log.voters.majority", "failover VotersOfTheBestLog"},
	{"one vote", "failover/election.go", "n.votedFor != 0 && n.votedFor != from.Member", "false", "failover VotesOnce"},
	{"snapshot keeps frames", "failover/log.go", "!agrees", "true", "failover SnapshotKeeps"},
	{"fresh nonce", "internal/core/member/fork.go", "slices.Contains(p.joiner.visited, r.branch)", "false", "sim ReturnsToABranch"},
	{"fresh input numbers", "internal/core/member/welcome.go", "m.NextInput[me.ID] < oldNode.Member(oldSelf).NextInput", "false", "sim BetweenThreeForks"},
	{"unproven key", "internal/core/member/kin.go", "p.trusts(from) || isVouch && p.vouched(from, vouch)", "true", "sim AStrangerGets"},
}

// mutantSwitch joins each package that has mutants, so that one build holds them all.
const mutantSwitch = `package %s

import "os"

var activeMutant = os.Getenv("MUTANT")

func mutated[T any](name string, broken, sound T) T {
	if name == activeMutant {
		return broken
	}
	return sound
}
`

// TestChecksCanFail runs the protocol with one rule broken at a time, and
// expects the soak, or the rule's own test, to notice.
func TestChecksCanFail(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the protocol again")
	}
	dir := buildMutants(t)
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			pkg, pattern, _ := strings.Cut(m.test, " ")
			binary, _ := filepath.Glob(filepath.Join(dir, pkg+".test*"))
			cmd := exec.CommandContext(t.Context(), binary[0], "-test.run", pattern)
			if m.test == anySeed {
				cmd.Args = append(cmd.Args, "-seeds", "5000")
			}
			cmd.Env = append(os.Environ(), "MUTANT="+m.name)
			out, err := cmd.CombinedOutput()
			if !bytes.Contains(out, []byte("--- FAIL")) {
				t.Fatalf("not caught (%v):\n%s", err, out)
			}
			t.Logf("%s", regexp.MustCompile(`seed \d+ failed .*|_test.go:\d+: [^\s\d<].*`).Find(out))
		})
	}
}

// buildMutants returns a folder with the test binaries.
func buildMutants(t *testing.T) string {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := filepath.Abs("../../../..")
	must(err)
	sources := map[string]string{}
	for _, m := range mutants {
		original, err := os.ReadFile(filepath.Join(root, m.file))
		must(err)
		source := cmp.Or(sources[m.file], string(original))
		if strings.Count(source, m.sound) != 1 {
			t.Fatalf("%s no longer has %q once", m.file, m.sound)
		}
		sources[m.file] = strings.Replace(source, m.sound, fmt.Sprintf("mutated(%q, %s, %s)", m.name, m.broken, m.sound), 1)
		sources[path.Dir(m.file)+"/mutated.go"] = fmt.Sprintf(mutantSwitch, path.Base(path.Dir(m.file)))
	}
	dir, replace := t.TempDir(), map[string]string{}
	for file, source := range sources {
		standIn := filepath.Join(dir, strings.ReplaceAll(file, "/", "_"))
		replace[filepath.Join(root, file)] = standIn
		must(os.WriteFile(standIn, []byte(source), 0o600))
	}
	overlay := filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": replace})
	must(err)
	must(os.WriteFile(overlay, text, 0o600))
	build := exec.CommandContext(t.Context(), "go", "test", "-C", root, "-c", "-o", dir, "-vet=off", "-ldflags=-s -w", "-overlay", overlay,
		"./failover", "./internal/core/secrets", "./internal/verify/sim", "./internal/verify/lab/soak")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}
