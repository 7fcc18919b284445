package module

import (
	"unsafe"

	"github.com/understudy/understudy/internal/module/abi"
)

// request stays reachable, so its memory stays put while the host fills it.
var request []byte

//go:wasmexport understudy_abi
func version() uint32 { return abi.Version }

//go:wasmexport understudy_abi_2
func version2() {}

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
	return place(guest.Answer(abi.Call(what), request[:size]))
}

//go:wasmexport understudy_sections
func sections() uint64 { return place(guest.Sections()) }

// place packs an answer's address and length.
func place(answer []byte) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(answer))))<<32 | uint64(len(answer))
}
