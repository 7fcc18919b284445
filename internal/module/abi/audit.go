package abi

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
)

// Unsaved loads what a game saves into a new one, and names the first field in
// which they differ, or returns "". It is here because a module must do this
// for itself: nothing outside can see its fields.
func Unsaved(t *games.Type, setup games.Setup, game games.Game) string {
	var saved games.Writer
	game.Save(&saved)
	differs := func(onlyRand bool) string {
		own := setup
		own.Players = slices.Clone(setup.Players)
		loaded, err := t.New(own)
		if closer, ok := loaded.(io.Closer); ok && err == nil {
			defer closer.Close()
		}
		if err != nil || loaded.Load(&games.Reader{Data: slices.Clone(saved.Data)}) != nil {
			return ""
		}
		c := comparison{onlyRand, map[visit]bool{}}
		if path, same := c.compare(reflect.ValueOf(game), reflect.ValueOf(loaded)); !same && path != "" {
			return strings.TrimPrefix(path, ".")
		} else if !same {
			return fmt.Sprintf("%T", game)
		}
		return ""
	}
	if field := differs(false); field != "" {
		return field
	}
	// Until it is next drawn from, a Rand that is not saved equals that of a new game, unless the seeds differ.
	setup.Seed++
	return quietly(func() string { return differs(true) })
}

// quietly forgives a panic: no game promises to load under another seed.
func quietly(try func() string) (field string) {
	defer func() { _ = recover() }()
	return try()
}

// A visit is a pair of references that has been followed. It ends cycles.
type visit struct {
	a, b   uintptr
	length int
	kind   reflect.Type
}

type comparison struct {
	onlyRand bool
	seen     map[visit]bool
}

// compare returns the path to the first difference. An empty slice or map equals a nil one.
func (c comparison) compare(a, b reflect.Value) (path string, same bool) {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return "", c.onlyRand || !a.IsValid() && !b.IsValid()
	}
	switch a.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return "", true
	case reflect.Pointer, reflect.Map, reflect.Slice:
		v := visit{a: a.Pointer(), b: b.Pointer(), kind: a.Type()}
		if a.Kind() != reflect.Pointer {
			if v.length = a.Len(); v.length != b.Len() {
				return "", c.onlyRand
			}
		}
		if v.a == v.b || c.seen[v] {
			return "", true
		}
		c.seen[v] = true
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return c.compare(a.Elem(), b.Elem())
	case reflect.Struct:
		return c.compareFields(a, b)
	case reflect.Slice, reflect.Array:
		for i := range a.Len() {
			if path, same := c.compare(a.Index(i), b.Index(i)); !same {
				return fmt.Sprintf("[%d]%s", i, path), false
			}
		}
		return "", true
	case reflect.Map:
		return c.compareEntries(a, b)
	}
	if c.onlyRand && a.Type() != reflect.TypeFor[games.Rand]() {
		return "", true
	}
	bothNaN := !a.Equal(a) && !b.Equal(b)
	return "", a.Equal(b) || bothNaN
}

func (c comparison) compareFields(a, b reflect.Value) (path string, same bool) {
	for i := range a.NumField() {
		if field := a.Type().Field(i); field.Tag.Get("understudy") != "cache" {
			if path, same := c.compare(a.Field(i), b.Field(i)); !same {
				return "." + field.Name + path, false
			}
		}
	}
	return "", true
}

func (c comparison) compareEntries(a, b reflect.Value) (path string, same bool) {
	if kind := a.Type().Key().Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		return "", true // Such keys may be equal in all but their addresses.
	}
	for entries := a.MapRange(); entries.Next(); {
		if path, same := c.compare(entries.Value(), b.MapIndex(entries.Key())); !same {
			return fmt.Sprintf("[%#v]%s", entries.Key(), path), false
		}
	}
	return "", true
}
