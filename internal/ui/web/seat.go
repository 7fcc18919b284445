package web

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/ui/page"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
)

const (
	minGuestKey = 16
	// seatingTime outlasts the wait for a fork, which is how a room of two goes on.
	seatingTime = 30 * time.Second
)

type role string

const (
	asOwner   role = "owner"   // this peer's own seat, and its lobby
	asGuest   role = "guest"   // a seat of its own
	asVisitor role = "visitor" // looks on, unknown to the room
)

// seatSource is a page in the node's room.
type seatSource struct {
	server   *Server
	hello    Hello
	role     role
	replaced atomic.Bool // by a newer page of the same guest
	notice   atomic.Pointer[string]
	progress atomic.Pointer[live.Progress]
	hands    page.Hands   // Do's
	world    page.World   // Do's
	clients  page.Clients // Frame's and State's
	// knock is the place for which a visitor waits on the owner, or nil.
	knock  *live.Seat
	seenAt time.Time // State's: when the guest last had its place

	mu     sync.Mutex
	room   *live.Room
	seat   *live.Seat
	events *live.Subscription
	mail   page.Mail
	// bystander reads the objects for a client that only looks on.
	bystander *live.Seat
	// ending is why the last room ended here, unless it was left.
	ending error
}

type roomState struct {
	page.Room
	Lobby *lobbyState `json:"lobby,omitempty"`
	// Known is what the room remembers of a visitor.
	Known    *seat.Recollection `json:"known,omitempty"`
	Knocking bool               `json:"knocking,omitempty"`
}

func (s *Server) openRoom(ctx context.Context, hello Hello) (Source, error) {
	src := &seatSource{server: s, hello: hello, role: asVisitor, seenAt: time.Now(), hands: page.Hands{Catalog: s.cfg.Node.Catalog.Catalog}}
	r := s.room()
	switch {
	case hello.Owner:
		src.role = asOwner
	case hello.Guest != "" && len(hello.Guest) < minGuestKey:
		return nil, page.ErrGarbled
	case hello.Guest != "" && r == nil:
		return nil, page.Refusal("no_room", "this peer is in no room")
	case hello.Guest != "" && hello.Room != "" && hello.Room != page.RoomID(r.ID()) && !r.HasGuest(hello.Guest):
		return nil, page.Refusal("room_closed", "your room has closed; this is another")
	case hello.Guest != "":
		return src, src.sit(ctx, r)
	}
	return src, nil
}

func (src *seatSource) sit(ctx context.Context, r *live.Room) error {
	if err := admit(r, src.hello); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, seatingTime)
	defer cancel()
	own, err := r.Guest(ctx, src.hello.visitor())
	if err != nil {
		return err
	}
	if !own.Present() {
		src.knock = own
		return nil
	}
	src.role = asGuest
	src.attach(r, own)
	s := src.server
	s.mu.Lock()
	if old := s.guests[src.guestKey()]; old != nil {
		old.replaced.Store(true)
	}
	s.guests[src.guestKey()] = src
	s.mu.Unlock()
	src.hands.TakeOver(own)
	return nil
}

func (src *seatSource) guestKey() string { return seat.GuestID(src.hello.Guest) }

func (src *seatSource) attach(r *live.Room, seat *live.Seat) {
	if src.events != nil {
		src.events.Close()
	}
	if src.bystander != nil {
		src.bystander.Release(false)
	}
	src.ending, src.bystander = nil, nil
	if r == nil && src.room != nil {
		src.ending = src.room.Err()
	}
	if src.room, src.seat, src.events = r, seat, nil; r == nil || !src.runsClients() {
		return
	}
	if src.role == asOwner {
		r.PageOpened()
	}
	kinds := live.KindGame | live.KindError | page.MailKinds
	if src.role == asVisitor { // The rest are for this peer's own player.
		kinds = page.ResultKind
	}
	events := seat.Subscribe(kinds)
	src.events = events
	go func() {
		for {
			event, err := events.Next(context.Background())
			if err != nil {
				return
			}
			src.mu.Lock()
			src.mail.Add(event)
			src.mu.Unlock()
			if text := event.Refusal(); text != "" {
				src.notice.Store(&text)
			}
		}
	}()
}

// current returns nil outside a room. Only a guest is bound to one room.
func (src *seatSource) current() (*live.Room, *live.Seat) {
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.role != asGuest {
		switch r := src.server.room(); {
		case r == src.room:
		case r == nil || admit(r, src.hello) != nil:
			src.attach(nil, nil)
		default:
			src.attach(r, r.Seat)
		}
	}
	return src.room, src.seat
}

func (src *seatSource) Frame(shown int64) (frame Frame, ok bool) {
	r, own := src.current()
	if r == nil {
		return frame, false
	}
	own.Draw(func(scene seat.Scene) {
		if src.role == asVisitor {
			scene.Seat = games.Watcher
		}
		frame.Run, frame.Tick = scene.Match, int64(scene.Tick)
		ownClient := src.hasClient(scene.Digest)
		if ownClient { // It is shown every step.
			frame.Tick = frame.Tick*rollback.MaxSteps + scene.Step%rollback.MaxSteps
		}
		ok = frame.Tick != shown
		if ok && ownClient {
			frame.Encoded = page.EncodeScene(scene)
		} else if ok {
			frame.View = scene.View()
		}
	})
	return frame, ok
}

// runsClients is false for a visitor, who runs no player's code before choosing to join or to be the screen.
func (src *seatSource) runsClients() bool { return src.role != asVisitor || src.hello.Screen }

func (src *seatSource) hasClient(digest string) bool {
	return src.runsClients() && src.clients.Has(src.hands.Catalog, digest)
}

func (src *seatSource) State() (any, error) {
	state := roomState{Room: page.Room{Role: string(src.role), Serving: []string{}, Games: []page.Game{}}}
	if text := src.notice.Swap(nil); text != nil {
		state.Notice = *text
	}
	if src.role != asVisitor {
		state.Games = page.Games(src.hands.Catalog)
	}
	r, own := src.current()
	if r == nil {
		if src.role == asOwner {
			state.Lobby = src.lobby()
		} else if closed := src.server.room(); closed != nil {
			return nil, admit(closed, src.hello)
		}
		return state, nil
	}
	state.GuestLink = src.server.GuestLink() // Before the checks, so that one who is removed never gets the next.
	statusOf := own.Status
	if src.role == asVisitor {
		statusOf = r.Onlooker
	}
	status := statusOf()
	state.RoomID = page.RoomID(r.ID())
	if status.You != 0 {
		src.seenAt = time.Now()
	}
	switch ended := len(status.Peers) == 0; {
	case src.role == asVisitor:
		if err := src.vetVisitor(r); err != nil {
			return nil, err
		}
		state.Known, state.Knocking = new(r.Recall(src.hello.Device)), src.knock != nil
	case src.role == asOwner:
	case ended:
		return nil, page.Refusal("no_room", "this peer has left the room")
	case status.You == 0 && r.Recall(src.hello.Guest).Removed:
		return nil, seat.ErrRemoved
	case src.replaced.Load() || time.Since(src.seenAt) > page.LostAfter:
		return nil, page.ErrLost
	}
	if digest := own.Summary().Digest; src.hasClient(digest) {
		state.Client = digest
	}
	src.mu.Lock()
	state.Mail = src.mail.Take(state.Client != "")
	src.mu.Unlock()
	state.Serving = page.Serving(&status)
	if len(status.Peers) > 0 {
		state.Status = &status
	}
	return state, nil
}

// vetVisitor ends the stream of one whose link has changed, or whose knock has been answered.
func (src *seatSource) vetVisitor(r *live.Room) error {
	if err := admit(r, src.hello); err != nil || src.knock == nil {
		return err
	}
	waits, err := src.knock.Knocking()
	if err == nil && !waits {
		return page.Refusal("again", "the owner has answered; connect again")
	}
	return err
}

func (src *seatSource) Do(ctx context.Context, command string, raw json.RawMessage) (any, error) {
	var args page.Arguments
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, page.ErrGarbled
	}
	r, seat := src.current()
	switch {
	case (command == "files" || command == "chunk") && src.runsClients() && r != nil:
		if src.role == asVisitor && args.Digest != seat.Summary().Digest {
			return nil, page.Refusal("game", "the room has changed its game")
		}
		return page.ReadClient(src.hands.Catalog, command, args)
	case command == page.ExchangeCommand && src.runsClients() && r != nil:
		return src.exchange(r, seat, args)
	case src.role == asVisitor:
		return nil, page.Refusal("visitor", "join the room first")
	case command == "describe":
		return page.Rules(src.hands.Catalog, args.Game)
	case r == nil:
		return nil, src.doInLobby(ctx, command, args)
	case command == "leave" && src.role == asGuest:
		seat.Release(true)
		return nil, nil
	case src.role != asOwner:
	case command == "leave":
		r.Leave()
		return nil, nil
	case command == "invite":
		_, reach := r.Node().Reach()
		return map[string]string{"invite": r.Invite(), "addr": r.Node().Addr(), "reach": reach}, nil
	case command == "guests":
		return nil, src.server.OpenToGuests()
	}
	return nil, src.hands.Do(seat, command, args)
}

func (src *seatSource) Close() {
	if _, own := src.current(); own != nil && src.role != asVisitor && !src.replaced.Load() {
		src.hands.LetGo(own)
	}
	if src.knock != nil {
		src.knock.Release(false)
	}
	if src.role == asGuest {
		src.seat.Release(false)
		s := src.server
		s.mu.Lock()
		if s.guests[src.guestKey()] == src {
			delete(s.guests, src.guestKey())
		}
		s.mu.Unlock()
	}
	src.attach(nil, nil)
}
