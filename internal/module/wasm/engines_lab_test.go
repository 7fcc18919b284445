//go:build lab

package wasm

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
)

func TestCExample(t *testing.T) {
	_, noClang := exec.LookPath("clang")
	_, noLinker := exec.LookPath("wasm-ld")
	if err := errors.Join(noClang, noLinker); err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs clang and lld:", err)
	}
	path := filepath.Join(t.TempDir(), "tug.wasm")
	if out, err := exec.Command("clang", "--target=wasm32", "-O2", "-Wall", "-Wextra", "-Werror", "-nostdlib", "-Wl,--no-entry", "-o", path, "../../../examples/c/tug.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	tug := load(t, path)
	if err := gametest.Check(tug, gametest.Options{}); err != nil {
		t.Fatal(err)
	}
	g, out := start(t, tug, 2, nil), games.Output{}
	for range 10 {
		g.Step([]games.Input{{Seat: 1, Packet: g.View(1).Keys[0].Press}}, &out)
	}
	if out.Result == nil || !slices.Equal(out.Result.Places, []int{2, 1}) {
		t.Errorf("ten pulls gave %+v", out.Result)
	}
}

func TestRecursionTrapsAtThatDepthInChromium(t *testing.T) {
	const locals = 14
	got := inChromium(t, recursion(t, locals, 0), `try { exports.f(1); } catch {}
		return new Uint32Array(exports.`+memoryExport+`.buffer)[0] + ' ' + exports.`+stopExport+`.value;`)
	if want := fmt.Sprint(deepest[locals], tooDeep); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
