package gomoku

import (
	"fmt"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
)

type set = map[string]string

// A table is a match whose messages are kept as text.
type table struct {
	*game
	t      *testing.T
	result *games.Result
}

func sit(t *testing.T, match int, given set) *table {
	options, err := Type().Resolve(given)
	if err != nil {
		t.Fatal(err)
	}
	g, err := newGame(games.Setup{Players: []string{"ann", "bo"}, Options: options, Match: match})
	if err != nil {
		t.Fatal(err)
	}
	return &table{game: g.(*game), t: t}
}

// step returns the tick's messages, each as "seat:NAME values".
func (tb *table) step(inputs ...games.Input) string {
	var out games.Output
	tb.Step(inputs, &out)
	tb.result = out.Result
	var text []string
	for _, m := range out.Messages {
		op, r := Type().Outputs[m.Op-opGameBegin], games.Reader{Data: m.Data}
		line := fmt.Sprint(m.Seat, ":", op.Name)
		for _, f := range op.Fields {
			switch f.Kind {
			case games.Int:
				line += fmt.Sprint(" ", r.Int())
			case games.Enum:
				line += " " + f.Choices[r.Int()]
			case games.Text:
				line += " " + r.Text(maxReason)
			}
		}
		text = append(text, line)
	}
	return strings.Join(text, "; ")
}

func (tb *table) expect(want string, seat int, op games.Opcode, numbers ...int) {
	tb.t.Helper()
	if got := tb.step(games.Input{Seat: seat, Packet: games.NewPacket(op, numbers...)}); !strings.Contains(got, want) {
		tb.t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func (tb *table) play(points ...int) {
	tb.t.Helper()
	for ; len(points) > 0; points = points[2:] {
		tb.expect("MSG_PLAYED", tb.mover, opPlace, points[:2]...)
	}
}

func TestAMatch(t *testing.T) {
	tb := sit(t, 0, nil)
	tb.expect("0:MSG_GAMEBEGIN 15 freestyle black; 1:MSG_GAMEBEGIN 15 freestyle white; -1:MSG_GAMEBEGIN 15 freestyle none; "+
		"0:MSG_TURN 300000 2147483647 play; 1:MSG_ILLEGAL not your turn", 1, opPlace, 7, 7)
	tb.expect("0:MSG_ILLEGAL off the board", 0, opPlace, 15, 0)
	tb.play(0, 0, 0, 1, 1, 0, 1, 1, 2, 0, 2, 1, 3, 0, 3, 1)
	tb.expect("0:MSG_ILLEGAL that point is taken", 0, opPlace, 3, 1)
	tb.expect("1:MSG_PLAYED 4 0; -1:MSG_PLAYED 4 0; 0:MSG_GAMEEND win five in a row; 1:MSG_GAMEEND loss", 0, opPlace, 4, 0)
	if fmt.Sprint(tb.result.Places) != "[1 2]" || tb.View(1).Cells[2].Art != "stone-black-win" {
		t.Errorf("result %+v, cell %+v", tb.result, tb.View(1).Cells[2])
	}
}

func TestOtherEndings(t *testing.T) {
	sit(t, 1, nil).expect("1:MSG_TURN 300000 2147483647 play; 0:MSG_GAMEEND deserter", 1, games.OpLeft)
	sit(t, 0, nil).expect("0:MSG_GAMEEND win resignation", 1, opResign)
	sit(t, 0, set{"moves": "1"}).expect("0:MSG_GAMEEND draw move limit; 1:MSG_GAMEEND draw", 0, opPlace, 1, 1)
	for foul, want := range (set{"retry": "0:MSG_ILLEGAL forbidden: double three", "lose": "1:MSG_GAMEEND win illegal move, forbidden: double three"}) {
		tb := sit(t, 0, set{"rule": "renju", "foul": foul})
		tb.play(7, 5, 0, 0, 7, 6, 0, 2, 5, 7, 0, 4, 6, 7, 0, 6)
		if tb.expect(want, 0, opPlace, 7, 7); (tb.result != nil) != (foul == "lose") {
			t.Errorf("foul=%s: result %v", foul, tb.result)
		}
	}
}

func TestClocksStopWhileTheMoverIsAway(t *testing.T) {
	for _, given := range []set{{"turn": "2"}, {"turn": "0", "match": "2"}} {
		tb := sit(t, 0, given)
		tb.expect("MSG_TURN 2000", 0, games.OpAway)
		for range 100 {
			tb.step()
		}
		tb.expect("", 0, games.OpBack)
		ticks := 0
		for ; tb.result == nil && ticks < 100; ticks++ {
			tb.step()
		}
		if ticks != 50 || tb.winner != 1 {
			t.Errorf("%v: seat %d won after %d ticks", given, tb.winner, ticks)
		}
	}
}

func TestSwap2(t *testing.T) {
	opened := func() *table {
		tb := sit(t, 0, set{"opening": "swap2", "turn": "0"})
		tb.expect("no such choice", 0, opSwap)
		tb.play(7, 7, 8, 8)
		tb.expect("1:MSG_TURN 2147483647 2147483647 choose", 0, opPlace, 9, 7)
		return tb
	}
	opened().expect("1:MSG_GAMEBEGIN 15 freestyle black; -1:MSG_GAMEBEGIN 15 freestyle none; 0:MSG_TURN", 1, opSwap)
	opened().expect("1:MSG_GAMEBEGIN 15 freestyle white", 1, opPlace, 0, 0)
	for op, want := range map[games.Opcode]string{opSwap: "black", opPlace: "white"} {
		tb := opened()
		tb.expect("1:MSG_TURN 2147483647 2147483647 offer", 1, opOffer)
		tb.play(1, 1, 2, 2)
		if tb.expect("0:MSG_GAMEBEGIN 15 freestyle "+want, 0, op, 5, 5); tb.mover != 1 || tb.colour(1) != tb.board.Turn() {
			t.Errorf("seat %d moves, as colour %d", tb.mover, tb.colour(tb.mover))
		}
	}
}

func TestBotAnswersOnceAndRetriesLater(t *testing.T) {
	b, observation, answers := newBot(0, 1), sit(t, 0, nil).Observe(0), 0
	for range botPatience + 10 {
		answers += len(b.Act(observation))
	}
	if answers != 2 {
		t.Errorf("%d answers", answers)
	}
}

func TestBotsPlayLegalAndVariedMatches(t *testing.T) {
	openings := map[string]bool{}
	for seed, rule := range ruleNames() {
		tb := sit(t, 0, set{"rule": rule, "opening": "swap2", "size": "11", "moves": "30"})
		bots := [2]games.Bot{newBot(0, uint64(seed)), newBot(1, uint64(seed))}
		for tb.result == nil {
			answer := bots[tb.mover].Act(tb.Observe(tb.mover))
			if text := tb.step(games.Input{Seat: tb.mover, Packet: answer[0]}); strings.Contains(text, "ILLEGAL") {
				t.Fatalf("%s: %s", rule, text)
			}
		}
		openings[fmt.Sprint(tb.board.Moves()[:3])] = true
	}
	if len(openings) < 4 {
		t.Errorf("openings: %v", openings)
	}
}

func TestThePanelShowsOnlyWhatIsSettled(t *testing.T) {
	tb := sit(t, 0, set{"opening": "swap2"})
	if panel := fmt.Sprint(tb.View(0).Panel); strings.Contains(panel, "Black") || !strings.Contains(panel, "5:00") {
		t.Errorf("as Swap2 opens, it is %s", panel)
	}
	tb.step(games.Input{Packet: games.Packet{Op: opResign}})
	if panel := fmt.Sprint(tb.View(0).Panel); strings.Contains(panel, "5:00") {
		t.Errorf("after the match, it is %s", panel)
	}
}
