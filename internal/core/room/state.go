// Package room is the state that every member holds alike: who is here, their
// seats and rank, the chat, and the game. Only confirmed frames change it.
package room

import (
	"errors"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// Limits on what a room holds.
const (
	MaxMembers   = 300
	MaxSessions  = 600
	MaxGuests    = 32 // carried by one member
	MaxSeats     = 256
	MaxNameBytes = 128
	MaxChatBytes = 500
	MaxOptions   = 32
	// MaxSeatLag bounds how far back, in milliseconds, an input may be dated.
	MaxSeatLag = 500

	keptChat      = 64
	keptBans      = 64
	keptAncestors = 16
	maxWaiting    = 1024 // game inputs held during a pause
)

// Strategies lists the failover strategies by their values.
var Strategies = []failover.Strategy{failover.Hot, failover.Standby, failover.Reelect}

// Tag returns the room's number in packet headers.
func Tag(id uint64) uint16 { return uint16(id) }

// A Catalog finds games. Its error wraps ErrNoModule if a fetch would help.
type Catalog func(GameRef) (*games.Type, error)

// ErrNoModule says that a game's module is not on this machine yet.
var ErrNoModule = errors.New("the game's module has not been fetched")

// State is a room after some tick: who is in it, and what they play. It hands each input to one or the other.
type State struct {
	Roster
	Play

	encoded  games.Writer
	metaHash uint64
}

func newState(catalog Catalog) *State {
	s := &State{Roster: Roster{byMember: map[wire.Member]*Member{}, changed: true}, Play: Play{catalog: catalog}}
	s.play, s.Play.Roster = &s.Play, &s.Roster
	return s
}

// arrange brings seats, rank, votes and groups into line with the facts.
func (s *State) arrange() {
	s.passOwnership()
	s.fillSeats()
	s.rank()
}

// Open returns a new room, at tick 0, whose only member is its coordinator.
func Open(settings Settings, plan Plan, host wire.Applicant, catalog Catalog) *State {
	s := newState(catalog)
	s.Settings, s.Epoch, s.Match.Over = settings, 1, true
	s.Coordinator = s.admit(host).ID
	s.Voters = []wire.Member{s.Coordinator}
	s.adopt(plan)
	s.arrange()
	return s
}

// Fork turns the state into a new branch, whose only voter is its host.
func (s *State) Fork(branch uint32, host wire.Member, epoch wire.Epoch) {
	s.Unrate("it began before the room forked")
	s.ForkAsSoleHeir(branch, host, epoch)
	s.Sole = false
}

// ForkAsSoleHeir is Fork where the old branch cannot go on, so that the match may still be rated.
func (s *State) ForkAsSoleHeir(branch uint32, host wire.Member, epoch wire.Epoch) {
	s.Ancestors = lastOf(append(s.Ancestors, Ancestor{s.Branch, s.Tick}), keptAncestors)
	s.Branch, s.Voters, s.Sole = branch, []wire.Member{host}, true
	for _, m := range s.Members {
		m.Apart = m.ID != host
	}
	s.takeOver(host, epoch)
	s.setAway(s.byMember[host], false)
	s.notice("%s carries on in a fork", s.byMember[host].Name)
	s.arrange()
}

func count[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

func lastOf[T any](items []T, n int) []T { return slices.Delete(items, 0, max(0, len(items)-n)) }

func ticks(d time.Duration) wire.Tick { return wire.TickAt(d) }
