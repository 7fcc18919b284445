package eights

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	stepsASecond = 1000 / games.TickMillis
	// awaySteps is all that a turn waits for a player who is away, if the others are two or more.
	awaySteps = 10 * stepsASecond
	// maxMoves ends a hand in which nobody is trying to win.
	maxMoves = 2000
)

type phase int

const (
	dealing phase = iota
	playing
	// drawn: the player has drawn, and may now play or pass.
	drawn
	// naming: the player has played an eight, and names a suit.
	naming
	// counting: the hands that are left are being revealed.
	counting
	over
)

type game struct {
	games.Secrets
	players  []string // "" for an empty seat
	seats    []player
	handSize int

	phase phase
	turn  games.Turn
	stock []games.Secret
	// pile has the cards played, the top last. suit is the one to follow.
	pile []int
	suit int
	// passes counts the turns running in which nobody could draw, and nobody played.
	moves, passes int
	// news is the last move in words, and sound that of it.
	news, sound string
}

type player struct {
	hand []games.Secret
	// left has its cards once they have been counted.
	left                          []int
	began, away, person, bot, won bool
}

func newGame(setup games.Setup) (games.Game, error) {
	g := &game{
		players: setup.Players, seats: make([]player, len(setup.Players)), handSize: setup.Options.Int("cards"),
		turn: games.Turn{Seat: len(setup.Players) - 1, Steps: setup.Options.Int("turn") * stepsASecond},
	}
	for seat, name := range g.players {
		g.seats[seat].began = name != ""
	}
	for range setup.Match%max(g.playing(), 1) + 1 {
		g.turn.Pass(g.players)
	}
	g.deal()
	return g, nil
}

func (g *game) playing() (count int) {
	for _, name := range g.players {
		if name != "" {
			count++
		}
	}
	return count
}

func (g *game) shuffled(cards []int) []games.Secret {
	wrapped := g.Wrap(cards...)
	defer g.Forget(wrapped...)
	return g.Shuffle(wrapped)
}

func (g *game) deal() {
	cards, _ := wholeDeck()
	g.phase, g.stock, g.pile, g.passes, g.turn.Taken = dealing, g.shuffled(cards), nil, 0, 0
	size := g.handSize
	if size == 0 && g.playing() == 2 {
		size = 7
	} else if size == 0 {
		size = 5
	}
	for seat, name := range g.players {
		for g.seats[seat].hand = nil; name != "" && len(g.seats[seat].hand) < size; {
			g.take(seat)
		}
	}
	g.Reveal(g.stock[0])
	g.Forget(g.stock[0])
	g.stock = g.stock[1:]
	g.tell("shuffle", "")
}

func (g *game) take(seat int) {
	g.Show(g.stock[0], seat)
	g.seats[seat].hand, g.stock = append(g.seats[seat].hand, g.stock[0]), g.stock[1:]
}

func (g *game) tell(sound, format string, args ...any) {
	g.moves, g.sound, g.news = g.moves+1, sound, fmt.Sprintf(format, args...)
}

func (g *game) top() int {
	if len(g.pile) == 0 {
		return noCard
	}
	return g.pile[len(g.pile)-1]
}

func (g *game) underWay() bool { return g.phase >= playing && g.phase <= naming }

func (g *game) fits(card int) bool {
	return isCard(card) && (rankOf(card) == eight || suitOf(card) == g.suit || rankOf(card) == rankOf(g.top()))
}

func (g *game) canDraw() bool { return len(g.stock) > 0 || len(g.pile) > 1 }

func (g *game) Step(inputs []games.Input, out *games.Output) {
	before := g.moves
	for _, in := range inputs {
		if g.phase != over {
			g.hear(in, out)
		}
	}
	if g.underWay() && g.turnIsUp() {
		g.forfeitTurn(out)
	}
	if g.underWay() && (g.passes >= g.playing() || g.moves >= maxMoves) {
		g.countHands()
	}
	if g.moves != before && g.top() != noCard {
		out.Send(games.Everyone, g.table())
	}
}

func (g *game) turnIsUp() bool {
	g.turn.Taken = min(g.turn.Taken+1, max(g.turn.Steps, awaySteps))
	return g.turn.Taken == g.turn.Steps || g.turn.Taken >= awaySteps && g.seats[g.turn.Seat].away && g.playing() > 2
}

func (g *game) hear(in games.Input, out *games.Output) {
	switch {
	case in.Op == games.OpNewDeal && g.phase == counting: // Nobody escapes a lost hand so.
		scores := make([]int, len(g.seats))
		for seat, s := range g.seats {
			scores[seat] = -len(s.hand)
		}
		g.end(scores, "the fewest cards in hand", out)
	case in.Op == games.OpNewDeal:
		g.deal()
	case in.Op == games.OpRevealed:
		g.see(games.ReadRevealed(in.Data), out)
	case in.Seat < 0 || in.Seat >= len(g.players) || g.players[in.Seat] == "":
	case in.Op == games.OpIdentity:
		s := &g.seats[in.Seat]
		s.bot = games.ReadIdentity(in.Data).Bot
		s.person = !s.bot
	case in.Op == games.OpAway || in.Op == games.OpBack:
		g.seats[in.Seat].away = in.Op == games.OpAway
	case in.Op == games.OpLeft || in.Op == opResign:
		g.drop(in.Seat, out)
	case in.Op >= games.FirstOpcode:
		if problem := g.move(in, out); problem != "" {
			out.Refuse(in.Seat, problem)
		}
	}
}

// move returns why it is refused, or "".
func (g *game) move(in games.Input, out *games.Output) string {
	r := games.Reader{Data: in.Data}
	switch {
	case !g.underWay() || in.Seat != g.turn.Seat:
		return "it is not your turn"
	case (in.Op == opSuit) != (g.phase == naming):
		return "name a suit after an eight, and only then"
	case in.Op == opPlay:
		return g.play(in.Secret, r.Int(), out)
	case in.Op == opSuit:
		suit := r.IntIn(0, len(suitNames)-1)
		if r.End() != nil {
			return "there is no such suit"
		}
		g.suit = suit
		g.tell("ding", "%s calls for %s", g.players[in.Seat], suitNames[suit])
		g.nextTurn()
	case in.Op == opDraw && g.phase == playing && g.canDraw():
		g.draw(out)
	case in.Op == opPass && (g.phase == drawn || !g.canDraw()):
		g.pass()
	default:
		return "draw one card, and then play or pass"
	}
	return ""
}

func (g *game) play(secret games.Secret, card int, out *games.Output) string {
	seat := g.turn.Seat
	s := &g.seats[seat]
	i := slices.Index(s.hand, secret)
	switch {
	case i < 0:
		return "you do not hold that card"
	case !g.fits(card):
		return fmt.Sprintf("play %s, a %s or an eight", suitNames[g.suit], rankNames[rankOf(g.top())])
	}
	g.Forget(secret)
	s.hand, g.pile, g.suit, g.passes = slices.Delete(s.hand, i, i+1), append(g.pile, card), suitOf(card), 0
	g.tell("card", "%s played the %s of %s", g.players[seat], rankNames[rankOf(card)], suitNames[suitOf(card)])
	out.Send(games.Everyone, games.NewPacket(opPlayed, seat, card))
	switch {
	case len(s.hand) == 0:
		g.countHands()
	case rankOf(card) == eight:
		g.phase, g.turn.Taken = naming, 0
	default:
		g.nextTurn()
	}
	return ""
}

func (g *game) draw(out *games.Output) {
	sound := "deal"
	if len(g.stock) == 0 {
		g.stock, g.pile, sound = g.shuffled(g.pile[:len(g.pile)-1]), []int{g.top()}, "shuffle"
	}
	g.take(g.turn.Seat)
	g.phase, g.turn.Taken, g.passes = drawn, 0, 0
	g.tell(sound, "%s drew a card", g.players[g.turn.Seat])
	out.Send(games.Everyone, games.NewPacket(opDrew, g.turn.Seat))
}

func (g *game) pass() {
	if g.phase == playing {
		g.passes++
	}
	g.tell("", "%s passed", g.players[g.turn.Seat])
	g.nextTurn()
}

func (g *game) forfeitTurn(out *games.Output) {
	name := g.players[g.turn.Seat]
	if g.phase == playing && g.canDraw() {
		g.draw(out)
	}
	g.pass()
	g.news = name + " ran out of time"
}

func (g *game) nextTurn() {
	g.phase = playing
	g.turn.Pass(g.players)
}

// drop shuffles a leaver's cards back into the stock.
func (g *game) drop(seat int, out *games.Output) {
	name := g.players[seat]
	g.players[seat] = ""
	if g.tell("", "%s left the game", name); g.playing() < 2 {
		g.end(make([]int, len(g.players)), name+" left", out)
		return
	}
	if g.phase == counting {
		return
	}
	loose := slices.Concat(g.stock, g.seats[seat].hand)
	g.stock, g.seats[seat].hand = g.Shuffle(loose), nil
	g.Forget(loose...)
	if seat == g.turn.Seat && g.phase == dealing {
		g.turn.Pass(g.players)
	} else if seat == g.turn.Seat {
		g.nextTurn()
	}
}

func (g *game) countHands() {
	var held []games.Secret
	for _, s := range g.seats {
		held = append(held, s.hand...)
	}
	g.phase = counting
	g.Reveal(held...)
}

// see takes the first card of the pile, or the hands that are left.
func (g *game) see(values []games.Value, out *games.Output) {
	cardOf := func(v games.Value) int { return min(max(v.Number, 0), deckSize-1) } // Only a false deal has another.
	if g.phase == dealing && len(values) == 1 {
		g.phase, g.pile, g.suit = playing, []int{cardOf(values[0])}, suitOf(cardOf(values[0]))
		g.tell("deal", "")
	}
	if g.phase != counting {
		return
	}
	scores, reason := make([]int, len(g.seats)), "the fewest points in hand"
	for seat := range g.seats {
		s := &g.seats[seat]
		for _, v := range values[:min(len(s.hand), len(values))] {
			s.left, scores[seat] = append(s.left, cardOf(v)), scores[seat]-points(cardOf(v))
		}
		if values = values[len(s.left):]; len(s.hand) == 0 && g.players[seat] != "" {
			reason = "out of cards"
		}
	}
	g.end(scores, reason, out)
}

func points(card int) int {
	if rankOf(card) == eight {
		return 50
	}
	return min(rankOf(card)+1, 10)
}

// end puts last those who left or resigned.
func (g *game) end(scores []int, reason string, out *games.Output) {
	g.phase, g.moves, g.sound, out.Result = over, g.moves+1, "win", games.ByScore(g.players, scores, reason)
	lowest := slices.Min(scores)
	for seat, s := range g.seats {
		if g.seats[seat].won = out.Result.Places[seat] == 1; s.began && g.players[seat] == "" {
			out.Result.Places[seat], scores[seat] = g.playing()+1, lowest-1
		}
	}
}

func (g *game) Save(w *games.Writer)       { games.SaveAll(w, g) }
func (g *game) Load(r *games.Reader) error { return games.LoadAll(r, g) }
