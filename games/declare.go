package games

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"
)

// A Declared is an Op whose data is the struct T.
type Declared[T any] struct{ Op }

// Declare derives a packet's fields from a struct of signed whole numbers, bools, text, and lists of those or of
// structs. A field TimeLeft is named time_left. A number tagged `choices:"up,down"` is an Enum,
// and a field tagged `secret:"sealed"` or `secret:"held"` is Sealed or Held.
// It panics at any other field, so call it for a variable of the package.
func Declare[T any](code Opcode, name string) Declared[T] {
	return Declared[T]{Op{Code: code, Name: name, Fields: declareFields(reflect.TypeFor[T]())}}
}

// Packet returns the packet of a value.
func (d Declared[T]) Packet(value T) Packet {
	var w Writer
	deriver{packet: true}.put(&w, reflect.ValueOf(&value).Elem())
	return Packet{Op: d.Code, Data: w.Data}
}

// Read returns a packet's value, if it has this opcode and is well formed. An Enum is then one of its choices.
func (d Declared[T]) Read(p Packet) (value T, ok bool) {
	if p.Op != d.Code {
		return value, false
	}
	r := Reader{Data: p.Data}
	if (deriver{packet: true}).get(&r, reflect.ValueOf(&value).Elem()); r.End() != nil {
		return *new(T), false
	}
	return value, true
}

func declareFields(t reflect.Type) (fields []Field) {
	fieldsOf(reflect.New(t).Elem(), func(f reflect.StructField, _ reflect.Value) {
		field := declareField(f.Type)
		if field.Name = snakeCase(f.Name); field.Kind == Int && choicesOf(f) != nil {
			field.Kind, field.Choices = Enum, choicesOf(f)
		}
		field.Sealed, field.Held = f.Tag.Get("secret") == "sealed", f.Tag.Get("secret") == "held"
		fields = append(fields, field)
	})
	return fields
}

func declareField(t reflect.Type) Field {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return Field{Kind: Bool}
	case kind == reflect.String:
		return Field{Kind: Text}
	case kind >= reflect.Int && kind <= reflect.Int32:
		return Field{Kind: Int}
	case kind != reflect.Slice && kind != reflect.Array:
		panic(fmt.Sprintf("games.Declare: a packet cannot have a %v; use int, bool, string, or a list", t))
	case t.Elem().Kind() == reflect.Struct:
		return Field{Kind: List, Item: declareFields(t.Elem())}
	}
	return Field{Kind: List, Item: []Field{declareField(t.Elem())}}
}

func snakeCase(name string) string {
	var snake []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(name[i-1])) {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return string(snake)
}

func choicesOf(f reflect.StructField) []string {
	if list := f.Tag.Get("choices"); list != "" {
		return strings.Split(list, ",")
	}
	return nil
}

func isChoice(f reflect.StructField, v reflect.Value) bool {
	choices := choicesOf(f)
	return choices == nil || !v.CanInt() || v.Int() >= 0 && v.Int() < int64(len(choices))
}
