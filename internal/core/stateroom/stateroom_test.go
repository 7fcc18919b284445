package stateroom

import (
	"fmt"
	"testing"

	"github.com/understudy/understudy/games"
)

func newGame() *Game {
	game, _ := Type().New(games.Setup{Players: make([]string, 3)})
	return game.(*Game)
}

func batch(seat int, first uint64, commands ...Command) games.Input {
	packet, _ := Batch(first, commands)
	return games.Input{Packet: packet, Seat: seat}
}

func TestOnlyTheOwnerDisposesOfAnObjectAndNoCommandCountsTwice(t *testing.T) {
	g := newGame()
	opening := batch(0, 0, Command{Verb: Attend}, Command{Verb: Spawn, ID: "ball"}, Command{Verb: Tell, Seat: 1})
	g.Step([]games.Input{opening, opening, batch(0, 4, Command{Verb: Remove, ID: "ball"}), batch(1, 0,
		Command{Verb: Attend}, Command{Verb: Spawn, ID: "ball"}, Command{Verb: Give, ID: "ball", Seat: 1},
		Command{Verb: Prioritise, ID: "ball", Number: 9}, Command{Verb: Remove, ID: "ball"}, Command{Verb: Spawn, ID: "\x1b"},
	)}, &games.Output{})
	want := Entry{ID: "ball", Handle: 1, Grant: 1, Priority: 1}
	if e := g.Find("ball"); e == nil || *e != want || g.Len() != 1 || len(g.Messages) != 1 {
		t.Errorf("%d objects, %d messages, and the ball is %+v", g.Len(), len(g.Messages), e)
	}
}

func TestPredictionLeavesNoTrace(t *testing.T) {
	g := newGame()
	before := g.Hash()
	g.Mark()
	g.Step([]games.Input{batch(0, 0, Command{Verb: Spawn, ID: "ball"})}, &games.Output{})
	if g.Rewind(); g.Hash() != before {
		t.Errorf("the hash went from %x to %x", before, g.Hash())
	}
}

func FuzzCommandsAndSaves(f *testing.F) {
	f.Add(batch(0, 0, Command{Verb: Attend}, Command{Verb: Spawn, ID: "a"}, Command{Verb: Take, ID: "a", Number: 1}, Command{Verb: Give, ID: "a"}).Data)
	f.Add(batch(0, 0, Command{Verb: Spawn, ID: "a"}, Command{Verb: Spawn, ID: "b"}, Command{Verb: Remove, ID: "a"}, Command{Verb: Rest}).Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		g, loaded := newGame(), newGame()
		g.Step([]games.Input{{Packet: games.Packet{Op: opCommands, Data: data}}, {Packet: games.Packet{Op: opPass, Data: data}}}, &games.Output{})
		var w games.Writer
		g.Save(&w)
		if err := loaded.Load(&games.Reader{Data: w.Data}); err != nil || loaded.Hash() != g.Hash() || loaded.orphans != g.orphans {
			t.Errorf("what was saved loads as another state: %v", err)
		}
		if loaded.Load(&games.Reader{Data: data}) == nil {
			loaded.Step(nil, &games.Output{})
		}
	})
}

func TestTheFirstFinishPlacesSeatsByTheirScores(t *testing.T) {
	finish := func(seat int, scores ...int) games.Input {
		c, err := Finishing(scores)
		if err != nil {
			t.Fatal(err)
		}
		packet, _ := Batch(0, []Command{c})
		return games.Input{Packet: packet, Seat: seat}
	}
	for want, inputs := range map[string][]games.Input{
		"[2 1 0] [-1 4 0]": {finish(1, -1, 4), finish(0, 9, 0)}, "[1 1 1] [0 0 0]": {finish(0)}, "[3 2 1] [1 2 3]": {finish(2, 1, 2, 3, 4)},
	} {
		g, _ := Type().New(games.Setup{Players: make([]string, 3)})
		var out games.Output
		if g.Step(inputs, &out); out.Result == nil || fmt.Sprint(out.Result.Places, out.Result.Scores) != want {
			t.Errorf("got %+v, want %s", out.Result, want)
		}
	}
}
