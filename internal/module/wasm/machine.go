package wasm

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/understudy/understudy/internal/module/abi"
)

// A module runs on wazero (machine_wazero.go) or, inside a browser peer, on the
// browser's own WebAssembly (machine_browser.go). All else is shared.

// callPatience is how long one call may run.
const callPatience = 2 * time.Second

var (
	errTooLong = errors.New("the call was stopped")
	errTooDeep = fmt.Errorf("its calls went over %d deep, perhaps in endless recursion", maxDepth)
)

// An export is one of the functions that the ABI names.
type export uint32

const (
	exportABI export = iota
	exportBuffer
	exportCall
	exportInitialize
	exportSections
)

var exportNames = [...]string{"understudy_abi", "understudy_buffer", "understudy_call", "_initialize", abi.SectionsExport}

// A program is a compiled module, with its meter.
type program interface {
	// start makes an instance, which writes what it prints to stderr.
	// anyDepth lifts maxDepth, where the engine can go deeper.
	start(stderr io.Writer, anyDepth bool) (machine, error)
	close()
}

// A machine is one instance of a program.
type machine interface {
	has(export) bool
	// run returns errTooLong if the call outlasts callPatience, and errTooDeep past maxDepth.
	run(f export, a, b uint32) (uint64, error)
	// read returns bytes that are valid until the next call of any method.
	read(at, size uint32) ([]byte, bool)
	write(at uint32, data []byte) bool
	memoryBytes() uint32
	close()
}
