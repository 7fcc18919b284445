//go:build wasip1

// Reactor is package browser as a WebAssembly module, which static/peer/worker.js runs. `.ci/core` builds it.
package main

import (
	"crypto/rand"
	"runtime"
	"time"
	"unsafe"

	"github.com/understudy/understudy/games/builtin"
	"github.com/understudy/understudy/internal/browser"
	"github.com/understudy/understudy/internal/module/wasm"
)

var (
	core  *browser.Core
	inbox []byte
)

func init() {
	cfg := browser.Config{
		Games: builtin.Games(), Compile: wasm.Compile, Date: time.Now,
		Page: func(kind browser.Kind, link int, data []byte) {
			emit(uint32(kind), uint32(link), unsafe.Pointer(unsafe.SliceData(data)), uint32(len(data)))
		},
	}
	_, _ = rand.Read(cfg.Seed[:]) // It never fails.
	core = browser.New(cfg)
}

func main() {}

//go:wasmimport page emit
func emit(kind, link uint32, data unsafe.Pointer, size uint32)

// Buffer returns where to put the data of the next event.
//
//go:wasmexport buffer
func Buffer(size uint32) unsafe.Pointer {
	inbox = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(inbox))
}

// Handle gives the core an event, and returns how long until it wants the timer.
//
//go:wasmexport handle
func Handle(kind, link uint32, nowMillis float64) (waitMillis float64) {
	const milli = float64(time.Millisecond)
	wait := core.Handle(time.Duration(nowMillis*milli), browser.Kind(kind), int(link), inbox)
	runtime.Gosched() // The collector and cleanups get no other turn.
	return float64(wait) / milli
}
