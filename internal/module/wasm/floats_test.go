package wasm

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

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
	section := func(id byte, items ...[]byte) []byte { return append([]byte{id}, sized(extend(nil, items...))...) }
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

func TestFloatsAreTheSameInChromium(t *testing.T) {
	need(t, "chromium")
	module, dir := everyFloatOp(t, abi.Version2Export), t.TempDir()
	page := fmt.Appendf(nil, `<body><script>
		const {exports} = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))));
		exports.f();
		document.body.textContent = Array.from(new Uint8Array(exports.%s.buffer), (b) => b.toString(16).padStart(2, '0')).join('');
		</script>`, base64.StdEncoding.EncodeToString(module), memoryExport)
	if err := os.WriteFile(filepath.Join(dir, "floats.html"), page, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir="+filepath.Join(dir, "profile"), "--dump-dom", "file://"+filepath.Join(dir, "floats.html")).Output()
	got := regexp.MustCompile(`[0-9a-f]{64,}`).Find(out)
	if err != nil || string(got) != onProcessor(t, "amd64", "env")(module) {
		t.Errorf("Chromium gives other bits, in %d bytes: %v", hex.DecodedLen(len(got)), err)
	}
}
