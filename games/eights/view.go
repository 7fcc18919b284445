package eights

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// hand returns the cards of a seat that this device can read, sorted, and how many it cannot yet.
func (g *game) hand(seat int) (cards []int, unread int) {
	if seat < 0 {
		return nil, 0
	}
	for _, secret := range g.seats[seat].hand {
		if v, ok := g.Read(secret); ok && isCard(v.Number) {
			cards = append(cards, v.Number)
		}
	}
	slices.Sort(cards)
	return cards, len(g.seats[seat].hand) - len(cards)
}

func (g *game) isTurnOf(seat int) bool { return g.underWay() && seat == g.turn.Seat }

func (g *game) mayPlay(seat, card int) bool {
	return g.isTurnOf(seat) && g.phase != naming && g.fits(card)
}

func (g *game) View(seat int) games.View {
	form := &games.Form{Heading: g.heading(seat), Groups: []games.Group{g.company(), g.middle(seat)}}
	if g.news != "" {
		form.Lines = []games.Line{{Text: g.news, Colour: games.Dim}}
	}
	if g.underWay() && g.turn.Steps > 0 {
		form.MillisLeft, form.MillisAllowed = max(g.turn.Steps-g.turn.Taken, 0)*games.TickMillis, g.turn.Steps*games.TickMillis
	}
	if g.phase == over {
		form.Groups = append(form.Groups[:1], g.showdown()...)
	} else if seat >= 0 && g.players[seat] != "" {
		form.Groups = append(form.Groups, g.choices(seat)...)
	}
	view := games.View{Status: form.Heading, Form: form}
	if g.sound != "" {
		view.Cues = []games.Cue{{ID: uint64(2 * g.moves), Sound: g.sound}}
	}
	if g.isTurnOf(seat) && g.phase == playing {
		view.Cues = append(view.Cues, games.Cue{ID: uint64(2*g.moves + 1), Sound: "turn"})
	}
	return view
}

func (g *game) heading(seat int) string {
	switch mine := g.isTurnOf(seat); {
	case g.phase == dealing:
		return "Shuffling…"
	case !g.underWay():
		return "The hand is over"
	case mine && g.phase == naming:
		return "Name a suit"
	case mine:
		return "Your turn"
	case g.phase == naming:
		return g.players[g.turn.Seat] + " names a suit"
	}
	return g.players[g.turn.Seat] + " to play"
}

func (g *game) company() (group games.Group) {
	for seat, name := range g.players {
		item := games.Item{Kind: games.Player, Label: name, Colour: games.SeatColour(seat), Count: len(g.seats[seat].hand), Marked: g.isTurnOf(seat)}
		if g.seats[seat].away {
			item.Note = "away"
		} else if item.Count == 1 && g.underWay() {
			item.Note = "last card!"
		}
		if name != "" {
			group.Items = append(group.Items, item)
		}
	}
	return group
}

func (g *game) middle(seat int) games.Group {
	stock := games.Item{Kind: games.Card, Count: len(g.stock)}
	if g.isTurnOf(seat) && g.phase == playing && g.canDraw() {
		stock.Note, stock.Send = "Draw", games.Packet{Op: opDraw}
	}
	items := []games.Item{stock}
	if top := g.top(); top != noCard {
		items = append(items, games.Item{Kind: games.Card, Label: nameOf(top)})
		if rankOf(top) == eight && g.phase != naming {
			items = append(items, games.Item{Kind: games.Card, Label: suitLetters[g.suit], Note: "to follow"})
		}
	}
	return games.Group{Items: items}
}

func (g *game) choices(seat int) (groups []games.Group) {
	if g.isTurnOf(seat) && g.phase == naming {
		suits := games.Group{Label: "Which suit is next?"}
		for suit, letter := range suitLetters {
			suits.Items = append(suits.Items, games.Item{Kind: games.Card, Label: letter, Send: games.NewPacket(opSuit, suit)})
		}
		groups = append(groups, suits)
	}
	hand := games.Group{Label: "Your hand"}
	cards, unread := g.hand(seat)
	for _, card := range cards {
		item := games.Item{Kind: games.Card, Label: nameOf(card)}
		if g.mayPlay(seat, card) {
			item.Send = games.NewPacket(opPlay, card)
		}
		hand.Items = append(hand.Items, item)
	}
	hand.Items = append(hand.Items, slices.Repeat([]games.Item{{Kind: games.Card}}, unread)...)
	if groups = append(groups, hand); g.isTurnOf(seat) && g.ask() == askPlayOrPass {
		groups = append(groups, games.Group{Items: []games.Item{{Label: "Pass", Send: games.Packet{Op: opPass}}}})
	}
	return groups
}

func (g *game) showdown() (groups []games.Group) {
	for seat, s := range g.seats {
		group, held := games.Group{}, 0
		for _, card := range slices.Sorted(slices.Values(s.left)) {
			group.Items = append(group.Items, games.Item{Kind: games.Card, Label: nameOf(card)})
			held += points(card)
		}
		if held > 0 && g.players[seat] != "" {
			group.Label = fmt.Sprintf("%s scores -%d", g.players[seat], held)
			groups = append(groups, group)
		}
	}
	return groups
}
