package main

// // Without this, the DLL would need one of MinGW's beside it.
// #cgo windows LDFLAGS: -static-libgcc
// #include "understudy.h"
import "C"

import (
	"time"
	"unsafe"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/node"
	"github.com/understudy/understudy/sdk/c/internal/peer"
)

//export understudyOpen
func understudyOpen(abi C.uint32_t, config *C.char, id *C.understudy_peer) *C.understudy_error {
	if id == nil {
		return report(errNoResult)
	}
	*id = 0
	if abi != C.UNDERSTUDY_ABI {
		return report(peer.Errorf(peer.CodeABI, "this program needs libunderstudy with ABI %d, and the one loaded has ABI %d", abi, C.UNDERSTUDY_ABI))
	}
	p, err := peer.Open(C.GoString(config))
	if err == nil {
		*id = register(p)
	}
	return report(err)
}

//export understudyClose
func understudyClose(id C.understudy_peer, waitMillis C.uint32_t) *C.understudy_error {
	var closed <-chan struct{}
	failure := call(id, func(h *handle) error {
		closed = h.peer.Close()
		h.release(id)
		return nil
	})
	if failure == nil {
		select {
		case <-closed:
		case <-time.After(time.Duration(waitMillis) * time.Millisecond):
		}
	}
	return failure
}

//export understudyHost
func understudyHost(id C.understudy_peer, options *C.char) *C.understudy_error {
	return call(id, func(h *handle) error { return h.peer.Host(C.GoString(options)) })
}

//export understudyJoin
func understudyJoin(id C.understudy_peer, target, options *C.char) *C.understudy_error {
	return call(id, func(h *handle) error {
		return withText("the target", target, func(target string) error { return h.peer.Join(target, C.GoString(options)) })
	})
}

//export understudyLeave
func understudyLeave(id C.understudy_peer) *C.understudy_error {
	return call(id, func(h *handle) error { h.peer.Leave(); return nil })
}

//export understudyState
func understudyState(id C.understudy_peer, state *C.int32_t) *C.understudy_error {
	return ask(id, state, func(h *handle) (C.int32_t, error) { return C.int32_t(h.peer.State()), nil })
}

//export understudyEvent
func understudyEvent(id C.understudy_peer, json **C.char) *C.understudy_error {
	return ask(id, json, func(h *handle) (*C.char, error) {
		event := h.peer.Event()
		if event == nil {
			return nil, nil
		}
		return h.event.reset().text(string(event)), nil
	})
}

//export understudyInput
func understudyInput(id C.understudy_peer, json *C.char) *C.understudy_error {
	return call(id, func(h *handle) error { return withText("the input", json, h.peer.Input) })
}

//export understudySend
func understudySend(id C.understudy_peer, op C.uint16_t, data unsafe.Pointer, size C.size_t) *C.understudy_error {
	return call(id, func(h *handle) error {
		return withBytes(data, size, func(data []byte) error { return h.peer.Send(games.Packet{Op: games.Opcode(op), Data: data}) })
	})
}

//export understudyQuery
func understudyQuery(id C.understudy_peer, what *C.char, json **C.char) *C.understudy_error {
	return ask(id, json, func(h *handle) (*C.char, error) {
		answer, err := h.peer.Query(C.GoString(what))
		return h.answer.reset().text(string(answer)), err
	})
}

//export understudyParse
func understudyParse(id C.understudy_peer, json *C.char, value **C.understudy_value) *C.understudy_error {
	return ask(id, value, func(h *handle) (*C.understudy_value, error) {
		var tree any
		if err := peer.Decode("the text", C.GoString(json), &tree); err != nil {
			return nil, err
		}
		return place(&h.value, h.value.reset().value("", tree)), nil
	})
}

//export understudyPoll
func understudyPoll(id C.understudy_peer, news **C.understudy_news) *C.understudy_error {
	return ask(id, news, func(h *handle) (*C.understudy_news, error) {
		n, err := h.peer.Poll()
		return place(&h.news, h.news.reset().news(n)), err
	})
}

//export understudyGet
func understudyGet(id C.understudy_peer, name *C.char, object **C.understudy_object) *C.understudy_error {
	return ask(id, object, func(h *handle) (found *C.understudy_object, err error) {
		err = h.withObject(name, func(w *node.World, name string) error {
			if o, ok := w.Get(name); ok {
				found = place(&h.one, h.one.reset().object(o))
			}
			return nil
		})
		return found, err
	})
}

//export understudyAll
func understudyAll(id C.understudy_peer, objects **C.understudy_objects) *C.understudy_error {
	return ask(id, objects, func(h *handle) (all *C.understudy_objects, err error) {
		err = h.peer.World(func(w *node.World) error {
			all = place(&h.every, h.every.reset().objects(w.All()))
			return nil
		})
		return all, err
	})
}

//export understudySet
func understudySet(id C.understudy_peer, name *C.char, data unsafe.Pointer, size C.size_t) *C.understudy_error {
	return change(id, name, func(w *node.World, name string) error {
		return withBytes(data, size, func(data []byte) error { return w.Set(name, data) })
	})
}

//export understudyRemove
func understudyRemove(id C.understudy_peer, name *C.char) *C.understudy_error {
	return change(id, name, (*node.World).Remove)
}

//export understudyGive
func understudyGive(id C.understudy_peer, name *C.char, seat C.int32_t) *C.understudy_error {
	return change(id, name, func(w *node.World, name string) error { return w.Give(name, int(seat)) })
}

//export understudyTake
func understudyTake(id C.understudy_peer, name *C.char) *C.understudy_error {
	return change(id, name, (*node.World).Take)
}

//export understudySetPriority
func understudySetPriority(id C.understudy_peer, name *C.char, priority C.int32_t) *C.understudy_error {
	return change(id, name, func(w *node.World, name string) error { return w.SetPriority(name, int(priority)) })
}

//export understudyTell
func understudyTell(id C.understudy_peer, seat C.int32_t, data unsafe.Pointer, size C.size_t) *C.understudy_error {
	return call(id, func(h *handle) error {
		return withBytes(data, size, func(data []byte) error {
			return h.peer.World(func(w *node.World) error { return w.Tell(int(seat), data) })
		})
	})
}

//export understudySetIdle
func understudySetIdle(id C.understudy_peer, idle C.int32_t) *C.understudy_error {
	return call(id, func(h *handle) error {
		return h.peer.World(func(w *node.World) error { return w.SetIdle(idle != 0) })
	})
}

func change(id C.understudy_peer, name *C.char, do func(*node.World, string) error) *C.understudy_error {
	return call(id, func(h *handle) error { return h.withObject(name, do) })
}

func (h *handle) withObject(name *C.char, do func(*node.World, string) error) error {
	return withText("the id", name, func(name string) error {
		return h.peer.World(func(w *node.World) error { return do(w, name) })
	})
}
