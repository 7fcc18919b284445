package punchline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/games/gametest"
)

func TestKeepsThePromisesOfAGame(t *testing.T) {
	if err := gametest.Check(Type(), gametest.Options{Ticks: 250, Set: map[string]string{"rounds": "2", "answer": "5", "result": "1"}}); err != nil {
		t.Fatal(err)
	}
}

func TestThereArePromptsEnoughAndAnEveningRepeatsNone(t *testing.T) {
	var asked []string
	for match := range 37 {
		g, _ := newGame(games.Setup{Players: make([]string, 3), Options: games.Options{"rounds": "4"}, Seed: 7 + uint64(match), Match: match})
		asked = append(asked, g.(*game).prompts...)
	}
	all := slices.Compact(slices.Sorted(slices.Values(ownPrompts())))
	if slices.Sort(asked); len(slices.Compact(asked)) != 4*37 || len(all) < 150 || all[0] == "" {
		t.Errorf("%d of %d prompts were asked", len(asked), len(all))
	}
}

type party struct {
	games.Game
	out games.Output
}

// until steps with some inputs, and then until there is a packet of an opcode.
func (p *party) until(t *testing.T, op games.Opcode, inputs ...games.Input) games.Packet {
	t.Helper()
	for range 2000 {
		p.out.Messages = nil
		p.Step(inputs, &p.out)
		if i := slices.IndexFunc(p.out.Messages, func(m games.Message) bool { return m.Op == op }); i >= 0 {
			return p.out.Messages[i].Packet
		}
		if inputs = nil; p.out.Result != nil {
			return games.Packet{}
		}
	}
	t.Fatalf("no %#x came", op)
	return games.Packet{}
}

func TestTwoRounds(t *testing.T) {
	options, _ := Type().Resolve(map[string]string{"rounds": "2"})
	g, _ := dealer.Plain(Type(), 1).New(games.Setup{Players: []string{"ann", "bob", "cy", ""}, Options: options})
	p := &party{Game: g}
	opening := []games.Input{{Packet: Prompt("The host's own"), Seat: games.Watcher}}
	for round, want := range [][]int{{200, 100, 0, 0}, {600, 300, 0, 0}} {
		if prompt, _ := smsgPrompt.Read(p.until(t, smsgPrompt.Code, opening...)); (prompt.Text == "The host's own") != (round == 0) {
			t.Errorf("round %d asks %q", round, prompt.Text)
		}
		opening = nil
		answer := func(seat int) games.Input {
			return games.Input{Packet: cmsgAnswer.Packet(sealed{fmt.Sprint("by ", seat)}), Seat: seat}
		}
		p.until(t, games.Refused.Code, answer(0), answer(1), answer(1))
		p.Step(nil, &p.out)
		if seen := fmt.Sprint(p.View(games.Watcher).Form, p.View(2).Form); strings.Contains(seen, "by ") || !strings.Contains(fmt.Sprint(p.View(0).Form), "by 0") {
			t.Errorf("before the vote, the others see %s", seen)
		}
		shown, _ := smsgAnswers.Read(p.until(t, smsgAnswers.Code, answer(2)))
		voteFor := func(author int) games.Packet {
			return cmsgVote.Packet(ballot{slices.Index(shown.Answers, fmt.Sprint("by ", author))})
		}
		if own := p.View(0).Form.Items()[slices.Index(shown.Answers, "by 0")]; own.Send.Op != 0 || own.Note != "yours" {
			t.Errorf("ann sees her own answer as %+v", own)
		}
		// Ann's vote for herself does not count, and the audience counts once.
		scores, _ := smsgScores.Read(p.until(t, smsgScores.Code, games.FromAudience(7, voteFor(1)), games.FromAudience(8, voteFor(1)),
			games.Input{Packet: voteFor(0)}, games.Input{Packet: voteFor(0), Seat: 1}, games.Input{Packet: voteFor(0), Seat: 2}))
		if !slices.Equal(scores.Scores, want) {
			t.Errorf("after round %d the scores are %v, want %v", round, scores.Scores, want)
		}
	}
	if p.until(t, 0); !slices.Equal(p.out.Result.Places, []int{1, 2, 3, 0}) {
		t.Errorf("the places are %v", p.out.Result.Places)
	}
}
