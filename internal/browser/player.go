package browser

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/ui/page"
)

const (
	// maxQueued is how many commands may wait for the seat to move here.
	maxQueued  = 256
	claimEvery = 200 * time.Millisecond
)

// A player is the page's guest, once the peer is in the room. It is a page.Seat.
type player struct {
	core  *Core
	seat  *seat.Seat // nil until it is claimed
	hands page.Hands
	world page.World
	// bystander reads the objects for a client that only looks on.
	bystander *seat.Seat
	// arrived: the seat has moved here. It was last here at presentAt.
	arrived              bool
	claimedAt, presentAt time.Duration
	queued               []page.Request

	notice   string
	shown    uint32
	stale    bool // the view may have changed within its tick
	lastView []byte
	clients  page.Clients
	mail     page.Mail
	step     int64 // the last that a game's own client was shown
	stateAt  time.Duration
	// frameAt is when the last frame came, and longestWait is since the last state.
	frameAt, longestWait time.Duration
}

// peerState is page.Room, with what only a peer can tell.
type peerState struct {
	page.Room
	Peer bool `json:"peer"`
	// Hash is of the confirmed tick.
	Hash        string        `json:"hash"`
	LongestWait time.Duration `json:"longest_wait_ns"`
}

func (p *player) local() time.Duration { return p.core.mesh.local }

func (p *player) Send(packet games.Packet) error { return p.seat.Send(p.local(), packet) }
func (p *player) Summary() seat.Summary          { return p.core.carrier.Summary(p.local()) }

func (p *player) Ops() []games.Op { return p.seat.Ops() }

func (p *player) Choose(choice setup.Choice) error {
	plan, err := p.core.catalog.Plan(choice, p.core.mesh.rand.Uint64())
	if err != nil {
		return err
	}
	return p.Send(seat.ChoosePacket(plan))
}

func (p *player) View() (view games.View, tick uint32, ok bool) {
	scene, ok := p.seat.Predicted(p.local())
	if ok {
		view = scene.View()
	}
	return view, scene.Tick, ok
}

func (p *player) queue(request page.Request) {
	if len(p.queued) < maxQueued {
		p.queued = append(p.queued, request)
	}
}

func (p *player) tell(m page.Message) { p.core.cfg.Page.order(0, order{Message: m}) }

// act keeps the seat here, and carries out the page's commands.
func (p *player) act() {
	c := p.core
	if p.seat == nil || !p.seat.Present() {
		p.claim()
		return
	}
	if p.presentAt = c.mesh.ran; !p.arrived {
		p.arrived = true
		p.seat.Follow(seat.KindGame|seat.KindError|seat.KindFrame|page.MailKinds, p.onEvent)
		p.hands.TakeOver(p)
	}
	for _, request := range p.queued {
		answer, err := p.do(request)
		if p.stale = true; request.ID != 0 || err != nil {
			p.tell(page.Message{Re: request.ID, Answer: answer, Error: page.Describe(err)})
		}
	}
	p.queued = p.queued[:0]
}

// claim moves the seat here at first, and takes it back if the room has given up on this page.
func (p *player) claim() {
	c := p.core
	visitor := seat.Visitor{Key: c.guest.Guest, Name: c.guest.Name}
	x := c.peer.State().SessionOf(room.Guest, seat.GuestID(visitor.Key))
	if p.arrived && x != nil && !x.Away {
		if c.mesh.ran-p.presentAt > page.LostAfter {
			c.leave(page.ErrLost)
		}
		return
	}
	p.presentAt = c.mesh.ran
	if p.seat != nil && (c.mesh.ran-p.claimedAt < claimEvery || c.peer.Unconfirmed() > 0) && !c.peer.State().Bars(c.mesh.key) {
		return
	}
	claimed, err := c.carrier.Guest(p.local(), visitor)
	if err != nil {
		c.leave(err)
		return
	}
	if p.seat == nil {
		c.cfg.Page.order(0, order{Claiming: true})
	}
	p.seat, p.claimedAt = claimed, c.mesh.ran
}

func (p *player) do(request page.Request) (answer any, err error) {
	var args page.Arguments
	if len(request.Args) > 0 && json.Unmarshal(request.Args, &args) != nil {
		return nil, page.ErrGarbled
	}
	switch request.Do {
	case "describe":
		return page.Rules(p.core.catalog, args.Game)
	case "files", "chunk":
		return page.ReadClient(p.core.catalog, request.Do, args)
	case page.ExchangeCommand:
		return p.exchange(args)
	case "leave":
		p.seat.Release(p.local(), true)
		p.core.leave(page.Refusal("left", "you have left the room"))
		return nil, nil
	}
	return nil, p.hands.Do(p, request.Do, args)
}

func (p *player) exchange(args page.Arguments) (any, error) {
	reader := p.seat
	if args.Onlooker {
		if p.bystander == nil {
			p.bystander = p.core.carrier.Bystander()
		}
		reader = p.bystander
	}
	return p.world.Exchange(func(use func(*objects.Engine) error) error { return use(reader.World(p.local())) }, args)
}

func (p *player) onEvent(e seat.Event) {
	if e.Kind != seat.KindFrame {
		p.mail.Add(e)
		p.notice = cmp.Or(e.Refusal(), p.notice)
		return
	}
	if p.frameAt != 0 {
		p.longestWait = max(p.longestWait, p.local()-p.frameAt)
	}
	p.frameAt = p.local()
}

// show sends the view when it changes, and the rest a few times a second. It
// returns how soon there may be more.
func (p *player) show() (wait time.Duration) {
	wait = wire.TickPeriod
	if !p.arrived {
		return wait
	}
	var m page.Message
	switch {
	case p.core.hidden:
	case p.hasClient():
		m.View, wait = p.newScene()
	default:
		m.View = p.newView()
	}
	if p.local()-p.stateAt >= page.StateEvery {
		p.stateAt, m.State = p.local(), p.state()
	}
	if m.View != nil || m.State != nil {
		p.tell(m)
	}
	return wait
}

func (p *player) hasClient() bool {
	return p.clients.Has(p.core.catalog, p.core.peer.State().Game.Digest)
}

// newScene is newView for a game's own client, which is shown every step.
func (p *player) newScene() (data []byte, wait time.Duration) {
	scene, ok := p.seat.Predicted(p.local())
	if !ok {
		return nil, wire.TickPeriod
	}
	if p.stale || scene.Tick != p.shown || scene.Step != p.step {
		p.stale, p.shown, p.step, p.lastView = false, scene.Tick, scene.Step, nil
		data = page.EncodeScene(scene)
	}
	if scene.Fraction >= 1 { // The game stands still.
		return data, wire.TickPeriod
	}
	return data, time.Duration((1 - scene.Fraction) * float64(rollback.RateOf(scene.Type).Period()))
}

func (p *player) newView() []byte {
	if horizon := uint32(p.core.peer.Horizon()); horizon != p.shown || p.stale {
		p.shown, p.stale = horizon, false
	} else {
		return nil
	}
	scene, ok := p.seat.Predicted(p.local())
	if !ok {
		return nil
	}
	view := scene.View()
	data := page.EncodeView(&view, scene.Match)
	if bytes.Equal(data, p.lastView) {
		return nil
	}
	p.lastView = data
	return data
}

func (p *player) state() peerState {
	c, status := p.core, p.seat.Status()
	status.Fetching = setup.Progress(c.peer.Progress())
	state := peerState{
		Room: page.Room{Role: "guest", Status: &status, RoomID: c.guest.Room, Notice: p.notice, Games: page.Games(c.catalog), Serving: page.Serving(&status)},
		Peer: true, Hash: fmt.Sprintf("%016x", c.peer.State().Hash()), LongestWait: p.longestWait,
	}
	if slices.Contains(state.Serving, c.guest.Origin) {
		state.GuestLink = page.GuestLink(c.guest.Origin, c.carrier.GuestDoors())
	}
	if p.hasClient() {
		state.Client = c.peer.State().Game.Digest
	}
	state.Mail = p.mail.Take(state.Client != "")
	p.notice, p.longestWait = "", 0
	return state
}
