package regions

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Host is the driver of a foyer.
type Host interface {
	Driver
	seat.Driver
	// Local returns the machine's clock.
	Local() time.Duration
}

// A Foyer makes a world look like one ordinary room. That room has this peer as its only member, and its
// own player, its guests and its bots in the seats; its door, its invite and its listing are the world's.
// Its game is a window on the region that each of them is in. So no screen or binding needs to know of regions.
//
// A driver makes one for any room, since it cannot tell a world until it is in. Elsewhere it does nothing.
type Foyer struct {
	// Founds says that this peer opens the world, from Saved unless that is nil. Saved is then kept up to date.
	Founds bool
	Saved  *Save

	host    Host
	own     member.Config
	room    *member.Member
	carrier *seat.Carrier
	peer    *Peer // nil until the room proves to be a foyer
	players map[room.SessionID]*Player
	// carriers give the status and the events of the world's rooms.
	carriers map[*member.Member]*seat.Carrier
	// shown is the member whose events the seats are told, by feed.
	shown   *member.Member
	feed    *seat.Feed
	roles   *seat.Roles
	crossed *seat.Crossed
	chat    []seat.Chat
	// confirming: the room is telling its seats of a tick, so what they observe must be confirmed too.
	confirming bool
	leaving    bool
}

// NewFoyer returns a foyer, and the configuration with which its room must be made.
func NewFoyer(cfg member.Config, host Host) (*Foyer, member.Config) {
	f := &Foyer{host: host, own: cfg}
	cfg.Catalog, cfg.Divert = f.find, f.divert
	return f, cfg
}

// Attach gives the foyer its room.
func (f *Foyer) Attach(m *member.Member, c *seat.Carrier) { f.room, f.carrier = m, c }

// Peer returns the machine's place in the world, or nil if the room is not in one.
func (f *Foyer) Peer() *Peer { return f.peer }

func (f *Foyer) find(ref room.GameRef) (*games.Type, error) {
	t, err := f.own.Catalog(ref)
	if err != nil || ref.Regions == "" {
		return t, err
	}
	seen := *t
	seen.New, seen.Spaces = func(games.Setup) (games.Game, error) { return &window{Foyer: f}, nil }, nil
	return &seen, nil
}

func (f *Foyer) start(local time.Duration, state *room.State) (err error) {
	cfg := Config{Member: f.own, Settings: state.Settings, Plan: state.Plan, Driver: (*witness)(f)}
	f.players, f.carriers = map[room.SessionID]*Player{}, map[*member.Member]*seat.Carrier{}
	if cfg.Game, err = f.own.Catalog(state.Game); err != nil {
		return err
	}
	var peer *Peer
	if f.Founds {
		peer, err = Found(cfg, local, f.Saved)
	} else {
		peer, err = Enter(cfg, local, f.room.Ushers())
	}
	if err == nil {
		f.peer, f.carrier.World = peer, (*outlook)(f)
	}
	return err
}

// Receive reports whether a packet is for the world, and not for the foyer's own room.
func (f *Foyer) Receive(local time.Duration, from string, packet []byte) bool {
	if f.peer == nil {
		return false
	}
	header, _, err := wire.Split(packet)
	if err != nil || header.Branch == 0 && header.Kind != wire.KindWorld {
		return false
	}
	f.peer.Receive(local, from, packet)
	return true
}

// Advance follows the room's own, and returns how long the driver may wait. An error ends the room.
func (f *Foyer) Advance(local time.Duration) (time.Duration, error) {
	state := f.room.State()
	if f.confirming = false; state == nil || state.Game.Regions == "" {
		return time.Hour, nil
	}
	if f.peer == nil {
		if err := f.start(local, state); err != nil {
			return 0, err
		}
	}
	f.seatPlayers(state)
	f.peer.SetAddrs(state.Members[0].Addrs)
	wait := f.peer.Advance(local)
	f.show()
	for _, line := range f.peer.Heard() {
		said := seat.Chat{Tick: uint32(state.Tick), Name: plain.Text(line.Name), Text: plain.Text(line.Text)}
		f.chat = keep(f.chat, said, 2*keptLines)
		f.carrier.Relay(seat.KindChat, said)
	}
	if s := f.peer.Saved(); s != nil && (f.Saved == nil || s.Cut > f.Saved.Cut) {
		f.Saved = new(*s)
	}
	return wait, f.peer.Err()
}

// Leave starts to leave the world. The room may be left once Left holds.
func (f *Foyer) Leave(local time.Duration) {
	if f.leaving = true; f.peer != nil {
		f.peer.Leave(local)
	}
}

// Left reports whether Leave has been called, and is over.
func (f *Foyer) Left() bool { return f.leaving && (f.peer == nil || f.peer.Done()) }

// seatPlayers has a traveller in the world for each seat whose player is here.
func (f *Foyer) seatPlayers(state *room.State) {
	for id, player := range f.players {
		if x := state.Session(id); x == nil || x.Seat < 0 || x.Away {
			player.Quit()
			delete(f.players, id)
		}
	}
	for _, x := range state.Sessions {
		if x.Seat >= 0 && !x.Away && f.players[x.ID] == nil && !f.leaving {
			id := x.Identity()
			if x.Kind != room.Player {
				id = GuestMark + id
			}
			f.players[x.ID] = f.peer.Play(id, x.Name)
		}
	}
}

// player returns the traveller of a session, which may be nil. Those who have none share a watcher.
func (f *Foyer) player(x *room.Session) *Player {
	if x != nil && f.players[x.ID] != nil {
		return f.players[x.ID]
	}
	return f.peer.Play("", "")
}

func (f *Foyer) playerIn(place int) *Player {
	sessions := f.room.State().Sessions
	if i := slices.IndexFunc(sessions, func(x *room.Session) bool { return x.Seat == place }); i >= 0 && place >= 0 {
		return f.player(sessions[i])
	}
	return f.player(nil)
}

// foremost returns the player whose region the peer's events are about: its own, or else the first that it carries.
func (f *Foyer) foremost() *Player {
	for _, x := range f.room.State().Sessions {
		if f.players[x.ID] != nil {
			return f.players[x.ID]
		}
	}
	return f.player(nil)
}

// Lend calls read with the game of the region that one of the room's seats is in, and the seat that it has there.
func (f *Foyer) Lend(place int, predicted bool, read func(game games.Game, seat int)) bool {
	return f.playerIn(place).look(f.host.Local(), predicted, read)
}

func (f *Foyer) divert(x *room.Session, packet games.Packet) (bool, error) {
	switch op := packet.Op; {
	case f.peer == nil || op == room.OpSit || op == room.OpStand || op == room.OpReady:
		return false, nil
	case op == room.OpRemove || op == room.OpReadmit || op == room.OpLetIn || op == room.OpTurnAway:
		return false, nil // Each peer has the say over its own guests.
	case op == room.OpChat:
		r := games.Reader{Data: packet.Data}
		return true, f.peer.Say(x.Name, r.Text(room.MaxChatBytes))
	case op < games.FirstOpcode:
		return true, &room.Error{Code: "refused", Message: "a world of regions cannot be paused, ended or changed"}
	case f.players[x.ID] == nil:
		return false, nil // The room says why not.
	}
	return true, f.players[x.ID].Send(f.host.Local(), packet)
}

// show has the seats told of the region that the foremost player is in.
func (f *Foyer) show() {
	player := f.foremost()
	m := player.Member()
	if m == f.shown || m != nil && !f.carriers[m].Entered() {
		return
	}
	if f.feed != nil {
		f.feed.Close()
	}
	if f.shown, f.feed = m, nil; m == nil {
		return
	}
	f.crossed = &seat.Crossed{Region: f.place(player.region), Millis: player.Crossing.Milliseconds()}
	f.carrier.Relay(seat.KindRoles, *f.crossed)
	f.feed = f.carriers[m].Own().Follow(seat.RegionKinds, f.relay)
}

func (f *Foyer) place(region int) (r seat.Region) {
	r.Column, r.Row = f.peer.shape.Place(region)
	return r
}

// relay leaves out what is of a region's room, and not of its game.
func (f *Foyer) relay(e seat.Event) {
	switch e := e.(type) {
	case seat.Roles:
		e.Fork, f.roles = false, &e
		f.carrier.Relay(seat.KindRoles, e)
	case seat.Confirmed:
		f.carrier.Relay(seat.KindConfirmed, seat.Confirmed{Tick: e.Tick, Hash: e.Hash})
	case seat.Frame:
		f.carrier.Relay(seat.KindFrame, e)
	case seat.CutOff:
		f.carrier.Relay(seat.KindCutOff, seat.CutOff{})
	case seat.Reconnected:
		f.carrier.Relay(seat.KindReconnected, e)
	}
}

// witness is a foyer as its peer sees it.
type witness Foyer

func (w *witness) Send(packets []wire.Packet)     { w.host.Send(packets) }
func (w *witness) Learn(c wire.Contact)           { w.host.Learn(c) }
func (w *witness) Joined(_ int, m *member.Member) { w.carriers[m] = seat.Carry(m, w.host) }
func (w *witness) Left(_ int, m *member.Member)   { delete(w.carriers, m) }

func (w *witness) Advanced(local time.Duration, _ int, m *member.Member) {
	w.carriers[m].Advance(local)
}
