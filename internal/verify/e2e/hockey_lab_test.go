//go:build lab

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestTutorialsHockey runs each command of the tutorial's second half, and then plays and replays at its server.
func TestTutorialsHockey(t *testing.T) {
	needsSignals(t) // And a Unix shell.
	t.Parallel()
	r, dir, data := emptyRig(t), t.TempDir(), t.TempDir()
	clone, err := filepath.Abs("../../..")
	r.must(err)
	r.must(os.Symlink(clone, filepath.Join(dir, "understudy")))
	page, err := os.ReadFile("../../../docs/tutorial.md")
	r.must(err)
	_, half, _ := strings.Cut(string(page), "## Air hockey")
	var lines []string
	for _, listing := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(half, -1) {
		if listing[1] == "sh" {
			lines = append(lines, strings.Split(strings.TrimSpace(listing[2]), "\n")...)
			continue
		}
		source, _ := os.ReadFile(filepath.Join(clone, "examples/hockey", map[string]string{"go": "main.go", "js": "client.js"}[listing[1]]))
		if !strings.Contains(string(source), listing[2]) {
			t.Errorf("the example does not have %q", listing[2])
		}
	}
	var host *peer
	var server served
	for _, line := range lines {
		words := strings.Fields(strings.Replace(line, ":8747", ":0", 1))
		if i := slices.Index(words, "."); i >= 0 {
			words[i] = dir
		}
		cmd := exec.Command("sh", "-ec", line)
		switch {
		case words[0] == "cd":
			dir = filepath.Join(dir, words[1])
			continue
		case words[1] == "host":
			host = r.add(append(words[1:], "--bot")...)
			r.saw(host, "CMSG_AIM")
			continue
		case words[1] == "serve":
			server, _ = r.serve(words[2:]...)
			continue
		case words[0] == "understudy":
			cmd = command(t, append(words[1:], "--data-dir", data)...)
		}
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		if words[0] == "sed" {
			r.await("the new rules are played", func() bool {
				r.play(5, host) // A status is an event too, and asking without a rest would starve the build.
				return r.status(host).Match == 2
			})
			host.Kill()
		}
	}

	players := emptyRig(t)
	joiner := players.add("join", server.Addr+"/hockey", "--bot")
	players.saw(joiner, "CMSG_AIM")
	players.play(25)
	joiner.Stop(os.Interrupt)
	if replayed := finish(t, command(t, "replay", "last", "--verify", "--json", "--data-dir", joiner.DataDir)); !strings.Contains(replayed.stdout, `"verified":true`) {
		t.Errorf("the joiner's replay: %+v", replayed)
	}
}
