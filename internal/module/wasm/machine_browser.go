//go:build wasip1

package wasm

import (
	"crypto/sha256"
	"errors"
	"io"
	"time"
	"unsafe"

	"github.com/understudy/understudy/games"
)

// The page's side of these is internal/ui/web/static/peer/modules.js. A handle
// names a module or an instance there, and 0 is a failure.

//go:wasmimport modules compile
func hostCompile(code unsafe.Pointer, size uint32) (handle uint32)

//go:wasmimport modules start
func hostStart(module uint32) (handle uint32)

//go:wasmimport modules close
func hostClose(handle uint32)

//go:wasmimport modules has
func hostHas(instance uint32, name string) bool

//go:wasmimport modules run
func hostRun(instance uint32, name string, a, b, c, d, slices uint32, result *uint64) (outcome uint32)

//go:wasmimport modules allow
func hostAllow(instance, polls, memoryBytes uint32)

//go:wasmimport modules grow
func hostGrow(instance, pages uint32) bool

//go:wasmimport modules copy
func hostCopy(instance, at uint32, ours unsafe.Pointer, size uint32, intoInstance bool) bool

//go:wasmimport modules size
func hostSize(instance uint32) uint32

//go:wasmimport modules printed
func hostPrinted(instance uint32, into unsafe.Pointer, space uint32) (size uint32)

// The outcomes of hostRun.
const (
	returned = iota
	trapped
	stopped
	overflowed
)

// compiled is by content, so that packages which differ only in their scripts or clients share a module.
var compiled = map[[sha256.Size]byte]*module{}

// Compile checks and readies a module or a package, under the same limits as on any peer.
func Compile(source []byte) (*games.Type, error) {
	return gameOf(source, func(binary []byte) (_ *module, err error) {
		digest := sha256.Sum256(binary)
		if compiled[digest] == nil {
			compiled[digest], err = loadWith(binary, compileInBrowser)
		}
		return compiled[digest], err
	})
}

func compileInBrowser(metered []byte) (program, error) {
	handle := hostCompile(unsafe.Pointer(unsafe.SliceData(metered)), uint32(len(metered)))
	if handle == 0 {
		return nil, errors.New("this browser cannot compile it")
	}
	return browserProgram(handle), nil
}

type browserProgram uint32

func (p browserProgram) close() { hostClose(uint32(p)) }

func (p browserProgram) start(stderr io.Writer, _ bool) (machine, error) {
	handle := hostStart(uint32(p))
	if handle == 0 {
		return nil, errors.New("this browser cannot start it")
	}
	return &browserMachine{handle: handle, stderr: stderr, patience: callPatience}, nil
}

type browserMachine struct {
	handle   uint32
	stderr   io.Writer
	answer   []byte
	patience time.Duration
}

func (m *browserMachine) has(f export) bool   { return hostHas(m.handle, exportNames[f]) }
func (m *browserMachine) memoryBytes() uint32 { return hostSize(m.handle) }
func (m *browserMachine) close()              { hostClose(m.handle) }

func (m *browserMachine) allowPolls(polls int) {
	m.patience = scriptPatience
	hostAllow(m.handle, uint32(polls), maxScriptMemory)
}

func (m *browserMachine) growTo(bytes uint32) bool {
	return hostGrow(m.handle, (max(bytes, m.memoryBytes())-m.memoryBytes())/pageBytes)
}

// run has no second thread to stop a call, so it allows as much fuel as a tight loop burns in that time.
func (m *browserMachine) run(f export, a arguments) (result uint64, err error) {
	switch hostRun(m.handle, exportNames[f], a[0], a[1], a[2], a[3], uint32(m.patience/time.Millisecond), &result) {
	case returned:
		return result, nil
	case stopped:
		return 0, errTooLong
	case overflowed:
		return 0, errTooDeep
	}
	var printed [keptOutput]byte
	_, _ = m.stderr.Write(printed[:hostPrinted(m.handle, unsafe.Pointer(&printed), keptOutput)])
	return 0, errors.New("the browser stopped it")
}

func (m *browserMachine) read(at, size uint32) ([]byte, bool) {
	if size > maxAnswer {
		return nil, false
	}
	m.answer = append(m.answer[:0], make([]byte, size)...)
	return m.answer, hostCopy(m.handle, at, unsafe.Pointer(unsafe.SliceData(m.answer)), size, false)
}

func (m *browserMachine) write(at uint32, data []byte) bool {
	return hostCopy(m.handle, at, unsafe.Pointer(unsafe.SliceData(data)), uint32(len(data)), true)
}

func (m *browserMachine) copyOut(into []byte) {
	hostCopy(m.handle, 0, unsafe.Pointer(unsafe.SliceData(into)), uint32(len(into)), false)
}
