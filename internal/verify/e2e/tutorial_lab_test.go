//go:build lab

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/verify/cluster"
)

func TestTutorialsGameIsBuiltAndPlayed(t *testing.T) {
	r, dir, listings, run := startTutorial(t)
	run("go", strings.Fields("build -trimpath -buildmode=c-shared -o paint.wasm ."), "GOPROXY=off", "GOOS=wasip1", "GOARCH=wasm")
	run(binary(), strings.Fields("check ./paint.wasm --matches 1 --ticks 100 --data-dir data"))
	r.must(os.Link(filepath.Join(dir, "paint.wasm"), filepath.Join(dir, "game.wasm")))
	run(binary(), []string{"testnet", ".", "--peers", "2", "--duration", "200ms", "--data-dir", t.TempDir()})
	r.must(os.MkdirAll(filepath.Join(dir, "data", "modules"), 0o700))
	r.must(os.Link(filepath.Join(dir, "paint.wasm"), filepath.Join(dir, "data", "modules", "Kept.wasm")))
	run(binary(), strings.Fields("testnet Kept --peers 1 --duration 200ms --data-dir data"))

	// Compiling the module takes seconds, and the testnets have done it afresh. These peers still have to fetch it.
	addBot := func(args ...string) *peer {
		data, err := os.MkdirTemp(dir, "peer")
		r.must(err)
		r.must(os.CopyFS(filepath.Join(data, "cache"), os.DirFS(filepath.Join(dir, "data", "cache"))))
		return r.ready(r.launch(cluster.Spec{Args: append(args, "--bot"), DataDir: data}))
	}
	host := addBot("host", filepath.Join(dir, "paint.wasm"))
	second := addBot("join", host.State().Addr)
	addBot("join", host.State().Addr)
	r.settle(3)
	r.play(15)
	host.Kill()
	r.settle(2)
	fourth := addBot("join", second.State().Addr)
	r.settle(3)
	r.saw(fourth, "CMSG_MOVE")
	r.pass()

	clone, err := filepath.Abs("../../..")
	r.must(err)
	r.must(os.WriteFile(filepath.Join(dir, "main.go"), []byte(listings[1][1]), 0o600))
	run("go", []string{"work", "init", ".", clone})
	run("go", strings.Fields("run -ldflags=-w . testnet paint --peers 3 --duration 1s"))
}
