package member

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

func (p *joiner) onWelcome(from string, m *wire.Welcome) {
	a := p.attempt
	if !p.asked(from) && (p.state == nil || !p.forks.trusts(from)) {
		return
	}
	if a == nil || a.welcome != nil || m.Nonce != a.nonce || p.host.lacksPass() {
		return
	}
	kept := *m
	p.noteUshers(from)
	a.welcome, a.welcomeAt, a.heardAt = &kept, p.local, p.now.Ran
	if m.Parcel == "" {
		p.takeWelcome()
	} else {
		a.snapshot = p.fetcher.download(m.Parcel, wire.MaxSnapshot, append([]wire.Contact{{Key: from}}, m.Holders...))
	}
}

// takeWelcome loads the state that has come.
func (p *joiner) takeWelcome() {
	a, m := p.attempt, p.attempt.welcome
	state, err := room.Load(m.State, p.cfg.Catalog)
	if err != nil && state != nil {
		p.fetcher.lackGame(state, err)
		return
	}
	a.welcome, m.RoomTime = nil, m.RoomTime+p.local-a.welcomeAt
	if err != nil {
		p.fail("snapshot", fmt.Sprintf("the room's state cannot be read (%v); check that every peer runs the same build", err))
		return
	}
	me := state.MemberByKey(p.cfg.Key)
	if me == nil || me.Nonce != a.nonce || state.Tick != m.Tick || a.exact && state.Branch != a.branch {
		return
	}
	if a.reload {
		p.reload(state, m, me.ID)
		return
	}
	old, oldSelf, oldNode := p.state, p.self, p.node
	if old != nil && a.nonce == p.cfg.Nonce && me.ID == oldSelf && m.NextInput[me.ID] < oldNode.Member(oldSelf).NextInput {
		// That branch may hold earlier inputs under the numbers that this member would use again.
		a.nonce = p.rand.Uint64()
		return
	}
	if a.nonce != p.cfg.Nonce {
		p.cfg.Nonce, p.visited = a.nonce, nil
	}
	if old != nil && old.Branch != state.Branch {
		if shared := old.SharedUntil(state); shared < old.Tick {
			p.emit(Event{Kind: Reset, Tick: shared})
		}
	}
	p.Output() // Its member numbers mean nothing on another branch.
	p.enter(state, me.ID, m.Checkpoint, max(m.RoomTime, m.Tick.Due()))
	if old != nil {
		sameMember := me.ID == oldSelf && old.Member(oldSelf) != nil && old.Member(oldSelf).Nonce == a.nonce
		p.carryOver(old, oldNode.Status().Pending, sameMember, m.NextInput[me.ID])
	}
}

func (p *joiner) reload(state *room.State, m *wire.Welcome, self wire.Member) {
	if m.Tick < p.node.Status().Applied || self != p.self || p.Leading() {
		return
	}
	if p.agreement.desynced {
		p.emit(Event{Kind: Healed, Tick: m.Tick, State: m.State})
	}
	p.noticeSkipped(p.state, state, p.node.Status().Pending, m.NextInput[self])
	p.state, p.agreement.desynced = state, false
	p.roomTimeIsPast(m.RoomTime)
	p.node.Restore(m.Checkpoint, state.Places(), p.now)
	p.loaded()
	p.applyConfirmed()
}

// carryOver resubmits unconfirmed inputs if the new branch knows this member,
// and so which of them it already has. Otherwise they are reported as dropped.
func (p *joiner) carryOver(old *room.State, pending []wire.Input, sameMember bool, next uint32) {
	if sameMember {
		p.noticeSkipped(old, p.state, pending, next)
		for _, in := range pending {
			if in.Seq >= next {
				p.submit(in.Data)
			}
		}
	} else {
		p.noticeDropped(pending, "%d unconfirmed inputs were dropped on rejoining the room")
	}
	if p.leaveBy != 0 {
		p.submit(room.LeaveInput())
	}
}

// noticeSkipped tells of inputs that a snapshot has passed over, if the room refused any of them.
func (p *joiner) noticeSkipped(old, loaded *room.State, pending []wire.Input, next uint32) {
	before, now := old.Member(p.self), loaded.Member(p.self)
	if before == nil || old.Branch != loaded.Branch && now.Refusals > 0 || now.Refusals != before.Refusals {
		skipped := slices.DeleteFunc(slices.Clone(pending), func(in wire.Input) bool { return in.Seq >= next })
		p.noticeDropped(skipped, "some of %d inputs were refused while this peer was out of touch")
	}
}

func (p *joiner) noticeDropped(inputs []wire.Input, format string) {
	var dropped [][]byte
	for _, in := range inputs {
		if session, _ := room.Split(in.Data); session != 0 {
			dropped = append(dropped, in.Data)
		}
	}
	if len(dropped) > 0 {
		p.emit(Event{Kind: Problem, Code: "dropped", Dropped: dropped, Message: fmt.Sprintf(format, len(dropped))})
	}
}
