package gametest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
)

func checkType(t *games.Type) error {
	switch {
	case t.Name == "" || strings.Trim(t.Name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		return fmt.Errorf("the game's name is %q; use lower-case letters, digits and hyphens", t.Name)
	case t.MinSeats < 1 || t.MaxSeats < t.MinSeats:
		return fmt.Errorf("MinSeats is %d and MaxSeats %d; use 1 <= MinSeats <= MaxSeats", t.MinSeats, t.MaxSeats)
	case t.New == nil:
		return errors.New("the game has no New function")
	}
	if err := t.CheckPlay(); err != nil {
		return err
	}
	for _, o := range t.Options {
		if _, err := t.Resolve(map[string]string{o.Name: o.Default}); err != nil {
			return fmt.Errorf("bad default: %w", err)
		}
	}
	for _, ops := range [][]games.Op{t.Inputs, t.Outputs} {
		for i, op := range ops {
			if op.Code < games.FirstOpcode || op.Name == "" {
				return fmt.Errorf("opcode %#x (%s) needs a name, and a number from %#x", op.Code, op.Name, games.FirstOpcode)
			}
			if slices.ContainsFunc(ops[:i], func(o games.Op) bool { return o.Code == op.Code || o.Name == op.Name }) {
				return fmt.Errorf("opcode %#x (%s) repeats a number or a name", op.Code, op.Name)
			}
			if err := checkFields(op.Fields); err != nil {
				return fmt.Errorf("%s: %w", op.Name, err)
			}
		}
	}
	for i, earlier := range t.Earlier {
		if earlier.Name != t.Name || earlier.Rules >= t.Rules || t.Under(earlier.Rules) != earlier {
			return fmt.Errorf("Earlier[%d] needs the game's name, and a lower Rules of its own", i) //nolint:staticcheck // It starts with a field's name.
		}
	}
	return checkSignals(t)
}

func checkSignals(t *games.Type) error {
	s := t.Declared()
	for _, code := range []games.Opcode{s.Turn, s.Refusal, s.RoomFull} {
		if code != 0 && t.Output(code) == nil {
			return fmt.Errorf("the signal %#x is not among the Outputs", code)
		}
	}
	if t.Signals == nil || s.Resign == 0 {
		return nil
	}
	return checkPackets("the Resign signal", t.Inputs, games.Packet{Op: s.Resign})
}

func checkFields(fields []games.Field) error {
	for _, f := range fields {
		if f.Kind > games.JSON || f.Kind == games.Enum && len(f.Choices) == 0 || f.Kind == games.List && len(f.Item) == 0 {
			return fmt.Errorf("field %q needs a known kind, with Choices for an Enum and Item for a List", f.Name)
		}
		if err := checkFields(f.Item); err != nil {
			return err
		}
	}
	return nil
}

func checkPackets(source string, declared []games.Op, packets ...games.Packet) error {
	for _, p := range packets {
		i := slices.IndexFunc(declared, func(op games.Op) bool { return op.Code == p.Op })
		if i < 0 {
			return fmt.Errorf("%s gave opcode %#x, which the Type does not declare", source, p.Op)
		}
		r := games.Reader{Data: p.Data}
		if r.Skip(declared[i].Fields...); r.End() != nil {
			return fmt.Errorf("%s gave %s with data that does not match its declared fields", source, declared[i].Name)
		}
	}
	return nil
}

func checkOutput(t *games.Type, seats int, out *games.Output) error {
	for _, m := range out.Messages {
		if m.Seat < games.Everyone || m.Seat >= seats {
			return fmt.Errorf("a message went to seat %d, of %d", m.Seat, seats)
		}
		if err := checkPackets("Step", t.Outputs, m.Packet); err != nil {
			return err
		}
	}
	if r := out.Result; r != nil && r.Failed {
		return errors.New(r.Reason)
	}
	if r := out.Result; r != nil && (len(r.Places) != seats || r.Scores != nil && len(r.Scores) != seats) {
		return fmt.Errorf("the result has %d places and %d scores; give one for each of %d seats", len(r.Places), len(r.Scores), seats)
	}
	if out.Result != nil && len(t.Teams) > 0 {
		return checkTeamPlaces(t.Teams, out.Result.Places)
	}
	return nil
}

func checkTeamPlaces(teams []string, places []int) error {
	shared := make([]int, len(teams))
	for seat, place := range places {
		team := seat % len(teams)
		if place != 0 && shared[team] != 0 && place != shared[team] {
			return fmt.Errorf("the result gives %s both place %d and place %d; teammates share one", teams[team], shared[team], place)
		}
		shared[team] = max(shared[team], place)
	}
	return nil
}

func checkView(t *games.Type, v games.View) error {
	for _, g := range []games.Grid{v.Grid, v.Minimap} {
		if g.Width < 0 || g.Height < 0 || len(g.Cells) != g.Width*g.Height {
			return fmt.Errorf("a view's grid of %d by %d has %d cells", g.Width, g.Height, len(g.Cells))
		}
	}
	var packets []games.Packet
	for _, key := range v.Keys {
		if packets = append(packets, key.Press); key.Release.Op != 0 {
			packets = append(packets, key.Release)
		}
	}
	if v.Pick != 0 {
		packets = append(packets, games.NewPacket(v.Pick, 0, 0))
	}
	if err := v.Form.Check(); err != nil {
		return err
	}
	for _, item := range v.Form.Items() {
		if item.Send.Op != 0 {
			packets = append(packets, item.With("", item.Min))
		}
	}
	return checkPackets("a view's controls", t.Inputs, packets...)
}
