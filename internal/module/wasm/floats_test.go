//go:build lab

package wasm

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/module/abi"
)

// everyFloatOp returns a metered module that tries each instruction of floating
// point on awkward numbers, and stores each result in 8 bytes of its memory.
func everyFloatOp(t *testing.T, export string) []byte {
	var narrow, wide []code
	for _, x := range []float64{0, math.Copysign(0, -1), -1, 0.1, 1e-40, 5e-324, math.Inf(1), math.Inf(-1)} {
		narrow = append(narrow, binary.LittleEndian.AppendUint32(code{opF32Const}, math.Float32bits(float32(x))))
		wide = append(wide, binary.LittleEndian.AppendUint64(code{opF64Const}, math.Float64bits(x)))
	}
	for _, nan := range []uint64{0x7ff0_0123_0000_0001, 0xfff8_0456_0000_0002} {
		narrow = append(narrow, binary.LittleEndian.AppendUint32(code{opF32Const}, uint32(nan>>32)|0x0080_0000))
		wide = append(wide, binary.LittleEndian.AppendUint64(code{opF64Const}, nan))
	}
	body, address := code{0}, 0
	try := func(store byte, parts ...code) {
		body = append(append(body.constant(address), slices.Concat(parts...)...), store, 0, 0)
		address += 8
	}
	const f32Abs, f64Abs, f32Store, f64Store, unary, all = 0x8b, 0x99, 0x38, 0x39, 7, 14
	for i := range narrow {
		try(f32Store, wide[i], code{opF32Demote})
		try(f64Store, narrow[i], code{opF64Promote})
		for op := range byte(unary) {
			try(f32Store, narrow[i], code{f32Abs + op})
			try(f64Store, wide[i], code{f64Abs + op})
		}
		for j := range narrow {
			for op := byte(unary); op < all; op++ {
				try(f32Store, narrow[i], narrow[j], code{f32Abs + op})
				try(f64Store, wide[i], wide[j], code{f64Abs + op})
			}
		}
	}
	metered, err := addMeter(slices.Concat([]byte(preamble),
		section(typeSection, []byte{0x60, 0, 0}), section(functionSection, []byte{0}), section(memorySection, []byte{0, 1}),
		section(exportSection, []byte("\x01f\x00\x00"), append(sized([]byte(export)), 0, 0)), section(codeSection, sized(append(body, opEnd)))))
	if err != nil {
		t.Fatal(err)
	}
	return metered
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs Linux on amd64, with", program)
	}
	if testing.Short() {
		t.Skip("it compiles another program")
	}
}

// onProcessor returns a function that runs a module there, and gives its memory in hex.
func onProcessor(t *testing.T, arch, runner string) func(module []byte) string {
	program := filepath.Join(t.TempDir(), arch)
	build := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./testdata/floats")
	build.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return func(module []byte) string {
		run := exec.Command(runner, program)
		run.Stdin = bytes.NewReader(module)
		out, err := run.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", arch, err, out)
		}
		return string(out)
	}
}

func TestFloatsAreTheSameOnArm64(t *testing.T) {
	need(t, "qemu-aarch64")
	amd64, arm64 := onProcessor(t, "amd64", "env"), onProcessor(t, "arm64", "qemu-aarch64")
	if version2 := everyFloatOp(t, abi.Version2Export); amd64(version2) != arm64(version2) {
		t.Error("a module of version 2 gives other bits")
	}
	if version1 := everyFloatOp(t, "other"); amd64(version1) == arm64(version1) {
		t.Error("a module of version 1 gives the same NaNs on both, so it was changed")
	}
}

// inChromium runs a script in a worker, as a page runs modules. It has a module's
// exports, and returns what is to be returned here.
func inChromium(t *testing.T, module []byte, script string) string {
	need(t, "chromium")
	dir := t.TempDir()
	worker := fmt.Sprintf(`const module = new WebAssembly.Module(Uint8Array.from(atob(%q), (c) => c.charCodeAt(0)));
		postMessage(((exports) => { %s })(new WebAssembly.Instance(module).exports));`, base64.StdEncoding.EncodeToString(module), script)
	answer := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/worker.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, worker)
		case "/answer":
			body, _ := io.ReadAll(r.Body)
			answer <- body
		default:
			fmt.Fprint(w, `<script>const worker = new Worker('worker.js');
				worker.onmessage = worker.onerror = (e) => fetch('answer', {method: 'POST', body: e.data ?? e.message});</script>`)
		}
	}))
	defer server.Close()
	browser, err := subprocess.Start(subprocess.Spec{Args: []string{"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + filepath.Join(dir, "profile"), server.URL}})
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Close()
	select {
	case body := <-answer:
		return string(body)
	case <-time.After(2 * time.Minute):
		t.Fatal("Chromium gave no answer")
		return ""
	}
}

func TestFloatsAreTheSameInChromium(t *testing.T) {
	module := everyFloatOp(t, abi.Version2Export)
	got := inChromium(t, module, `exports.f();
		return Array.from(new Uint8Array(exports.`+memoryExport+`.buffer), (b) => b.toString(16).padStart(2, '0')).join('');`)
	if got != onProcessor(t, "amd64", "env")(module) {
		t.Errorf("Chromium gives other bits: %.200s", got)
	}
}
