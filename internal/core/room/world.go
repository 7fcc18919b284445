package room

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// PriorityInput makes a member of a Stewarded room a steward or, with 0, dismisses it.
func PriorityInput(priority int) []byte {
	return encode(0, opPriority, func(w *games.Writer) { w.Int(priority) })
}

// BeginEmpty starts the planned match from a saved state, in a room that has just opened. Players drop in.
func (s *State) BeginEmpty(saved []byte) error {
	setup := games.Setup{Players: make([]string, s.Seats), Options: s.Options, Seed: s.Seed}
	err := s.Resume(setup, make([]Entrant, s.Seats), 0, saved)
	s.Match.Resumed = false
	return err
}

// FoyerFor returns the room that a newcomer to this foyer's world is given: one of its own, with the same door.
func (s *State) FoyerFor(a wire.Applicant) (*State, error) {
	plan := s.Plan
	plan.Bots = 0
	foyer := Open(s.Settings, plan, a, s.catalog)
	err := foyer.BeginEmpty(nil)
	foyer.Match.ID = s.Match.ID // It names the world's saves.
	return foyer, err
}
