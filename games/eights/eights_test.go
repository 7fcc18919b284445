package eights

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
	if err := gametest.Check(Type(), gametest.Options{Ticks: 150, Set: map[string]string{"turn": "1"}}); err != nil {
		t.Fatal(err)
	}
}

type table struct {
	games.Game
	*game
	out games.Output
}

func deal(t *testing.T, seed uint64, players ...string) *table {
	options, _ := Type().Resolve(nil)
	dealt, err := dealer.Plain(Type(), 1).New(games.Setup{Players: players, Options: options, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	m := &table{Game: dealt, game: dealer.RulesOf(dealt).(*game)}
	m.step()
	m.step()
	return m
}

func (m *table) step(inputs ...games.Input) {
	m.out.Messages = nil
	m.Game.Step(inputs, &m.out)
}

func (m *table) observe(seat int) []games.Packet { return m.Game.(games.Observer).Observe(seat) }

func (m *table) cards(seat int) []int { return readList(&games.Reader{Data: m.observe(seat)[1].Data}) }

func TestBotsPlayAHandOutWithEachCardOnce(t *testing.T) {
	for seed := range uint64(60) {
		m := deal(t, seed, slices.Repeat([]string{"bot"}, 2+int(seed%7))...)
		for steps := 0; m.out.Result == nil; steps++ {
			var inputs []games.Input
			for _, p := range (bot{}).Act(m.observe(m.turn.Seat)) {
				inputs = append(inputs, games.Input{Packet: p, Seat: m.turn.Seat})
			}
			m.step(inputs...)
			if slices.ContainsFunc(m.out.Messages, func(p games.Message) bool { return p.Op == games.Refused.Code }) || steps > 3*maxMoves {
				t.Fatalf("seed %d: a bot was refused, or the hand does not end", seed)
			}
		}
		seen := slices.Clone(m.pile)
		for seat, s := range m.seats {
			if seen = append(seen, s.left...); len(s.left) == 0 && m.out.Result.Places[seat] != 1 {
				t.Errorf("seed %d: seat %d went out, and has place %d", seed, seat, m.out.Result.Places[seat])
			}
			if shown := fmt.Sprint(m.showdown()); len(s.left) > 0 && !strings.Contains(shown, fmt.Sprintf("scores %d ", m.out.Result.Scores[seat])) {
				t.Errorf("seed %d: the scores are %v, and the showdown %s", seed, m.out.Result.Scores, shown)
			}
		}
		if slices.Sort(seen); len(slices.Compact(seen))+len(m.stock) != deckSize {
			t.Errorf("seed %d: %d cards were seen, and %d are in the stock", seed, len(seen), len(m.stock))
		}
	}
}

func TestOnlyACardThatIsHeldAndFitsIsPlayed(t *testing.T) {
	m := deal(t, 1, "ann", "bob")
	misfit := m.cards(0)[slices.IndexFunc(m.cards(0), func(card int) bool { return !m.fits(card) })]
	for _, in := range []games.Input{
		{Packet: games.NewPacket(opPlay, misfit)}, {Packet: games.NewPacket(opPlay, m.cards(1)[0])},
		{Packet: games.Packet{Op: opPass}}, {Packet: games.NewPacket(opSuit, 1)}, {Packet: games.Packet{Op: opDraw}, Seat: 1},
	} {
		if m.step(in); len(m.out.Messages) != 1 || m.out.Messages[0].Op != games.Refused.Code || len(m.pile) != 1 || m.turn.Seat != 0 {
			t.Errorf("%v was answered by %v", in, m.out.Messages)
		}
	}
	if len(m.cards(0)) != 7 || len(m.observe(games.Watcher)) != 1 {
		t.Errorf("ann holds %v, and a watcher observes %v", m.cards(0), m.observe(games.Watcher))
	}
}

func TestOneWhoResignsIsLastAndItsCardsGoBack(t *testing.T) {
	m := deal(t, 1, "ann", "bob", "cy")
	m.step(games.Input{Packet: games.Packet{Op: opResign}})
	if len(m.stock) != deckSize-11 || m.turn.Seat != 1 || m.out.Result != nil {
		t.Fatalf("the stock has %d, and seat %d is to play", len(m.stock), m.turn.Seat)
	}
	if m.step(games.Input{Packet: games.Packet{Op: games.OpLeft}, Seat: 1}); !slices.Equal(m.out.Result.Places, []int{2, 2, 1}) {
		t.Errorf("the places are %v", m.out.Result.Places)
	}
}

func TestABotTakesAboutASecondWhenPeoplePlay(t *testing.T) {
	for _, people := range []bool{false, true} {
		m, waited := deal(t, 1, "bot", "other"), 0
		m.step(games.Input{Packet: games.Identity{Bot: true}.Packet()}, games.Input{Packet: games.Identity{Bot: !people}.Packet(), Seat: 1})
		for ; len((bot{}).Act(m.observe(0))) == 0; waited++ {
			m.step()
		}
		if people != (waited > 15 && waited < 30) {
			t.Errorf("with people %v, it waited %d steps", people, waited)
		}
	}
}
