package member

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/transfer"
	"github.com/understudy/understudy/internal/core/wire"
)

// snapshotRate counts snapshots in units of snapshotUnit bytes, so that joiners
// cannot take the tick's time.
var snapshotRate = ratelimit.Rate{Every: 2 * time.Millisecond, Burst: 512}

const (
	snapshotUnit = 16 << 10
	// welcomeAgain is how long a Welcome may be on its way.
	welcomeAgain = 8 * tick
)

// server is the state of the snapshots and modules that this member gives out.
type server struct {
	*Member
	shelf     transfer.Shelf
	shelved   map[string]wire.Tick // the tick of each snapshot on the shelf
	snapshots ratelimit.Bucket
}

// holders returns the members that take a snapshot when one is admitted. Theirs
// are the same bytes, so the newcomer can draw on them all, and lose any.
func (p *server) holders() (holders []*room.Member) {
	for _, m := range p.state.Members {
		if m.Present() && p.state.IsVoter(m.ID) && len(holders) < transfer.MaxSources {
			holders = append(holders, m)
		}
	}
	return holders
}

func (p *server) onAdmitted(m *room.Member) {
	switch {
	case p.Leading():
		p.welcome(m)
	case slices.Contains(p.holders(), p.state.Member(p.self)):
		p.host.reviewOf(m.ID).offer = p.snapshot()
	}
}

// snapshot returns a Welcome with the state, or with the name under which a
// large one is now on the shelf. It returns nil if there have been too many.
func (p *server) snapshot() *wire.Welcome {
	if !p.snapshots.Take(p.local, snapshotRate) {
		return nil
	}
	state := p.state.Snapshot()
	p.snapshots += ratelimit.Bucket(time.Duration(len(state)/snapshotUnit) * snapshotRate.Every)
	welcome := &wire.Welcome{Checkpoint: p.node.Checkpoint()}
	if len(state) <= wire.MaxInline {
		welcome.State = state
		return welcome
	}
	welcome.Parcel = snapshotParcel(state)
	if !p.shelf.Put(p.now.Ran, welcome.Parcel, state) {
		return nil
	}
	if p.shelved == nil {
		p.shelved = map[string]wire.Tick{}
	}
	p.shelved[welcome.Parcel] = p.state.Tick
	for _, m := range p.holders() {
		welcome.Holders = append(welcome.Holders, m.Contact)
	}
	return welcome
}

func snapshotParcel(state []byte) string { return strconv.FormatUint(xxhash.Sum64(state), 16) }

func moduleParcel(game room.GameRef) string { return game.Digest[:min(len(game.Digest), 32)] }

func (p *server) welcome(m *room.Member) {
	delete(p.host.admitting, m.Key)
	r := p.host.reviewOf(m.ID)
	if p.since(r.welcomedAt) < welcomeAgain {
		return
	}
	// A parcel that was never asked for is offered again: the first Welcome was lost.
	if r.offer == nil || !p.shelf.Untouched(r.offer.Parcel) || p.node.Member(m.ID).Held > r.offer.Tick {
		r.offer = p.snapshot()
	}
	if r.offer == nil {
		return
	}
	r.offer.Nonce, r.offer.RoomTime = m.Nonce, p.now.Room
	r.welcomedAt = p.now.Ran
	p.out.SendKey(m.Key, r.offer)
}

// onWant serves members only, and of modules only the room's own.
func (p *server) onWant(from string, want *wire.Want) {
	if p.state == nil || p.withdrawing {
		return
	}
	m := p.state.MemberByKey(from)
	if (m == nil || m.Leaving == room.Removed) && !slices.Contains(p.host.ushered, from) {
		return
	}
	p.host.reviewOf(m.ID).loadingAt = p.now.Ran
	if game := p.state.Game; want.Parcel == moduleParcel(game) && !p.shelf.Has(want.Parcel) && p.cfg.ModuleBytes != nil {
		if module := p.cfg.ModuleBytes(game.Digest); module != nil {
			p.shelf.Put(p.now.Ran, want.Parcel, module)
		}
	}
	p.shelf.Ask(p.now.Ran, from, *want)
}

// serveParcels sends a chunk if the uplink has room, and returns how long until it next may.
func (p *server) serveParcels(untilPlay time.Duration) time.Duration {
	if !p.shelf.Waiting() {
		return tick
	}
	p.Output() // Play goes first.
	wait := p.machine.Uplink().WaitForChunk(p.local, untilPlay)
	if p.machine.Release(); wait > 0 {
		return wait
	}
	if to, chunk := p.shelf.Next(p.now.Ran); chunk != nil {
		p.out.SendBulk(to, chunk)
	}
	return 0
}

// tidyShelf drops old parcels, and keeps the frames that follow the snapshots which remain.
func (p *server) tidyShelf() {
	p.shelf.Expire(p.now.Ran)
	maps.DeleteFunc(p.shelved, func(id string, _ wire.Tick) bool { return !p.shelf.Has(id) })
	var oldest wire.Tick
	for _, t := range p.shelved {
		if oldest == 0 || t < oldest {
			oldest = t
		}
	}
	p.node.Keep(oldest)
}
