package cluster

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/understudy/understudy/node"
)

// Roles says who does what, by peer id.
type Roles = node.Roles

// An Event is a line that a peer wrote, with the fields of its kind.
type Event struct {
	Kind string `json:"event"`
	// At is when Line was read.
	At   time.Time `json:"-"`
	Line []byte    `json:"-"`

	node.Arrival
	Roles
	Tick          uint32
	From, Hash    string
	Inputs        []Input
	Op            string
	Code, Message string
	// These are of a world's chat and region events.
	Name, Text string
	node.Crossed
}

// An Input is one of a confirmed tick's.
type Input struct {
	Peer, Op string
	// Text is a CHAT's. A game's field of that name may be of any type.
	Text any
}

func parseEvent(line []byte, at time.Time) (*Event, error) {
	e := &Event{At: at, Line: line}
	// A game's fields are its own, and are most of what a peer writes.
	if rest, ok := bytes.CutPrefix(line, []byte(`{"event":"game","op":"`)); ok {
		op, _, _ := bytes.Cut(rest, []byte(`"`))
		e.Kind, e.Op = "game", string(op)
		return e, nil
	}
	return e, json.Unmarshal(line, e)
}
