package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// stateRoomEvery is which seeds play a state room.
const stateRoomEvery = 20

// useObjects has a process's engine do anything that an engine can. A refusal is a fine outcome.
func (s *soak) useObjects(p *Process) {
	e, id := p.Engine(), fmt.Sprint("o", s.Below(12))
	for range 1 + s.Below(6) {
		_ = e.Set(id, s.edit(e.World[id].Data))
		id = fmt.Sprint("o", s.Below(12))
	}
	_ = e.Do(func(engine *objects.Engine) error {
		switch s.Below(12) {
		case 0:
			return engine.Remove(id)
		case 1, 2:
			return engine.Give(id, s.Below(len(s.Machines)))
		case 3, 4:
			return engine.Take(id)
		case 5:
			return engine.SetPriority(id, 1+s.Below(stateroom.MaxPriority))
		case 6:
			return engine.Tell(games.Everyone, []byte(id))
		case 7:
			return engine.SetIdle(s.Chance(0.2))
		}
		return nil
	})
}

// edit returns a state with a few runs changed, and sometimes another size.
func (s *soak) edit(old []byte) []byte {
	data := slices.Clone(old)
	if old == nil || s.Chance(0.1) {
		data = make([]byte, s.Below(pick(s.World, 30, 30, 900, 5000)))
		copy(data, old)
	}
	for range min(len(data), 3) {
		for i, left := s.Below(len(data)), s.Below(len(data)/4+2); i < len(data) && left > 0; i, left = i+1, left-1 {
			data[i] = byte(s.Below(3)) // Few values, so that bytes change back too.
		}
	}
	return data
}

// pollObjects is the engines' frame.
func (s *soak) pollObjects() {
	s.After(50*ms, s.pollObjects)
	for _, p := range s.Running() {
		if p.In() && p.active() {
			p.Engine().Poll()
		}
	}
}

// awaitOneWorld ends the run of a state room: all come to have the same objects, each with a living owner.
func (s *soak) awaitOneWorld() {
	for _, p := range s.Running() {
		_ = p.Engine().Do(func(engine *objects.Engine) error { return engine.SetIdle(false) })
		_ = p.Input(games.Packet{Op: room.OpSit}) // A pause holds the log's part back, and only a seat can end it.
		s.After(time.Second, func() { _ = p.Input(games.Packet{Op: room.OpResume}) })
	}
	var fault string
	agreed := 0
	s.RunUntil(30*time.Second, func() bool {
		if fault = s.worldFault(); fault != "" {
			agreed = 0
		}
		agreed++
		return agreed > 50
	})
	if fault != "" {
		s.Failf("the objects did not settle: %s", fault)
	}
}

// worldFault expects nothing while there are orphans and no seat to inherit them.
func (s *soak) worldFault() string {
	for _, p := range s.Running() {
		state := p.State()
		if !state.Match.Running() {
			continue
		}
		if game, ok := state.Timeline().Predicted().(*stateroom.Game); ok && game.HasOrphans() {
			if slices.ContainsFunc(state.Sessions, func(x *room.Session) bool { return x.Seat >= 0 && x.Kind == room.Player && !x.Away }) {
				return "some have no heir"
			}
			return ""
		}
	}
	return s.ObjectsDiffer()
}
