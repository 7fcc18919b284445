package web

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/ui/controls"
)

const (
	minGuestToken = 16
	// seatingTime outlasts the wait for a fork, which is how a room of two goes on.
	seatingTime = 30 * time.Second
	// lostAfter lets a peer that has rejoined bring its guests back first.
	lostAfter = 3 * time.Second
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
	keys     controls.Holder // Do's
	seenAt   time.Time       // State's: when the guest last had its place

	mu     sync.Mutex
	room   *live.Room
	seat   *live.Seat
	events *live.Subscription
	// ending is why the last room ended here, unless it was left.
	ending error
}

type roomState struct {
	Role   role         `json:"role"`
	Status *live.Status `json:"status,omitempty"`
	Lobby  *lobbyState  `json:"lobby,omitempty"`
	RoomID string       `json:"room_id,omitempty"`
	// Known is what the room remembers of a visitor.
	Known  *seat.Recollection `json:"known,omitempty"`
	Notice string             `json:"notice,omitempty"`
	Games  []gameJSON         `json:"games"`
	// Serving lists the origins at which members take guests.
	Serving   []string `json:"serving"`
	GuestLink string   `json:"guest_link"`
}

var errPaused = refusal("paused", "the match is paused; resume it to play")

func roomID(r *live.Room) string { return strconv.FormatUint(r.ID(), 36) }

// admit keeps those without the guests' link out of a room with a password.
func admit(r *live.Room, hello Hello) error {
	key := r.GuestDoors().Key
	if key == "" || hello.Owner || hello.Local || sameSecret(key, hello.Key) || hello.Guest != "" && r.HasGuest(hello.Guest) {
		return nil
	}
	return refusal("password", "this room has a password; scan the QR code on a player's screen")
}

func (s *Server) openRoom(ctx context.Context, hello Hello) (Source, error) {
	src := &seatSource{server: s, hello: hello, role: asVisitor, seenAt: time.Now()}
	r := s.room()
	switch {
	case hello.Owner:
		src.role = asOwner
	case hello.Guest != "" && len(hello.Guest) < minGuestToken:
		return nil, errGarbled
	case hello.Guest != "" && r == nil:
		return nil, refusal("no_room", "this peer is in no room")
	case hello.Guest != "" && hello.Room != "" && hello.Room != roomID(r) && !r.HasGuest(hello.Guest):
		return nil, refusal("room_closed", "your room has closed; this is another")
	case hello.Guest != "":
		src.role = asGuest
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
	src.attach(r, own)
	s := src.server
	s.mu.Lock()
	if old := s.guests[src.guestKey()]; old != nil {
		old.replaced.Store(true)
	}
	s.guests[src.guestKey()] = src
	s.mu.Unlock()
	// A key may have been down when its last peer died. The page presses again those that still are.
	view, _, _ := own.View()
	for _, key := range view.Keys {
		if key.Release.Op != 0 {
			src.keys.Down(key)
		}
	}
	_ = src.move(src.keys.ReleaseAll())
	return nil
}

func (src *seatSource) guestKey() string { return seat.TokenHash(src.hello.Guest) }

func (src *seatSource) attach(r *live.Room, seat *live.Seat) {
	if src.events != nil {
		src.events.Close()
	}
	src.ending = nil
	if r == nil && src.room != nil {
		src.ending = src.room.Err()
	}
	if src.room, src.seat, src.events = r, seat, nil; r == nil || src.role == asVisitor {
		return
	}
	if src.role == asOwner {
		r.PageOpened()
	}
	events := seat.Subscribe(live.KindGame | live.KindError)
	src.events = events
	go func() {
		for {
			event, err := events.Next(context.Background())
			if err != nil {
				return
			}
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
		if frame.Tick != shown {
			frame.View, ok = scene.View(), true
		}
	})
	return frame, ok
}

func (src *seatSource) State() (any, error) {
	state := roomState{Role: src.role, Serving: []string{}, Games: []gameJSON{}}
	if text := src.notice.Swap(nil); text != nil {
		state.Notice = *text
	}
	if src.role != asVisitor {
		state.Games = src.server.games()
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
	statusOf := own.Status
	if src.role == asVisitor {
		statusOf = r.Onlooker
	}
	status := statusOf()
	state.RoomID = roomID(r)
	if status.You != 0 {
		src.seenAt = time.Now()
	}
	switch ended := len(status.Peers) == 0; {
	case src.role == asVisitor:
		state.Known = new(r.Recall(src.hello.visitor()))
	case src.role == asOwner:
	case ended:
		return nil, refusal("no_room", "this peer has left the room")
	case status.You == 0 && r.Recall(src.hello.visitor()).Removed:
		return nil, seat.ErrRemoved
	case src.replaced.Load() || time.Since(src.seenAt) > lostAfter:
		return nil, refusal("lost", "your seat is open on another page, or has lapsed")
	}
	for _, p := range status.Peers {
		if isOrigin(p.GuestURL) && p.Role != "away" {
			state.Serving = append(state.Serving, p.GuestURL)
		}
	}
	if state.GuestLink = src.server.GuestLink(); len(status.Peers) > 0 {
		state.Status = &status
	}
	return state, nil
}

// arguments are those of all the commands.
type arguments struct {
	Name     string            `json:"name"`
	Down     bool              `json:"down"`
	X        int               `json:"x"`
	Y        int               `json:"y"`
	Text     string            `json:"text"`
	Player   int               `json:"player"`
	Game     string            `json:"game"`
	Options  map[string]string `json:"options"`
	Seats    int               `json:"seats"`
	Bots     int               `json:"bots"`
	Room     string            `json:"room"`
	Target   string            `json:"target"`
	Password string            `json:"password"`
	Internet bool              `json:"internet"`
}

var plainCommands = map[string]games.Opcode{
	"ready": room.OpReady, "pause": room.OpPause, "resume": room.OpResume, "sit": room.OpSit, "stand": room.OpStand, "end": room.OpEnd,
	"start": room.OpStart,
}

func (src *seatSource) Do(ctx context.Context, command string, raw json.RawMessage) (any, error) {
	var args arguments
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, errGarbled
	}
	r, seat := src.current()
	switch {
	case src.role == asVisitor:
		return nil, refusal("visitor", "join the room first")
	case command == "describe":
		return src.server.describeGame(args.Game)
	case r == nil:
		return nil, src.doInLobby(ctx, command, args)
	case plainCommands[command] != 0:
		return nil, seat.Send(games.Packet{Op: plainCommands[command]})
	}
	switch command {
	case "key", "pick":
		// A press would land unseen on resuming. A release must still arrive.
		if isPress := command == "pick" || args.Down; isPress && r.Summary().Paused {
			return nil, errPaused
		}
		return nil, src.move(src.control(seat, command, args))
	case "chat":
		return nil, seat.Chat(args.Text)
	case "remove":
		return nil, seat.Send(games.NewPacket(room.OpRemove, args.Player))
	case "readmit":
		return nil, seat.Send(games.NewPacket(room.OpReadmit, args.Player))
	case "choose":
		choice, err := src.server.choice(args)
		if err != nil {
			return nil, err
		}
		return nil, seat.Choose(choice)
	case "leave":
		if src.role == asGuest {
			seat.Release(true)
		} else {
			r.Leave()
		}
		return nil, nil
	}
	switch {
	case src.role != asOwner:
	case command == "invite":
		_, reach := r.Node().Reach()
		return map[string]string{"invite": r.Invite(), "addr": r.Node().Addr(), "reach": reach}, nil
	case command == "guests":
		return nil, src.server.OpenToGuests()
	}
	return nil, refusal("command", "this page may not do that")
}

// control lets a page send only what the view offers.
func (src *seatSource) control(seat *live.Seat, command string, args arguments) []games.Packet {
	if command == "key" && !args.Down {
		return src.keys.Up(args.Name)
	}
	view, _, _ := seat.View()
	if command == "pick" && view.Pick != 0 {
		return []games.Packet{games.NewPacket(view.Pick, args.X, args.Y)}
	}
	if key, ok := controls.Find(&view, args.Name); ok && command == "key" {
		return src.keys.Down(key)
	}
	return nil
}

func (src *seatSource) move(packets []games.Packet) error {
	r, seat := src.current()
	if r == nil || !r.Summary().Playing {
		return nil
	}
	for _, p := range packets {
		if err := seat.Send(p); err != nil {
			return err
		}
	}
	return nil
}

func (src *seatSource) Close() {
	if !src.replaced.Load() {
		_ = src.move(src.keys.ReleaseAll()) // Nobody is left to tell.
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
