package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/module/abi"
)

// The packets that every script sends.
const (
	opState games.Opcode = games.FirstOpcode + iota
	opTurn
	opRefused
	opDone
	opEvent
	opSecrets

	firstAction games.Opcode = 0x200
)

var outputs = []games.Op{
	{Code: opState, Name: "STATE", Fields: []games.Field{{Name: "state", Kind: games.JSON}}},
	{Code: opTurn, Name: "TURN"},
	{Code: opRefused, Name: "REFUSED", Fields: []games.Field{{Name: "reason", Kind: games.Text}, {Name: "action", Kind: games.Text}}},
	{Code: opDone, Name: "DONE", Fields: []games.Field{{Name: "action", Kind: games.Text}}},
	{Code: opEvent, Name: "EVENT", Fields: []games.Field{{Name: "name", Kind: games.Text}, {Name: "data", Kind: games.JSON}}},
	{Code: opSecrets, Name: "SECRETS", Private: true, Fields: []games.Field{{Name: "known", Kind: games.JSON}}},
}

var fieldKinds = map[string]games.Field{
	"int": {Kind: games.Int}, "bool": {Kind: games.Bool}, "text": {Kind: games.Text}, "enum": {Kind: games.Enum},
	"number": {Kind: games.JSON}, "int[]": {Kind: games.List, Item: []games.Field{{Kind: games.Int}}},
	"sealed int": {Kind: games.Int, Sealed: true}, "sealed text": {Kind: games.Text, Sealed: true}, "held": {Kind: games.Int, Held: true},
}

type description struct {
	Version                      int
	Seats                        [2]int
	Rate                         int
	RealTime, DropIn, Bot, Turns bool
	Secrets, KeepsSecrets        bool
	Teams                        []string
	Options                      []games.Option
	Actions                      []struct {
		Name     string
		Analogue bool
		Fields   []struct {
			Name, Kind string
			Choices    []string
		}
	}
}

// rules are a script, as all its matches share it.
type rules struct {
	program Program
	lines   lineTable
	kind    *games.Type
}

// Describe returns the game of a script, but for its name and summary.
func Describe(program Program, source []byte) (*games.Type, error) {
	r, e := &rules{program: program, lines: linesOf(source)}, program.Start(nil)
	defer e.Close()
	var d description
	if err := ask(e, request("describe"), setupPolls, &d); err != nil {
		return nil, r.lines.explain(err)
	}
	if d.Version != version {
		return nil, fmt.Errorf("its rules were built for version %d of scripts, and this program runs %d; upgrade it", d.Version, version)
	}
	t := &games.Type{
		Rules: 1, MinSeats: d.Seats[0], MaxSeats: d.Seats[1], Rate: d.Rate, RealTime: d.RealTime, DropIn: d.DropIn, KnowsPlayers: true,
		Teams: d.Teams, Options: d.Options, Outputs: outputs, New: r.newGame, Signals: &games.Signals{Refusal: opRefused},
		HasSecrets: d.Secrets, KeepsSecrets: d.KeepsSecrets,
	}
	if r.kind = t; d.Turns {
		t.Signals.Turn = opTurn
	}
	if d.Bot {
		t.NewBot = func(seat int, seed uint64) games.Bot { return &bot{rules: r, seat: seat, seed: seed} }
	}
	for i, action := range d.Actions {
		op := games.Op{Code: firstAction + games.Opcode(i), Name: action.Name, Analogue: action.Analogue}
		for _, given := range action.Fields {
			field := fieldKinds[given.Kind]
			field.Name, field.Choices = given.Name, given.Choices
			op.Fields = append(op.Fields, field)
		}
		if isReserved(op.Name) {
			return nil, fmt.Errorf("its action %q has the name of one of the room's commands; give it another", op.Name)
		}
		t.Inputs = append(t.Inputs, op)
	}
	return t, CheckLimits(t)
}

func isReserved(name string) bool {
	name = strings.ToUpper(name)
	return name == "CHOOSE" || name == "STATUS" || slices.ContainsFunc(room.Ops, func(op games.Op) bool { return op.Name == name })
}

// CheckLimits holds a description to the limits of a module's.
func CheckLimits(t *games.Type) error {
	asModule := *t
	asModule.Outputs, asModule.Inputs = nil, slices.Clone(t.Inputs)
	for i, op := range t.Inputs {
		asModule.Inputs[i].Fields = slices.Clone(op.Fields)
		for j, field := range op.Fields {
			if field.Kind == games.JSON {
				asModule.Inputs[i].Fields[j].Kind = games.Text
			}
		}
	}
	var w games.Writer
	abi.PutType(&w, &asModule)
	r := games.Reader{Data: w.Data}
	if abi.GetType(&r); r.End() != nil {
		return errors.New("its seats, options, actions or their names are past a limit")
	}
	_, err := t.Resolve(nil)
	return err
}
