package room

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/secrets"
	"github.com/understudy/understudy/internal/core/wire"
)

// The dealer of a game with secrets is part of the game. The room tells it who is here, and passes on what devices say.

// What a session may send about the deal, and what a member may.
const (
	OpNewDeal games.Opcode = 0x60 + iota
	OpVouch
	opDealing
)

// HasSecrets reports whether the current or last match has a dealer.
func (s *Play) HasSecrets() bool { return s.timeline != nil && s.gameType.HasSecrets }

// Dealer returns the confirmed one, or nil.
func (s *Play) Dealer() *secrets.Dealer {
	if !s.HasSecrets() {
		return nil
	}
	return secrets.Of(s.timeline.Confirmed())
}

// Run tells this branch from every other, and this room from one that resumes its match.
func (s *Roster) Run() uint64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "run %d %d %s", s.ID, s.Branch, s.Kinship))
	return binary.BigEndian.Uint64(digest[:])
}

// DealingInput carries a member's message to the dealer, about a seat that it carries or about games.Watcher.
func DealingInput(seat int, message []byte) []byte {
	return append(encode(0, opDealing, func(w *games.Writer) { w.Int(seat) }), message...)
}

// IsDealing reports whether an input is from DealingInput.
func IsDealing(input []byte) bool {
	session, p := Split(input)
	return session == 0 && p.Op == opDealing
}

func (s *Play) takeDealing(m *Member, r *games.Reader) {
	seat := r.IntIn(games.Watcher, s.Seats-1)
	carries := func(x *Session) bool { return x.Seat == seat && s.Carries(m.ID, x) }
	hasSpace := len(r.Data) <= secrets.MaxMessageBytes && len(s.Match.waiting) < maxWaiting
	if r.Err() == nil && hasSpace && !s.Match.Over && s.HasSecrets() && m.Present() && (seat < 0 || slices.ContainsFunc(s.Sessions, carries)) {
		s.tell(secrets.From(uint32(m.ID), seat, r.Data))
	}
}

// tendDealer comes before each step. It goes by the state, so no way of leaving or forking is missed.
func (s *Play) tendDealer() {
	d, isGone := s.Dealer(), func(id wire.Member) bool { return s.byMember[id] == nil || !s.byMember[id].Present() }
	if d == nil {
		return
	}
	if isGone(s.BotHost) && s.BotHost != s.Coordinator {
		s.BotHost, s.changed = s.Coordinator, true
	}
	if run := s.Run(); d.Run() != run {
		// A room that resumes a save may be a branch of its own too, but has forked from none.
		s.Match.waiting = slices.Insert(s.Match.waiting, 0, secrets.Placed(run, len(s.Ancestors) > 0))
		return
	}
	for _, member := range d.Members() {
		if isGone(wire.Member(member)) {
			s.tell(secrets.Gone(member))
		}
	}
}

// takeVote is NEW_DEAL, or VOUCH for a seat. It returns why that is refused, or "".
func (s *Play) takeVote(x *Session, op games.Opcode, r *games.Reader) string {
	other := games.Watcher
	if op == OpVouch {
		other = r.Int()
	}
	if r.End() != nil {
		return "the vote is malformed"
	}
	if s.Match.Over || !s.HasSecrets() || x.Seat < 0 {
		return "only a player in a match with secrets has a say in its deal"
	}
	standing := s.Dealer().Standing(x.Seat)
	switch asks := slices.ContainsFunc(standing.Asking, func(a secrets.Asker) bool { return a.Seat == other }); {
	case op == OpNewDeal && standing.MayDeal:
		s.tell(secrets.WantsDeal(x.Seat))
		s.notice("%s votes for a new deal", x.Name)
	case op == OpNewDeal:
		return "the hand can go on, or you have voted already"
	case asks:
		s.tell(secrets.Vouches(x.Seat, other))
		s.notice("%s agrees that %s is on a new device", x.Name, s.Match.Entrants[other].Name)
	default:
		return "no new device in that seat waits for you"
	}
	return ""
}

// finishAfterSeeds is finish, once a dealer has had its seeds published.
func (s *Play) finishAfterSeeds(outcome string) {
	if !s.HasSecrets() {
		s.finish(outcome)
		return
	}
	s.Match.Outcome, s.Match.Paused = outcome, false
	s.tell(secrets.Stopped())
}

// awaitSeeds follows a step that gave no result. A dealer that is closing needs a few more, even in a pause.
func (s *Play) awaitSeeds() {
	if d := s.Dealer(); d != nil && d.Closed() {
		s.finish(cmp.Or(s.Match.Outcome, "the match was stopped"))
	} else if d != nil && d.Closing() && s.Match.Paused {
		s.Match.Paused, s.changed = false, true
	}
}
