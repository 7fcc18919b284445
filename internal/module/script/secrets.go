package script

import (
	"encoding/json"

	"github.com/understudy/understudy/games"
)

// TakeOrders implements games.Keeper.
func (g *game) TakeOrders() (orders []games.Order) {
	orders, g.orders = g.orders, nil
	return orders
}

// Know implements games.Keeper.
func (g *game) Know(known games.Known) { g.known = known }

func plainValue(v games.Value) any {
	if v.IsText {
		return v.Text
	}
	return v.Number
}

// knownJSON is an object of values by their secrets.
func (g *game) knownJSON() json.RawMessage {
	values := map[games.Secret]any{}
	for secret, v := range g.known {
		values[secret] = plainValue(v)
	}
	encoded, _ := json.Marshal(values) // It holds nothing that JSON lacks.
	return encoded
}

func revealedMove(in games.Input) move {
	values := []any{}
	for _, v := range games.ReadRevealed(in.Data) {
		values = append(values, plainValue(v))
	}
	return move{seat: in.Seat, text: request(in.Seat, "revealed", values)}
}
