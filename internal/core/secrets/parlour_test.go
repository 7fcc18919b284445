package secrets_test

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// parlour uses every call on a few cards, and panics if a dealer gets one wrong.
type parlour struct {
	games.Secrets
	players []string
	stock   []games.Secret
	hands   [][]games.Secret
	played  []int
	// expected has the number that each reveal must give, or -1.
	expected []int
	moves    int
}

const parlourCards, parlourMoves = 7, 14

type (
	heldCard struct {
		Card int `secret:"held"`
	}
	// sealedGuess says in the open what its pick must give.
	sealedGuess struct {
		Tenfold int
		Index   int `secret:"sealed"`
	}
	choices struct{ Cards []int }
)

var (
	opDraw  = games.Declare[struct{}](0x200, "DRAW")
	opPlay  = games.Declare[heldCard](0x201, "PLAY")
	opGuess = games.Declare[sealedGuess](0x202, "GUESS")
	opHand  = games.Declare[choices](0x100, "HAND")
)

func parlourType() *games.Type {
	return &games.Type{
		Name: "parlour", Rules: 1, MinSeats: 1, MaxSeats: 8, HasSecrets: true,
		Inputs: []games.Op{opDraw.Op, opPlay.Op, opGuess.Op}, Outputs: []games.Op{opHand.Op, games.Refused},
		New: func(s games.Setup) (games.Game, error) {
			g := &parlour{players: s.Players}
			g.deal()
			return g, nil
		},
		NewBot: func(int, uint64) games.Bot { return new(parlourBot) },
	}
}

func (g *parlour) deal() {
	g.stock, g.hands, g.played, g.expected = g.Shuffle(g.Wrap(0, 1, 2, 3, 4, 5, 6)), make([][]games.Secret, len(g.players)), nil, nil
	for seat := range min(len(g.players), 3) {
		g.draw(seat)
	}
}

func (g *parlour) draw(seat int) {
	if len(g.stock) == 0 {
		g.stock, g.played = g.Shuffle(g.Wrap(g.played...)), nil
	}
	if len(g.stock) > 0 {
		g.Show(g.stock[0], seat)
		g.hands[seat], g.stock = append(g.hands[seat], g.stock[0]), g.stock[1:]
	}
}

func (g *parlour) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		switch in.Op {
		case games.OpNewDeal:
			g.deal()
		case games.OpLeft:
			g.players[in.Seat] = ""
		case games.OpRevealed:
			if got := games.ReadRevealed(in.Data)[0].Number; got != g.expected[0] {
				panic(fmt.Sprintf("a pick gave %d, and not %d", got, g.expected[0]))
			}
			g.expected = g.expected[1:]
		case opDraw.Code:
			g.draw(in.Seat)
		case opPlay.Code:
			card, _ := opPlay.Read(in.Packet)
			if i := slices.Index(g.hands[in.Seat], in.Secret); i < 0 {
				out.Refuse(in.Seat, "it is not in your hand")
			} else if slices.Contains(g.played, card.Card) || card.Card >= parlourCards {
				panic(fmt.Sprintf("card %d is played twice, or is none", card.Card))
			} else {
				g.Forget(in.Secret)
				g.hands[in.Seat], g.played = slices.Delete(g.hands[in.Seat], i, i+1), append(g.played, card.Card)
			}
		case opGuess.Code:
			guess, _ := opGuess.Read(in.Packet)
			from := g.Wrap(0, 10)
			picked := g.Pick(in.Secret, from)
			g.Reveal(picked)
			g.Forget(append(from, picked, in.Secret)...)
			g.expected = append(g.expected, guess.Tenfold)
		}
		if in.Op >= games.FirstOpcode {
			g.moves++
		}
	}
	if g.moves >= parlourMoves && len(g.expected) == 0 {
		out.Result = games.ByScore(g.players, make([]int, len(g.players)), "enough")
	}
}

func (g *parlour) readable(seat int) (cards []int) {
	for i := 0; seat >= 0 && i < len(g.hands[seat]); i++ {
		if v, ok := g.Read(g.hands[seat][i]); ok {
			cards = append(cards, v.Number)
		}
	}
	return cards
}

func (g *parlour) View(seat int) games.View {
	var items []games.Item
	if seat >= 0 && g.moves < parlourMoves {
		draw := games.Item{Send: opDraw.Packet(struct{}{})}
		items = []games.Item{draw, draw, draw, {Send: opGuess.Packet(sealedGuess{10 * (g.moves % 2), g.moves % 2})}}
		for _, card := range g.readable(seat) {
			items = append(items, games.Item{Label: "card", Send: opPlay.Packet(heldCard{card})})
		}
	}
	return games.View{Form: &games.Form{Groups: []games.Group{{Items: items}}}}
}

func (g *parlour) Observe(seat int) []games.Packet {
	return []games.Packet{opHand.Packet(choices{g.readable(seat)})}
}

func (g *parlour) Save(w *games.Writer)       { games.SaveAll(w, g) }
func (g *parlour) Load(r *games.Reader) error { return games.LoadAll(r, g) }

// A parlourBot moves every two seconds.
type parlourBot struct{ asked int }

func (b *parlourBot) Act(observation []games.Packet) []games.Packet {
	if b.asked++; b.asked%50 != 0 {
		return nil
	}
	if hand, _ := opHand.Read(observation[0]); len(hand.Cards) > 0 {
		return []games.Packet{opPlay.Packet(heldCard{hand.Cards[0]})}
	}
	return []games.Packet{opDraw.Packet(struct{}{})}
}
