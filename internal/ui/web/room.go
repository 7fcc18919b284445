package web

import (
	"context"
	"sync"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

var errNoRoom = session.Refusal("no_room", "this peer is in no room")

// A roomSource carries a page's session. A guest's is bound to one room. The
// owner's and a visitor's follow the node from room to room, with the lobby or a wait between.
type roomSource struct {
	server *Server
	hello  Hello

	mu      sync.Mutex
	room    *node.Room
	session *node.Session
	// ending is why the last room ended here, unless it was left.
	ending error
}

// outside is the state of a page whose node is in no room.
type outside struct {
	session.PageStatus
	Lobby *lobbyState `json:"lobby,omitempty"`
}

func (s *Server) openRoom(_ context.Context, hello Hello) (Source, error) {
	src := &roomSource{server: s, hello: hello}
	if hello.Screen {
		s.screenCame.Store(true)
	}
	r, _, err := src.current()
	if r == nil && err == nil && src.isGuest() {
		err = errNoRoom
	}
	return src, err
}

func (src *roomSource) isGuest() bool { return !src.hello.Owner && src.hello.Guest != "" }

// current returns nil outside a room.
func (src *roomSource) current() (_ *node.Room, _ *node.Session, err error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	r := src.server.room()
	switch {
	case r == src.room:
		return r, src.session, nil
	case src.room != nil && src.isGuest():
		return nil, nil, session.Refusal("no_room", "this peer has left the room")
	case src.room != nil:
		src.room, src.session, src.ending = nil, nil, src.room.Err()
	}
	if r != nil {
		if src.session, err = r.Session(node.SessionOptions{Page: &src.hello}); err != nil {
			return nil, nil, err
		}
		src.room, src.ending = r, nil
	}
	return r, src.session, nil
}

func (src *roomSource) Next(ctx context.Context) ([]byte, error) {
	r, own, err := src.current()
	if err != nil {
		return nil, err
	}
	if r != nil {
		lines, err := own.Next(ctx)
		if r != src.server.room() {
			err = nil // The next call says what follows.
		}
		return lines, err
	}
	if pause(ctx, session.StatusEvery); src.server.room() != nil {
		return nil, nil
	}
	state := outside{PageStatus: session.PageStatus{Role: "visitor", Serving: []string{}, Games: []session.Game{}}}
	if src.hello.Owner {
		state.Role, state.Games, state.Lobby = "owner", src.server.cfg.Node.Games(), src.lobby()
	}
	return session.AppendObject(nil, "state", state), nil
}

// Do keeps the commands that are about this machine, and gives the session the rest.
func (src *roomSource) Do(ctx context.Context, c session.Command) (any, error) {
	r, own, err := src.current()
	switch owner := src.hello.Owner; {
	case err != nil:
		return nil, err
	case r == nil && owner:
		return src.doInLobby(ctx, c)
	case r == nil:
		return nil, session.ErrVisitor
	case owner && c.Op == "LEAVE":
		r.Leave()
		return nil, nil
	case owner && c.Op == "INVITE":
		_, reach := r.Node().Reach()
		return map[string]string{"invite": r.Invite(), "addr": r.Node().Addr(), "reach": reach}, nil
	case owner && c.Op == "GUESTS":
		return nil, src.server.OpenToGuests()
	}
	answer, err := own.Do(c)
	return answer.Fields, err
}

func (src *roomSource) Close() {
	if src.session != nil {
		src.session.Close()
	}
}
