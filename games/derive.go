package games

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// SaveAll is a whole Save, for a game that does not need the speed of its own. game points to a struct of
// numbers, text, arrays, slices, maps, pointers and structs. Fields tagged `understudy:"cache"` are left out.
func SaveAll(w *Writer, game any) {
	start := len(w.Data)
	deriver{seen: map[unsafe.Pointer]bool{}}.put(w, reflect.ValueOf(game).Elem())
	w.Data = binary.BigEndian.AppendUint32(w.Data, crc32.ChecksumIEEE(w.Data[start:]))
}

// LoadAll is the Load for SaveAll. It cannot know what values make sense, so it tells damage by a
// checksum. A forged snapshot can still make the game panic, and this peer then leaves that room.
func LoadAll(r *Reader, game any) error {
	end := len(r.Data) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(r.Data[end:]) != crc32.ChecksumIEEE(r.Data[:end]) {
		r.Fail()
		return r.Err()
	}
	r.Data = r.Data[:end]
	deriver{}.get(r, reflect.ValueOf(game).Elem())
	return r.End()
}

// maxNesting ends the walk of maps or slices that go round in a ring.
const maxNesting = 200

// A deriver walks a value by its type.
type deriver struct {
	// packet: it writes what Field can describe, so nil is the same as empty.
	packet bool
	depth  int
	// seen has the pointers that were saved. Load would make two things of one that is shared.
	seen map[unsafe.Pointer]bool
}

// fieldsOf yields the fields that are saved, exported or not. v must be addressable.
func fieldsOf(v reflect.Value, visit func(reflect.StructField, reflect.Value)) {
	for i := range v.NumField() {
		if field := v.Type().Field(i); field.Tag.Get("understudy") != "cache" && field.Name != "_" {
			visit(field, reflect.NewAt(field.Type, unsafe.Pointer(v.Field(i).UnsafeAddr())).Elem())
		}
	}
}

func (d deriver) mayBeNil(v reflect.Value) bool {
	return !d.packet && (v.Kind() == reflect.Slice || v.Kind() == reflect.Map || v.Kind() == reflect.Pointer)
}

func (d deriver) put(w *Writer, v reflect.Value) {
	if d.depth++; d.depth > maxNesting {
		w.Fail(fmt.Errorf("a %v leads back to itself; keep an index in place of the pointer", v.Type()))
	}
	if d.mayBeNil(v) {
		w.Bool(v.IsNil())
	}
	switch kind := v.Kind(); {
	case w.err != nil, d.mayBeNil(v) && v.IsNil():
	case kind == reflect.Bool:
		w.Bool(v.Bool())
	case kind == reflect.Int:
		w.Int(int(v.Int()))
	case v.CanInt():
		w.Int64(v.Int())
	case v.CanUint():
		w.Uint64(v.Uint())
	case v.CanFloat():
		w.Uint64(math.Float64bits(v.Float()))
	case kind == reflect.String:
		w.Text(v.String())
	case kind == reflect.Pointer && d.seen[v.UnsafePointer()]:
		w.Fail(fmt.Errorf("two fields share one %v; keep an index in place of the pointer", v.Type()))
	case kind == reflect.Pointer:
		d.seen[v.UnsafePointer()] = v.Type().Elem().Size() > 0
		d.put(w, v.Elem())
	case kind == reflect.Struct:
		fieldsOf(v, func(_ reflect.StructField, field reflect.Value) { d.put(w, field) })
	case kind == reflect.Slice, kind == reflect.Array:
		w.Count(v.Len())
		for i := range v.Len() {
			d.put(w, v.Index(i))
		}
	case kind == reflect.Map:
		d.putMap(w, v)
	default:
		w.Fail(fmt.Errorf("a %v cannot be saved; tag its field `understudy:\"cache\"`, or write Save and Load", v.Type()))
	}
}

// putMap goes in the order of the keys' bytes, which is the same on every peer.
func (d deriver) putMap(w *Writer, v reflect.Value) {
	values := map[string]reflect.Value{}
	for key, value := range v.Seq2() {
		var keyBytes Writer
		if d.put(&keyBytes, addressable(key)); keyBytes.err != nil {
			w.Fail(keyBytes.err)
		}
		values[string(keyBytes.Data)] = value
	}
	w.Count(len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		w.Data = append(w.Data, key...)
		d.put(w, addressable(values[key]))
	}
}

func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func (d deriver) get(r *Reader, v reflect.Value) {
	if d.depth++; d.depth > maxNesting {
		r.Fail()
	}
	switch kind := v.Kind(); {
	case r.failed:
	case d.mayBeNil(v) && r.Bool():
		v.SetZero()
	case kind == reflect.Bool:
		v.SetBool(r.Bool())
	case kind == reflect.Int:
		v.SetInt(int64(r.Int()))
	case v.CanInt():
		n := r.Int64()
		if v.SetInt(n); v.OverflowInt(n) {
			r.Fail()
		}
	case v.CanUint():
		v.SetUint(r.Uint64())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(r.Uint64()))
	case kind == reflect.String:
		v.SetString(r.Text(len(r.Data)))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.get(r, v.Elem())
	case kind == reflect.Struct:
		fieldsOf(v, func(field reflect.StructField, value reflect.Value) {
			if d.get(r, value); d.packet && !isChoice(field, value) {
				r.Fail()
			}
		})
	case kind == reflect.Slice, kind == reflect.Array:
		d.getList(r, v)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.Count(len(r.Data)) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			d.get(r, key)
			d.get(r, value)
			v.SetMapIndex(key, value)
		}
	default:
		r.Fail()
	}
}

func (d deriver) getList(r *Reader, v reflect.Value) {
	n := r.Count(len(r.Data))
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
	} else if n != v.Len() {
		r.Fail()
	}
	for i := range v.Len() {
		d.get(r, v.Index(i))
	}
}
