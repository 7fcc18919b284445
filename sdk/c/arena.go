package main

/*
#include <stdlib.h>
#include "understudy.h"
*/
import "C"

import (
	"encoding/json"
	"maps"
	"slices"
	"unsafe"

	"github.com/understudy/understudy/node"
)

const (
	blockBytes = 64 << 10
	alignment  = 8
)

// An arena is C memory for one result, which is freed all at once.
type arena struct {
	blocks []unsafe.Pointer
	// spare is what is left of the newest block.
	spare []byte
}

func (a *arena) free() {
	for _, block := range a.blocks {
		C.free(block)
	}
	a.blocks, a.spare = a.blocks[:0], nil
}

// reset frees the last result, to start on the next.
func (a *arena) reset() *arena {
	a.free()
	return a
}

// take returns zeroed memory: Go's collector looks at the pointers that an assignment overwrites.
func (a *arena) take(size int) []byte {
	size = (size/alignment + 1) * alignment // At least one byte more, which ends text.
	if size > len(a.spare) {
		length := max(size, blockBytes)
		block := C.malloc(C.size_t(length))
		a.blocks, a.spare = append(a.blocks, block), unsafe.Slice((*byte)(block), length)
	}
	taken := a.spare[:size]
	a.spare = a.spare[size:]
	clear(taken)
	return taken
}

func (a *arena) text(s string) *C.char {
	taken := a.take(len(s))
	copy(taken, s)
	return (*C.char)(unsafe.Pointer(&taken[0]))
}

func (a *arena) bytes(data []byte) (*C.uint8_t, C.size_t) {
	taken := a.take(len(data))
	copy(taken, data)
	return (*C.uint8_t)(&taken[0]), C.size_t(len(data))
}

func array[From, To any](a *arena, list []From, convert func(From) To) (*To, C.size_t) {
	if len(list) == 0 {
		return nil, 0
	}
	first := (*To)(unsafe.Pointer(&a.take(len(list) * int(unsafe.Sizeof(*new(To))))[0]))
	items := unsafe.Slice(first, len(list))
	for i, item := range list {
		items[i] = convert(item)
	}
	return first, C.size_t(len(list))
}

func place[T any](a *arena, value T) *T {
	placed, _ := array(a, []T{value}, func(v T) T { return v })
	return placed
}

func flag(set bool) C.int32_t {
	if set {
		return 1
	}
	return 0
}

func (a *arena) object(o node.Object) (c C.understudy_object) {
	c.id, c.owner, c.mine, c.priority = a.text(o.ID), C.int32_t(o.Owner), flag(o.Mine), C.int32_t(o.Priority)
	c.data, c.size = a.bytes(o.Data)
	c.previous, c.previous_size = a.bytes(o.Previous)
	c.age, c.previous_age = C.double(o.Age.Seconds()), C.double(o.PreviousAge.Seconds())
	return c
}

func (a *arena) objects(list []node.Object) (c C.understudy_objects) {
	c.items, c.count = array(a, list, a.object)
	return c
}

func (a *arena) ids(list []string) (c C.understudy_ids) {
	c.items, c.count = array(a, list, a.text)
	return c
}

func (a *arena) message(n node.Note) (c C.understudy_message) {
	c.data, c.size = a.bytes(n.Data)
	c.from = C.int32_t(n.From)
	return c
}

func (a *arena) news(n node.News) (c C.understudy_news) {
	c.changed = a.objects(n.Changed)
	c.removed, c.gained, c.lost, c.denied = a.ids(n.Removed), a.ids(n.Gained), a.ids(n.Lost), a.ids(n.Denied)
	c.messages.items, c.messages.count = array(a, n.Messages, a.message)
	c.skipped, c.seat, c.complete = C.int32_t(n.Skipped), C.int32_t(n.Seat), flag(n.Complete)
	return c
}

// value lays out what encoding/json has read.
func (a *arena) value(key string, tree any) (c C.understudy_value) {
	text := ""
	switch v := tree.(type) {
	case bool:
		c.kind, c.number = C.UNDERSTUDY_BOOL, C.double(flag(v))
	case json.Number:
		number, _ := v.Float64() // One that is out of range is infinite.
		c.kind, c.number, text = C.UNDERSTUDY_NUMBER, C.double(number), v.String()
	case string:
		c.kind, text = C.UNDERSTUDY_TEXT, v
	case []any:
		c.kind = C.UNDERSTUDY_LIST
		c.items, c.count = array(a, v, func(item any) C.understudy_value { return a.value("", item) })
	case map[string]any:
		c.kind = C.UNDERSTUDY_MAP
		c.items, c.count = array(a, slices.Sorted(maps.Keys(v)), func(key string) C.understudy_value { return a.value(key, v[key]) })
	}
	c.key, c.text = a.text(key), a.text(text)
	return c
}
