package opjson

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
)

// A World is what a seat can do to live objects.
type World interface {
	Set(id string, data []byte) error
	Remove(id string) error
	Give(id string, seat int) error
	Take(id string) error
	SetPriority(id string, priority int) error
	Tell(seat int, message []byte) error
	SetIdle(idle bool) error
	Finish(scores []int) error
}

// objectFields has every field that an input about objects can have.
type objectFields struct {
	id             string
	data           []byte
	seat, priority int
	idle           bool
	scores         []int
}

// An objectOp needs all of its fields but the optional one.
type objectOp struct {
	fields   []string
	optional string
	example  string
	apply    func(World, objectFields) error
}

var objectOps = map[string]objectOp{
	"SET":      {[]string{"id", "data"}, "", `"id":"ball","data":"AQID"`, func(w World, f objectFields) error { return w.Set(f.id, f.data) }},
	"REMOVE":   {[]string{"id"}, "", `"id":"ball"`, func(w World, f objectFields) error { return w.Remove(f.id) }},
	"GIVE":     {[]string{"id", "seat"}, "", `"id":"ball","seat":1`, func(w World, f objectFields) error { return w.Give(f.id, f.seat) }},
	"TAKE":     {[]string{"id"}, "", `"id":"ball"`, func(w World, f objectFields) error { return w.Take(f.id) }},
	"PRIORITY": {[]string{"id", "priority"}, "", `"id":"ball","priority":10`, func(w World, f objectFields) error { return w.SetPriority(f.id, f.priority) }},
	"TELL":     {[]string{"data", "seat"}, "seat", `"data":"AQID","seat":1`, func(w World, f objectFields) error { return w.Tell(f.seat, f.data) }},
	"FINISH":   {[]string{"scores"}, "scores", `"scores":[3,5]`, func(w World, f objectFields) error { return w.Finish(f.scores) }},
	"IDLE":     {[]string{"idle"}, "idle", `"idle":true`, func(w World, f objectFields) error { return w.SetIdle(f.idle) }},
}

// IsAboutObjects reports whether Apply knows the input. The room has a REMOVE too, which names no id.
func (o Object) IsAboutObjects() bool {
	_, known := objectOps[o.Op]
	return known && (o.Op != "REMOVE" || o.Fields["id"] != nil)
}

// Apply carries out an input about objects. Bytes are in base64.
func (o Object) Apply(w World) error {
	op, known := objectOps[o.Op]
	if !known {
		return fmt.Errorf("unknown op %q; use %s", plain.Cut(o.Op, 64), strings.Join(slices.Sorted(maps.Keys(objectOps)), ", "))
	}
	malformed := func(format string, name string) error {
		return fmt.Errorf(`%s %s; write it as {"op":%[1]q,%[3]s}`, o.Op, fmt.Sprintf(format, plain.Cut(name, 64)), op.example)
	}
	f := objectFields{seat: games.Everyone, idle: true}
	targets := map[string]any{"id": &f.id, "data": &f.data, "seat": &f.seat, "priority": &f.priority, "idle": &f.idle, "scores": &f.scores}
	for _, name := range slices.Sorted(maps.Keys(o.Fields)) {
		if !slices.Contains(op.fields, name) {
			return malformed("has no field %q", name)
		}
	}
	for _, name := range op.fields {
		switch value := o.Fields[name]; {
		case value == nil || string(value) == "null":
			if name != op.optional {
				return malformed("needs the field %q", name)
			}
		case json.Unmarshal(value, targets[name]) == nil:
		case name == "data":
			return malformed("needs base64 in the field %q", name)
		default:
			return malformed("has the wrong kind of value in the field %q", name)
		}
	}
	return op.apply(w, f)
}
