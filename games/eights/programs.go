package eights

import (
	"slices"

	"github.com/understudy/understudy/games"
)

// botSteps is how long the built-in AI waits for its turn when people play, so that they can follow.
const botSteps = 22

func (g *game) ask() int {
	switch {
	case g.phase == naming:
		return askSuit
	case g.phase == drawn || !g.canDraw():
		return askPlayOrPass
	}
	return askPlayOrDraw
}

func withList(p games.Packet, numbers []int) games.Packet {
	w := games.Writer{Data: p.Data}
	w.Count(len(numbers))
	return games.Packet{Op: p.Op, Data: append(w.Data, games.NewPacket(0, numbers...).Data...)}
}

func readList(r *games.Reader) (cards []int) {
	for range r.Count(deckSize) {
		cards = append(cards, r.IntIn(0, deckSize-1))
	}
	return cards
}

func (g *game) table() games.Packet {
	sizes := make([]int, len(g.seats))
	for seat, s := range g.seats {
		sizes[seat] = len(s.hand)
	}
	return withList(games.NewPacket(opTable, g.top(), g.suit, g.turn.Seat, len(g.stock)), sizes)
}

// isAsked waits for the whole hand to be readable.
func (g *game) isAsked(seat, unread int) bool {
	waits := seat >= 0 && g.seats[seat].bot && g.turn.Taken < botSteps && slices.ContainsFunc(g.seats, func(s player) bool { return s.person })
	return g.isTurnOf(seat) && unread == 0 && !waits
}

func (g *game) Observe(seat int) (packets []games.Packet) {
	if g.top() == noCard {
		return nil
	}
	packets = append(packets, g.table())
	cards, unread := g.hand(seat)
	if seat >= 0 && unread == 0 {
		packets = append(packets, withList(games.Packet{Op: opHand}, cards))
	}
	if g.isAsked(seat, unread) {
		playable := slices.DeleteFunc(cards, func(card int) bool { return !g.mayPlay(seat, card) })
		packets = append(packets, withList(games.NewPacket(opTurn, g.moves, g.ask()), playable))
	}
	return packets
}

// bot stays in its longest suit, sheds high cards first, and keeps its eights for when it has nothing else.
type bot struct{}

func (bot) Act(observation []games.Packet) []games.Packet {
	if len(observation) != 3 {
		return nil
	}
	var length [4]int
	for _, card := range readList(&games.Reader{Data: observation[1].Data}) {
		if rankOf(card) != eight {
			length[suitOf(card)]++
		}
	}
	worth := func(card int) int {
		if rankOf(card) == eight {
			return 0
		}
		return ranks*length[suitOf(card)] + rankOf(card)
	}
	turn := games.Reader{Data: observation[2].Data}
	switch _, ask, playable := turn.Int(), turn.Int(), readList(&turn); {
	case ask == askSuit:
		return []games.Packet{games.NewPacket(opSuit, slices.Index(length[:], slices.Max(length[:])))}
	case len(playable) > 0:
		return []games.Packet{games.NewPacket(opPlay, slices.MaxFunc(playable, func(a, b int) int { return worth(a) - worth(b) }))}
	case ask == askPlayOrDraw:
		return []games.Packet{{Op: opDraw}}
	}
	return []games.Packet{{Op: opPass}}
}

// A percept's rows, each of 52, are the hand, the top card, the rest of the pile, the suit to follow,
// and the sizes of the stock and then of the hands, from the seat's own round the table.
const handRow, topRow, pileRow, suitRow, sizesRow, rows = 0, 1, 2, 3, 4, 5

// The actions are the cards, then the suits, then these.
const drawAction, passAction = deckSize + 4, deckSize + 5

func spaces(games.Options, int) games.Spaces {
	s := games.Spaces{Shape: []int{rows, deckSize}}
	add := func(name string, p games.Packet) {
		s.Actions = append(s.Actions, games.Action{Name: name, Inputs: []games.Packet{p}})
	}
	for card := range deckSize {
		add(nameOf(card), games.NewPacket(opPlay, card))
	}
	for suit, name := range suitNames {
		add(name, games.NewPacket(opSuit, suit))
	}
	add("draw", games.Packet{Op: opDraw})
	add("pass", games.Packet{Op: opPass})
	return s
}

func (g *game) Perceive(seat int, p *games.Percept) {
	row := func(i int) []byte { return p.Array[i*deckSize:][:deckSize] }
	cards, unread := g.hand(seat)
	asked := g.isAsked(seat, unread)
	for _, card := range cards {
		if row(handRow)[card] = 1; asked && g.mayPlay(seat, card) {
			p.Mask[card] = 1
		}
	}
	for i, card := range g.pile {
		if i == len(g.pile)-1 {
			row(topRow)[card], row(suitRow)[g.suit] = 1, 1
		} else {
			row(pileRow)[card] = 1
		}
	}
	row(sizesRow)[0] = byte(len(g.stock))
	for i := range g.seats {
		row(sizesRow)[1+i] = byte(len(g.seats[(seat+i)%len(g.seats)].hand))
	}
	switch {
	case g.phase == over:
		if p.Return = -1; g.seats[seat].won {
			p.Return = 1
		}
	case !asked:
	case g.ask() == askSuit:
		copy(p.Mask[deckSize:], []byte{1, 1, 1, 1})
	case g.ask() == askPlayOrDraw:
		p.Mask[drawAction] = 1
	default:
		p.Mask[passAction] = 1
	}
}
