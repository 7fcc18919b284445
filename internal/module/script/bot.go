package script

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/opjson"
)

// A bot has an engine of its own, from its first thought, which is off the tick.
type bot struct {
	*rules
	seat   int
	seed   uint64
	engine Engine
}

// Act panics if the script fails, as a linked bot would.
func (b *bot) Act(observation []games.Packet) []games.Packet {
	packets, err := b.TryAct(observation)
	if err != nil {
		panic(err)
	}
	return packets
}

// TryAct is what a room calls.
func (b *bot) TryAct(observation []games.Packet) ([]games.Packet, error) {
	hasTurn := slices.ContainsFunc(observation, func(p games.Packet) bool { return p.Op == opTurn })
	if len(observation) == 0 || b.kind.Signals.Turn != 0 && !hasTurn {
		return nil, nil
	}
	if b.engine == nil {
		b.engine = b.program.Start(nil)
	}
	r := games.Reader{Data: observation[0].Data}
	known := json.RawMessage("{}")
	if len(observation) > 1 && observation[1].Op == opSecrets {
		known = (&games.Reader{Data: observation[1].Data}).Bytes(maxSaved)
	}
	var actions []json.RawMessage
	if err := ask(b.engine, request("bot", b.seat, fmt.Sprint(b.seed), json.RawMessage(r.Bytes(maxSaved)), known), setupPolls, &actions); err != nil {
		return nil, fmt.Errorf("the bot failed: %w", b.lines.explain(err))
	}
	packets := make([]games.Packet, len(actions))
	for i, action := range actions {
		var err error
		if packets[i], err = opjson.Decode(b.kind.Inputs, action); err != nil {
			return nil, fmt.Errorf("the bot failed: %w", err)
		}
	}
	return packets, nil
}
