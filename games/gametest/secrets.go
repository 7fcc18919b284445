package gametest

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
)

// In steps.
const slowestDealer, newDealEvery = 12, 400

// checkSecrecy shows the other seats their secrets, and then other values in place of those
// that a seat cannot read. What that seat sees must stay the same.
func (m *match) checkSecrecy(seat int) error {
	table := dealer.Of(m.watched)
	if table == nil {
		return nil
	}
	defer func() { table.Sight = nil }()
	look := func() []any {
		for other := range m.setup.Players {
			if other != seat {
				m.watch(m.watched, other)
				m.perceive(m.watched, other)
			}
		}
		view, packets := m.watch(m.watched, seat)
		return []any{view, packets, m.perceive(m.watched, seat)}
	}
	truly, own := look(), table.Dealer.Known(seat)
	table.Sight = func(viewer int) games.Known { return disguise(table.Dealer.Known(viewer), own) }
	if otherwise := look(); !sameView(truly[0].(games.View), otherwise[0].(games.View)) || !reflect.DeepEqual(truly[1:], otherwise[1:]) {
		return fmt.Errorf("the view or observation of seat %d changes with a secret that it was not shown; keep nothing that Read gives", seat)
	}
	return nil
}

// disguise changes every value but those in kept. A lower number is as sure to make sense to the game as any.
func disguise(known, kept games.Known) games.Known {
	for secret, value := range known {
		switch _, isKept := kept[secret]; {
		case isKept:
		case value.IsText:
			known[secret] = games.Value{Text: strings.Repeat("?", len(value.Text)/2+1), IsText: true}
		case value.Number > 0:
			known[secret] = games.Value{Number: value.Number - 1}
		}
	}
	return known
}
