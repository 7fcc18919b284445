package member

import (
	"fmt"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// EventKind says what happened.
type EventKind uint8

const (
	// Reset: what this member confirmed after Tick is void.
	Reset EventKind = iota + 1
	// Problem: something went wrong, and the member goes on.
	Problem
	// Desync: this member's State differed from the coordinator's at Tick.
	Desync
	// Healed: State is the coordinator's, which replaced it.
	Healed
	// Failed: the member has stopped.
	Failed
	// Left: the member has stopped, as asked.
	Left
)

// An Event is something that the user should know.
type Event struct {
	Kind          EventKind
	Tick          wire.Tick
	Session       room.SessionID // whom a Problem concerns; 0 for the peer
	Code, Message string
	State         []byte
	// Dropped has the inputs that a Problem is about.
	Dropped [][]byte
}

// An Error is a refusal with a code that programs can test.
type Error = room.Error

func errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (p *Member) emit(e Event) { p.out.Events = append(p.out.Events, e) }

func (p *Member) fail(code, message string) {
	p.finish(Event{Kind: Failed, Code: code, Message: message})
}
