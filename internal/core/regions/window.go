package regions

import (
	"cmp"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
)

// A window is the game of a foyer. It has no state, and no other peer ever plays it.
type window struct {
	*Foyer
	predicting bool
}

func (*window) Save(*games.Writer)       {}
func (*window) Load(*games.Reader) error { return nil }
func (*window) Hash() uint64             { return 0 }
func (w *window) Mark()                  { w.predicting = true }
func (w *window) Rewind()                { w.predicting = false }

// Step hands on what the regions have sent the players.
func (w *window) Step(_ []games.Input, out *games.Output) {
	if w.predicting || w.peer == nil {
		return
	}
	w.confirming = true
	tell := func(place int, player *Player) {
		for _, m := range player.Messages() {
			out.Send(place, m)
		}
	}
	tell(games.Watcher, w.player(nil))
	for _, x := range w.room.State().Sessions {
		if player := w.players[x.ID]; player != nil && x.Seat >= 0 {
			tell(x.Seat, player)
		}
	}
}

func (w *window) View(place int) games.View {
	if w.peer == nil {
		return games.View{}
	}
	return w.playerIn(place).View(w.host.Local(), true)
}

func (w *window) Observe(place int) []games.Packet {
	if w.peer == nil || place >= 0 && w.playerIn(place).id == "" {
		return nil
	}
	return w.playerIn(place).Observe(w.host.Local(), !w.confirming)
}

// outlook is a foyer as its seats see it.
type outlook Foyer

func (o *outlook) Others() []wire.Contact                { return o.peer.Peers() }
func (o *outlook) Opening() (*seat.Roles, *seat.Crossed) { return o.roles, o.crossed }

func (o *outlook) Horizon() uint32 {
	if o.shown == nil {
		return 0
	}
	return uint32(o.shown.Horizon())
}

func (o *outlook) Amend(status *seat.Status, me *room.Session) {
	f := (*Foyer)(o)
	player := f.player(me)
	if me == nil && f.shown != nil {
		player = f.foremost()
	}
	status.World = &seat.WorldStatus{Columns: f.peer.shape.Columns, Rows: f.peer.shape.Rows, Frozen: player.Frozen(), Leaders: []seat.Leader{}}
	status.Chat, status.Unrated = append([]seat.Chat{}, f.chat...), ""
	status.May.End, status.May.Choose, status.May.Pause = false, false, false
	for _, l := range player.Leaders() {
		status.World.Leaders = append(status.World.Leaders, seat.Leader{Name: plain.Text(l.Name), Points: l.Points})
	}
	if status.Fragile = cmp.Or(f.peer.Unsaved(), status.Fragile); status.World.Frozen {
		status.Fragile = player.Trouble()
	}
	home := player.home()
	if home == nil || !f.carriers[home.member].Entered() {
		return
	}
	there := f.carriers[home.member].Visitor().Status()
	status.Region = new(f.place(home.region))
	status.Peers, status.Failover, status.Epoch, status.Tick, status.Takeover = there.Peers, there.Failover, there.Epoch, there.Tick, there.Takeover
	if few := len(home.member.State().Voters) < regionStewards && len(f.peer.directoryAddress().Contacts) < regionStewards; few && status.Fragile == "" && len(there.Peers) > 0 {
		status.Fragile = plain.Text("This world would not outlive " + there.Peers[0].Name + ": it needs three peers")
	}
	f.addNeighbours(status, home.ledger())
}

// addNeighbours lists the region's other players after this peer's own, and gives all the seats that they have there.
func (f *Foyer) addNeighbours(status *seat.Status, r *region) {
	const firstID = 1 << 20 // It is above the foyer's own.
	for place := range r.Seats {
		p := &r.Seats[place]
		own := slices.IndexFunc(status.Players, func(x seat.Participant) bool {
			player := f.players[room.SessionID(x.ID)]
			return player != nil && player.id == p.ID
		})
		if own >= 0 {
			status.Players[own].Seat = place
		} else if p.plays() {
			status.Players = append(status.Players, seat.Participant{
				ID: uint32(firstID + place), Name: plain.Text(p.Name), Identity: plain.Text(p.ID), Seat: place, Ready: true, Away: p.Away, Guest: p.ID != p.Carrier,
			})
		}
	}
}
