package member

import (
	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
)

// Output is the work that a member leaves for its driver.
type Output struct {
	// Packets all have their Key set.
	wire.Outbox
	Arrivals []failover.Arrival
	// Foreseen says that another player's input has come ahead of its frame, so screens have news.
	Foreseen bool
	Events   []Event
	// Contacts are new or changed addresses.
	Contacts []wire.Contact
	// TimeFrom is a key to ask for the room time; answer with AddTimeSample.
	TimeFrom string
	// Needs is a module that is not ready. Ready it if it is stored here; if not, call Fetch.
	Needs room.GameRef
	// Fetched is a module that has come, with its unchecked bytes. Add it to the catalog.
	Fetched Module

	budgeted int // how many of Packets the budget has passed
}

// A Module is a game's bytes.
type Module struct {
	Game  room.GameRef
	Bytes []byte
}

// Output returns the work so far. Call Done once it is carried out.
func (p *Member) Output() *Output {
	p.takeWork()
	p.spendBudget()
	return &p.out
}

// takeWork moves what the log has to say to the output.
func (p *Member) takeWork() {
	if p.node == nil {
		return
	}
	work := p.node.Work()
	for _, m := range work.Messages {
		p.out.Packets = append(p.out.Packets, wire.Packet{To: m.To, Class: uplink.Class(m.Urgency), Data: m.Data})
	}
	p.out.Arrivals, p.out.Foreseen = append(p.out.Arrivals, work.Arrivals...), p.out.Foreseen || work.Foreseen
	work.Messages, work.Arrivals = work.Messages[:0], work.Arrivals[:0]
}

// spendBudget is the one way out: it drops the new packets that the uplink has no room for.
func (p *Member) spendBudget() {
	if p.out.budgeted == len(p.out.Packets) {
		return
	}
	kept, budget := p.out.Packets[:p.out.budgeted], p.machine.Uplink()
	defer p.machine.Release()
	for _, packet := range p.out.Packets[p.out.budgeted:] {
		if packet.Key == "" {
			m := p.state.Member(packet.To)
			if m == nil || m.Leaving == room.Replaced || p.state.Shuns(m) {
				continue // Its key now belongs to another member, or it must not hear the next invitation.
			}
			packet.Key = m.Key
		}
		if budget.Take(p.local, packet.Class, len(packet.Data)) {
			kept = append(kept, packet)
		}
	}
	p.out.Packets, p.out.budgeted = kept, len(kept)
}

// Done empties the output.
func (p *Member) Done() {
	if p.node != nil {
		p.node.Done()
	}
	o := &p.out
	o.Reset()
	o.Arrivals, o.Events, o.Contacts = o.Arrivals[:0], o.Events[:0], o.Contacts[:0]
	o.Foreseen, o.TimeFrom, o.budgeted = false, "", 0
	if o.Needs.Name != "" || o.Needs.Digest != "" || o.Fetched.Bytes != nil {
		o.Needs, o.Fetched = room.GameRef{}, Module{}
	}
}
