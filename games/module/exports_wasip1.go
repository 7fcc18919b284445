package module

import (
	"unsafe"

	"github.com/understudy/understudy/internal/module/abi"
)

// request stays reachable, so its memory stays put while the host fills it.
var request []byte

//go:wasmexport understudy_abi
func version() uint32 { return abi.Version }

//go:wasmexport understudy_buffer
func buffer(size uint32) unsafe.Pointer {
	request = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(request))
}

//go:wasmexport understudy_call
func call(what, size uint32) uint64 {
	if guest.Type == nil {
		panic("module.Register was not called from an init function")
	}
	answer := guest.Answer(abi.Call(what), request[:size])
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(answer))))<<32 | uint64(len(answer))
}
