package gametest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
)

// findSpaces checks what a game declares for learning, if anything.
func (m *match) findSpaces() error {
	if m.kind.Spaces == nil {
		return nil
	}
	if _, ok := dealer.RulesOf(m.plain).(games.Perceiver); !ok {
		return errors.New("the Type has Spaces, and its game has no Perceive")
	}
	m.doing = "Spaces"
	m.spaces = m.kind.Spaces(m.setup.Options, len(m.setup.Players))
	if n := len(m.spaces.Actions); n < 1 || n > games.MaxActions {
		return fmt.Errorf("the Spaces have %d actions; give from 1 to %d", n, games.MaxActions)
	}
	if shape := m.spaces.Shape; len(shape) == 0 || slices.Min(shape) < 1 || m.spaces.ArrayBytes() > games.MaxArrayBytes {
		return fmt.Errorf("the Spaces have the shape %v; give from 1 to %d bytes", shape, games.MaxArrayBytes)
	}
	for _, action := range m.spaces.Actions {
		if err := checkPackets("the action "+action.Name, m.kind.Inputs, action.Inputs...); err != nil {
			return err
		}
	}
	return nil
}

// perceive returns nil for a watcher, or for a game with no Spaces.
func (m *match) perceive(g games.Game, seat int) *games.Percept {
	if m.kind.Spaces == nil || seat == games.Watcher {
		return nil
	}
	m.doing = "Perceive"
	p := m.spaces.NewPercept()
	g.(games.Perceiver).Perceive(seat, p)
	return p
}

func (m *match) checkPercept(p *games.Percept) error {
	if p != nil && (len(p.Array) != m.spaces.ArrayBytes() || len(p.Mask) != len(m.spaces.Actions) || slices.Max(p.Mask) > 1) {
		return errors.New("a call of Perceive must keep the lengths of Array and Mask, and put only 0 or 1 in Mask")
	}
	return nil
}
