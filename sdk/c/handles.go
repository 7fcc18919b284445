// Libunderstudy is package node as a shared library. understudy.h documents it.
//
//	go build -buildmode=c-shared -o libunderstudy.so ./sdk/c
//
// This package only carries values between C and internal/peer, which needs no cgo.
package main

/*
#include <stdlib.h>
#include "understudy.h"

understudy_error *understudy_keep_error(const char *code, const char *message);
*/
import "C"

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/understudy/understudy/node"
	"github.com/understudy/understudy/sdk/c/internal/peer"
)

func main() {}

const (
	// maxArgumentBytes is over every limit of a room's, so that those refuse in their own words.
	maxArgumentBytes = node.MaxWorldBytes
	// maxErrorBytes fits understudy_keep_error's buffer.
	maxErrorBytes = 2000
)

// A handle is an open peer, and the memory that it has lent: an arena for each function.
type handle struct {
	mu sync.Mutex
	// peer is nil once closed, for a call that was waiting for mu.
	peer                                   *peer.Peer
	event, answer, value, news, one, every arena
}

var handles = struct {
	sync.Mutex
	open map[C.understudy_peer]*handle
	last C.understudy_peer
}{open: map[C.understudy_peer]*handle{}}

func register(p *peer.Peer) C.understudy_peer {
	handles.Lock()
	defer handles.Unlock()
	handles.last++
	handles.open[handles.last] = &handle{peer: p}
	return handles.last
}

// release ends a handle, whose lock is held.
func (h *handle) release(id C.understudy_peer) {
	h.peer = nil
	for _, a := range []*arena{&h.event, &h.answer, &h.value, &h.news, &h.one, &h.every} {
		a.free()
	}
	handles.Lock()
	defer handles.Unlock()
	delete(handles.open, id)
}

// call runs do on an open peer. A panic must not reach the engine, so it becomes an error.
func call(id C.understudy_peer, do func(*handle) error) (failure *C.understudy_error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = report(fmt.Errorf("libunderstudy failed: %v", cause))
		}
	}()
	handles.Lock()
	h := handles.open[id]
	handles.Unlock()
	if h != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
	}
	if h == nil || h.peer == nil {
		return report(peer.Errorf(peer.CodeHandle, "peer %d is not open", id))
	}
	return report(do(h))
}

// ask is call for a function with a result, which is zero if it fails.
func ask[T any](id C.understudy_peer, result *T, do func(*handle) (T, error)) *C.understudy_error {
	if result == nil {
		return report(errNoResult)
	}
	*result = *new(T)
	return call(id, func(h *handle) error {
		value, err := do(h)
		if err == nil {
			*result = value
		}
		return err
	})
}

var errNoResult = peer.Errorf(peer.CodeArgument, "the pointer for the result is null")

func report(err error) *C.understudy_error {
	if err == nil {
		return nil
	}
	words := err.Error()
	words = strings.ToValidUTF8(words[:min(len(words), maxErrorBytes)], "")
	code, message := C.CString(peer.Code(err)), C.CString(words)
	defer C.free(unsafe.Pointer(code))
	defer C.free(unsafe.Pointer(message))
	return C.understudy_keep_error(code, message)
}

// withText calls do with a copy of an argument that must not be null.
func withText(name string, text *C.char, do func(string) error) error {
	if text == nil {
		return peer.Errorf(peer.CodeArgument, "%s is null", name)
	}
	return do(C.GoString(text))
}

// withBytes is withText for bytes, which may be null if there are none.
func withBytes(data unsafe.Pointer, size C.size_t, do func([]byte) error) error {
	switch {
	case size > maxArgumentBytes:
		return peer.Errorf(node.CodeTooLarge, "%d bytes are more than a room can hold", size)
	case data == nil && size > 0:
		return peer.Errorf(peer.CodeArgument, "data is null, and its size is %d", size)
	}
	return do(C.GoBytes(data, C.int(size)))
}
