package peer

import (
	"context"

	"github.com/understudy/understudy/node"
)

// A State has the number that understudy.h gives it.
type State int

// The states, in the order that a visit passes through them.
const (
	Outside State = iota
	Entering
	Inside
	Leaving
)

// A visit is one attempt to host or join, and the stay that follows.
type visit struct {
	leave   context.CancelFunc
	leaving <-chan struct{}
	// entered is closed once room is set, and over once err is. err is nil if the player left.
	entered, over chan struct{}
	room          *node.Room
	session       *node.Session
	err           error

	// choosing has the outcome of a CHOOSE, until that is read. It is nil if there is none.
	choosing chan error
	// arrival is nil once it has been told. lines are the events that are taken and not yet told.
	arrival  *node.Arrival
	lines    []byte
	toldLeft bool
}

func startVisit(open func(context.Context) (*node.Room, error)) *visit {
	ctx, leave := context.WithCancel(context.Background())
	v := &visit{leave: leave, leaving: ctx.Done(), entered: make(chan struct{}), over: make(chan struct{})}
	go func() {
		defer close(v.over)
		room, err := open(ctx)
		if err == nil {
			v.session, err = room.Session(node.SessionOptions{})
		}
		if err != nil {
			if ctx.Err() == nil {
				v.err = err
			}
			return
		}
		v.room, v.arrival = room, new(room.Arrival())
		close(v.entered)
		select {
		case <-ctx.Done():
			room.Leave()
		case <-room.Done():
		}
		v.err = room.Err()
	}()
	return v
}

func (v *visit) state() State {
	switch {
	case isClosed(v.over):
		return Outside
	case isClosed(v.leaving):
		return Leaving
	case isClosed(v.entered):
		return Inside
	}
	return Entering
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
