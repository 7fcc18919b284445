//go:build lab

package replay

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
)

func TestHashesAreTheSameOnOtherProcessors(t *testing.T) {
	if _, err := exec.LookPath("qemu-aarch64"); runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs Linux on amd64, with qemu-aarch64")
	}
	dir, want := t.TempDir(), ""
	var files []string
	for _, game := range []*games.Type{bomber.Type(), gomoku.Type(), relic.Type()} {
		for _, from := range []int{0, 10} { // The second loads a state that this processor saved.
			file, hashes := record(t, game, min(game.MaxSeats, 6), nil, from, 2000)
			files, want = append(files, filepath.Join(dir, fmt.Sprint(game.Name, from))), want+fmt.Sprintln(game.Name, len(hashes)-1)
			must(t, os.WriteFile(files[len(files)-1], file, 0o600))
		}
	}
	for arch, runner := range map[string]string{"amd64": "env", "386": "env", "arm64": "qemu-aarch64"} {
		program := filepath.Join(dir, arch)
		build := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./testdata/verify")
		build.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if out, err := exec.Command(runner, append([]string{program}, files...)...).CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("%s: %v: %s", arch, err, out)
		}
	}
}
