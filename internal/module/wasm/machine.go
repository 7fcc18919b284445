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

// An export is one of the functions that the ABI names, or one of QuickJS's.
type export uint32

const (
	exportABI export = iota
	exportBuffer
	exportCall
	exportInitialize
	exportSections

	jsInit
	jsSetInterruptHandler
	jsSetMaxStackSize
	jsEval
	jsCall
	jsNewString
	jsGetString
	jsFreeString
	jsIsException
	jsGetException
	jsFreeValue
	jsMalloc
	jsFree
)

var exportNames = [...]string{
	"understudy_abi", "understudy_buffer", "understudy_call", "_initialize", abi.SectionsExport,
	"qjs_init", "qjs_set_interrupt_handler", "qjs_set_max_stack_size", "qjs_eval", "qjs_call", "qjs_new_string", "qjs_get_string_len",
	"qjs_free_cstring", "qjs_is_exception", "qjs_get_exception", "qjs_free_value", "wasm_malloc", "wasm_free",
}

// arguments are an export's, as many as it takes.
type arguments [4]uint32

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
	run(export, arguments) (uint64, error)
	// allowPolls says how often QuickJS may ask whether to stop before it is told to.
	// Its calls then have scriptPatience.
	allowPolls(int)
	// read returns bytes that are valid until the next call of any method.
	read(at, size uint32) ([]byte, bool)
	// copyOut fills a buffer from the start of the memory, which is at least as large.
	copyOut(into []byte)
	write(at uint32, data []byte) bool
	memoryBytes() uint32
	// growTo makes the memory at least so large.
	growTo(bytes uint32) bool
	close()
}
