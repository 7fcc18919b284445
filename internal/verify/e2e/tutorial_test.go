package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// startTutorial follows docs/tutorial.md as far as the new game, outside the
// checkout. It returns the page's Go listings, and a way to run programs in dir.
func startTutorial(t *testing.T) (r *rig, dir string, listings [][]string, run func(program string, args []string, env ...string)) {
	t.Parallel()
	dir = filepath.Join(t.TempDir(), "paint")
	r = emptyRig(t) // Its peers end before their folders go.
	run = func(program string, args []string, env ...string) {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
	}
	if out, err := command(t, "new", dir, "--web").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	finish(t, command(t, "new", dir)).failed(t, 1, "not empty")
	page, err := os.ReadFile("../../../docs/tutorial.md")
	r.must(err)
	written, err := os.ReadFile(filepath.Join(dir, "game.go"))
	r.must(err)
	listings = regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if !strings.HasPrefix(string(written), listings[0][1]) || strings.Count(string(written), "\n") >= 150 {
		t.Fatal("the tutorial must list the game that new writes, in under 150 lines")
	}
	return r, dir, listings, run
}

func TestTutorialsGamePassesItsTests(t *testing.T) {
	_, _, _, run := startTutorial(t)
	run("go", strings.Fields("test ./..."), "GOPROXY=off")
}
