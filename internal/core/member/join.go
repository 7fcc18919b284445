package member

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/transfer"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	askEvery = 3 * tick
	// joinSilence ends an attempt that nobody answers.
	joinSilence = 4 * time.Second
	// joinPatience ends one that is answered, but never let in. It outlasts the
	// default grace, so a joiner gets into the fork of a room that lost its majority.
	joinPatience = 30 * time.Second
	maxContacts  = 16
)

// joiner is the state of this member's own attempts to get a snapshot.
type joiner struct {
	*Member
	attempt *attempt
	// visited lists the branches that this member has been in under its nonce. It
	// has forgotten its votes there, so it can return only as a new member.
	visited []uint32
	ushers  []wire.Contact
}

type attempt struct {
	contacts []wire.Contact // the best first
	nonce    uint64
	// branch is wanted if exact; otherwise any will do.
	branch uint32
	exact  bool
	// reload asks the first contact for a snapshot, as the member we are.
	reload bool
	// pass is one that a member has given, and buysFrom is a member that is shown the password for one.
	pass     []byte
	buysFrom string
	// unchecked is why a member could not say whether the password is right, or "".
	unchecked string

	// welcome waits for its state, which snapshot is fetching, or for its game's module.
	welcome   *wire.Welcome
	welcomeAt time.Duration // local time
	snapshot  *transfer.Download

	turn                        int
	startedAt, askedAt, heardAt time.Duration
}

// Join starts to join a room by way of any of its members. With no pass it
// shows cfg.Password, and with neither it takes the room to be open.
func Join(cfg Config, listener Listener, local time.Duration, roomID uint64, pass []byte, members []wire.Contact) *Member {
	p := newMember(cfg, listener, local)
	p.pass, p.openPass, p.out.Header.Room = pass, room.OpenPass(roomID, cfg.Key), room.Tag(roomID)
	p.joiner.try(attempt{contacts: members, nonce: p.cfg.Nonce})
	return p
}

func (p *joiner) try(a attempt) {
	a.startedAt, a.heardAt, a.askedAt = p.now.Ran, p.now.Ran, never
	p.attempt = &a
	p.out.Contacts = append(p.out.Contacts, a.contacts...)
}

func (p *joiner) reloadFrom(m *room.Member) {
	switch {
	case m.ID == p.self && p.agreement.desynced:
		// Elected meanwhile, so this state is now the one that counts.
		p.suspended, p.agreement.desynced, p.attempt = false, false, nil
	case m.ID == p.self:
		p.fail("game", "this peer became coordinator before it had fetched the game; join again")
	case p.attempt == nil:
		p.try(attempt{contacts: []wire.Contact{m.Contact}, nonce: p.cfg.Nonce, branch: p.state.Branch, exact: true, reload: true})
	case p.attempt.reload:
		p.attempt.contacts[0] = m.Contact
	}
}

// rejoin comes back as a new member, after the room has let this one go.
func (p *joiner) rejoin(via *room.Member) {
	switch a := p.attempt; {
	case via == nil || via.Key == p.cfg.Key:
	case a == nil || a.reload:
		p.try(attempt{contacts: []wire.Contact{via.Contact}, nonce: p.rand.Uint64(), branch: p.state.Branch, exact: true})
	case a.branch == p.state.Branch && !p.asked(via.Key) && len(a.contacts) < maxContacts:
		a.contacts = append(a.contacts, via.Contact)
	}
}

func (p *joiner) onGone(from *room.Member, m *wire.Gone) {
	switch {
	case m.Member != p.self:
	case p.leaveBy != 0:
		p.finish(Event{Kind: Left})
	default:
		p.rejoin(from)
	}
}

func (p *joiner) pursueJoin() {
	a := p.attempt
	if a != nil && a.welcome != nil {
		p.awaitGame()
		return
	}
	if a == nil || p.since(a.askedAt) < askEvery {
		return
	}
	silent, overdue := p.since(a.heardAt) > joinSilence, p.since(a.startedAt) > joinPatience
	mayStayPut := p.state != nil
	otherBranchIsQuiet := p.since(a.heardAt) > joinSilence/4 && !a.reload
	switch {
	case mayStayPut && (silent || overdue || otherBranchIsQuiet):
		p.attempt = nil // Whatever prompted it will do so again.
	case silent && a.unchecked != "":
		p.fail("invite", a.unchecked)
	case silent:
		p.fail("unreachable", "no member of the room answers; check the address, or run understudy doctor")
	case overdue:
		p.fail("unreachable", "the room answers but its coordinator cannot be reached; run understudy doctor")
	default:
		a.askedAt = p.now.Ran
		p.ask(a.contacts[0].Key)
		// The others are asked in turn, in case the first has died.
		a.turn++
		if len(a.contacts) > 1 {
			p.ask(a.contacts[1+a.turn%(len(a.contacts)-1)].Key)
		}
	}
}

// awaitGame holds an attempt while its snapshot, or the module that this needs, is on its way.
func (p *joiner) awaitGame() {
	a := p.attempt
	a.heardAt, a.startedAt = p.now.Ran, p.now.Ran
	if a.snapshot != nil {
		return
	}
	_, err := p.cfg.Catalog(p.fetcher.lacked)
	lacking := errors.Is(err, room.ErrNoModule)
	switch {
	case lacking && (p.fetcher.module != nil || p.fetcher.readying > 0 || p.since(p.fetcher.lackedAt) < joinSilence):
	case lacking || a.welcome.Parcel == "":
		a.welcome = nil // Ask again: for members who have the module, or for a fresh state.
	default:
		p.takeWelcome()
	}
}

func (p *joiner) ask(key string) {
	a, header := p.attempt, p.out.Header
	join := wire.Join{Version: wire.Version, Applicant: p.cfg.Applicant, Exact: a.exact}
	p.host.showCredentials(&join, key)
	join.Nonce, join.Key = a.nonce, ""
	p.out.Header.Branch = a.branch
	if !a.reload {
		p.out.Header.Sender = 0
	}
	p.out.SendKey(key, &join)
	p.out.Header = header
}

func (p *joiner) asked(key string) bool {
	return p.attempt != nil && slices.ContainsFunc(p.attempt.contacts, func(c wire.Contact) bool { return c.Key == key })
}

func (p *joiner) onRedirect(from string, m *wire.Redirect) {
	if !p.asked(from) || p.attempt.reload || len(m.Pass) > 0 && !p.host.takePass(from, m) {
		return
	}
	a := p.attempt
	a.heardAt = p.now.Ran
	first := a.contacts[0].Key
	for _, c := range slices.Backward(m.Contacts) {
		if c.Key == p.cfg.Key {
			continue
		}
		if i := slices.IndexFunc(a.contacts, func(d wire.Contact) bool { return d.Key == c.Key }); i >= 0 {
			a.contacts = slices.Delete(slices.Clone(a.contacts), i, i+1)
		} else {
			p.out.Contacts = append(p.out.Contacts, c)
		}
		a.contacts = append([]wire.Contact{c}, a.contacts[:min(len(a.contacts), maxContacts-1)]...)
	}
	// Two members may each name the other for a while, so not at every turn.
	if a.contacts[0].Key != first && a.turn <= 1 {
		a.turn++
		p.ask(a.contacts[0].Key)
	}
}

// codeStale refuses a nonce whose membership has ended. The joiner draws another.
const codeStale = "stale"

func (p *joiner) onRefusal(from string, m *wire.Refusal) {
	switch {
	case !p.asked(from):
	case m.Code == "password" && p.host.mayBuyFrom(from):
		p.attempt.buysFrom = from
	case m.Code == codeUnchecked:
		p.attempt.unchecked = plain.Text(m.Message)
	case m.Code == codeStale && p.attempt.reload:
		p.rejoin(p.state.MemberByKey(from))
	case m.Code == codeStale:
		if m.Message == fmt.Sprint(p.attempt.nonce) {
			p.attempt.nonce = p.rand.Uint64()
		}
	case p.state != nil && p.attempt.branch != p.state.Branch && m.Code != "removed":
		p.attempt.askedAt = p.now.Ran + joinSilence // Better to stay on this branch than in none.
	default:
		p.fail(plain.Text(m.Code), plain.Text(m.Message))
	}
}
