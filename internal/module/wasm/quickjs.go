package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/module/script"
)

// This file runs rules in JavaScript on quickjs.wasm, of npm's quickjs-wasi. That comes
// in the game's package, and is metered as any module is. A JavaScript value is a pointer.

const (
	// A script can catch a failed allocation. By then it is past maxScriptMemory, and has failed anyway.
	maxScriptMemory, engineMemory = 64 << 20, 96 << 20
	// scriptPatience is a last resort, for built-in functions that poll seldom.
	scriptPatience = 5 * callPatience
	// scriptStack is where QuickJS throws a RangeError, with a line. It must come before maxDepth.
	scriptStack = 96 << 10
	loadPolls   = 1000
	// scratchBytes hold a request that is no larger, after a word for an argument or a length.
	scratchBytes = 16 << 10
	pollImport   = "host_interrupt"
)

var engineImports = map[string]struct{ parameters, results int }{
	pollImport: {0, 1}, "host_get_timezone_offset": {2, 1}, "host_promise_rejection": {3, 0},
	"host_module_normalize": {2, 1}, "host_module_load": {2, 1}, "host_call": {5, 1},
}

// loadedScript is the memory of an engine that has just read a script.
type loadedScript struct {
	program program
	memory  []byte
	// answer is the script's function, and describeError turns an exception into its text and stack.
	answer, describeError, scratch uint32
}

// An engine is one running copy. After a failure, calls do nothing until it is restored.
type engine struct {
	machine
	*loadedScript
	err  error
	text []byte
}

func (m *module) loadScript(source []byte) (*loadedScript, error) {
	loaded := &loadedScript{program: m.program}
	e, err := loaded.start()
	if err != nil {
		return nil, err
	}
	defer e.close()
	e.allowPolls(loadPolls)
	e.do(exportInitialize)
	e.do(jsInit)
	e.do(jsSetInterruptHandler, 1)
	e.do(jsSetMaxStackSize, scriptStack)
	loaded.scratch = e.do(jsMalloc, scratchBytes)
	loaded.describeError = e.eval("(e) => `${e}\\n${e?.stack}`")
	e.eval(string(source))
	loaded.answer = e.eval(script.Entry)
	loaded.memory = e.Memory(nil)
	return loaded, e.err
}

func (l *loadedScript) start() (*engine, error) {
	m, err := l.program.start(io.Discard, false)
	if err != nil {
		return nil, err
	}
	e := &engine{machine: m, loadedScript: l}
	runtime.AddCleanup(e, machine.close, m)
	return e, nil
}

// Start implements script.Program.
func (l *loadedScript) Start(memory []byte) script.Engine {
	e, err := l.start()
	if err != nil {
		panic(err) // Other peers may not have failed, so it must not pass for the rules' failure.
	}
	if memory == nil {
		memory = l.memory
	}
	e.Restore(memory)
	return e
}

func (e *engine) do(f export, given ...uint32) uint32 {
	if e.err != nil {
		return 0
	}
	var a arguments
	copy(a[:], given)
	result, err := e.run(f, a)
	switch {
	case errors.Is(err, errTooLong):
		panic(fmt.Errorf("the rules ran for over %v in one call", scriptPatience)) // That is this machine's finding alone.
	case err != nil:
		e.err = &script.Failure{Text: firstLine(err.Error()), Exhausted: true}
	}
	return uint32(result)
}

// withText lends a copy of some text, with a zero after it.
func (e *engine) withText(text []byte, use func(at uint32) uint32) uint32 {
	at := e.scratch + 4
	if len(text)+5 > scratchBytes {
		at = e.do(jsMalloc, uint32(len(text)+1))
		defer e.do(jsFree, at)
	}
	if e.err == nil && (at == 0 || !e.write(at, text) || !e.write(at+uint32(len(text)), []byte{0})) {
		e.err = errNoMemory
	}
	return use(at)
}

var errNoMemory = &script.Failure{Text: fmt.Sprintf("out of memory; the limit is %d MB", maxScriptMemory>>20), Exhausted: true}

func (e *engine) eval(source string) uint32 {
	const strict = 1 << 3
	return e.checked(e.withText([]byte(script.FileName+"\x00"+source), func(at uint32) uint32 {
		return e.do(jsEval, at+uint32(len(script.FileName))+1, uint32(len(source)), at, strict)
	}))
}

// invoke calls a function with one argument, which it frees.
func (e *engine) invoke(function, argument uint32) uint32 {
	defer e.do(jsFreeValue, argument)
	e.write(e.scratch, binary.LittleEndian.AppendUint32(nil, argument))
	return e.do(jsCall, function, function, 1, e.scratch)
}

// checked turns an exception into the engine's failure.
func (e *engine) checked(value uint32) uint32 {
	failure, full := &script.Failure{}, e.memoryBytes() > maxScriptMemory
	if e.do(jsIsException, value) != 0 {
		e.allowPolls(loadPolls)
		failure.Text, failure.Stack, _ = strings.Cut(string(e.textOf(e.invoke(e.describeError, e.do(jsGetException)))), "\n")
	} else if !full {
		return value
	}
	if full || failure.Text == "InternalError: out of memory" {
		failure.Text, failure.Exhausted = errNoMemory.Text, true
	} else if failure.Text == "InternalError: interrupted" {
		failure.Text, failure.Exhausted = "it ran too long, perhaps in an endless loop", true
	}
	e.err = failure
	return value
}

// textOf frees a value, and returns its text, which lasts until the next call.
func (e *engine) textOf(value uint32) []byte {
	at := e.do(jsGetString, value, e.scratch)
	e.text = e.text[:0]
	if size, ok := e.read(e.scratch, 4); ok && at != 0 {
		text, _ := e.read(at, binary.LittleEndian.Uint32(size)) // With none, the answer is malformed.
		e.text = append(e.text, text...)
	}
	e.do(jsFreeString, at)
	e.do(jsFreeValue, value)
	return e.text
}

// Call implements script.Engine.
func (e *engine) Call(request []byte, polls int) ([]byte, error) {
	e.allowPolls(polls)
	argument := e.withText(request, func(at uint32) uint32 { return e.do(jsNewString, at, uint32(len(request))) })
	answer := e.textOf(e.checked(e.invoke(e.answer, argument)))
	return answer, e.err
}

// Memory implements script.Engine.
func (e *engine) Memory(into []byte) []byte {
	size := e.memoryBytes()
	into = slices.Grow(into[:0], int(size))[:size]
	e.copyOut(into)
	return into
}

// Restore implements script.Engine.
func (e *engine) Restore(memory []byte) {
	size := uint32(len(memory))
	grown := max(e.memoryBytes(), size) - size
	if !e.growTo(size) || !e.write(0, memory) {
		panic(errors.New("the rules' engine has no memory left"))
	}
	// A memory never shrinks, and the allocator has just forgotten what was added. Were it
	// given none in its place, it would add as much again after every rollback.
	if e.err = nil; grown > 0 && grown < size {
		e.do(jsFree, e.do(jsMalloc, 2*grown))
	}
}

// Close implements script.Engine.
func (e *engine) Close() { e.close() }
