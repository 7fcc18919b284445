// Package eights is Crazy Eights for 2 to 8. No device can see another's hand.
package eights

import "github.com/understudy/understudy/games"

// Cards are numbered suit by suit, from the ace.
const (
	ranks, deckSize = 13, 52
	eight           = 7
	noCard          = -1
)

var (
	suitLetters = []string{"C", "D", "H", "S"}
	suitNames   = []string{"clubs", "diamonds", "hearts", "spades"}
	rankNames   = []string{"A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"}
)

func rankOf(card int) int { return card % ranks }
func suitOf(card int) int { return card / ranks }
func isCard(n int) bool   { return n >= 0 && n < deckSize }

func nameOf(card int) string { return rankNames[rankOf(card)] + suitLetters[suitOf(card)] }

func wholeDeck() (cards []int, names []string) {
	for card := range deckSize {
		cards, names = append(cards, card), append(names, nameOf(card))
	}
	return cards, names
}

const (
	opHand games.Opcode = 0x100 + iota
	opTurn
	opTable
	opPlayed
	opDrew
)

const (
	opPlay games.Opcode = 0x200 + iota
	opSuit
	opDraw
	opPass
	opResign
)

// What MSG_TURN asks for.
const (
	askPlayOrDraw = iota
	askPlayOrPass
	askSuit
)

// Type describes eights.
func Type() *games.Type {
	_, names := wholeDeck()
	card := func(name string) games.Field { return games.Field{Name: name, Kind: games.Enum, Choices: names} }
	cards := func(name string) games.Field {
		return games.Field{Name: name, Kind: games.List, Item: []games.Field{card("")}}
	}
	suit, held := games.Field{Name: "suit", Kind: games.Enum, Choices: suitLetters}, card("card")
	held.Held = true
	return &games.Type{
		Name: "eights", Summary: "Crazy Eights, with hands that only their players see", Rules: 1,
		Help:     "Match the top card's suit or rank, or play an eight. The first with no cards wins",
		MinSeats: 2, MaxSeats: 8, KnowsPlayers: true, HasSecrets: true,
		Options: []games.Option{
			{Name: "cards", Help: "cards in each hand; 0 is seven for two players, and five for more", Default: "0", Max: 6},
			{Name: "turn", Help: "seconds for a turn; 0 is no limit", Default: "60", Max: 3600},
		},
		Inputs: []games.Op{
			{Code: opPlay, Name: "CMSG_PLAY", Fields: []games.Field{held}},
			{Code: opSuit, Name: "CMSG_SUIT", Fields: []games.Field{suit}},
			{Code: opDraw, Name: "CMSG_DRAW"}, {Code: opPass, Name: "CMSG_PASS"}, {Code: opResign, Name: "CMSG_RESIGN"},
		},
		Outputs: []games.Op{
			{Code: opHand, Name: "SMSG_HAND", Private: true, Fields: []games.Field{cards("cards")}},
			{Code: opTurn, Name: "MSG_TURN", Private: true, Fields: []games.Field{
				{Name: "move"}, {Name: "ask", Kind: games.Enum, Choices: []string{"play-or-draw", "play-or-pass", "suit"}}, cards("playable"),
			}},
			{Code: opTable, Name: "SMSG_TABLE", Fields: []games.Field{
				card("top"), suit, {Name: "turn"}, {Name: "stock"}, {Name: "hands", Kind: games.List, Item: []games.Field{{}}},
			}},
			{Code: opPlayed, Name: "SMSG_PLAYED", Fields: []games.Field{{Name: "seat"}, card("card")}},
			{Code: opDrew, Name: "SMSG_DREW", Fields: []games.Field{{Name: "seat"}}},
			games.Refused,
		},
		New: newGame, NewBot: func(int, uint64) games.Bot { return bot{} }, Spaces: spaces,
	}
}
