// Package gomoku is five in a row for two, under freestyle, standard, renju or
// caro rules, with clocks and the Swap2 opening.
package gomoku

import (
	"math"

	"github.com/understudy/understudy/games"
)

const (
	opGameBegin  games.Opcode = 0x100
	opTurn       games.Opcode = 0x101
	opPlayed     games.Opcode = 0x102
	opGameEnd    games.Opcode = 0x103
	opIllegal    games.Opcode = 0x104
	opServerFull games.Opcode = 0x105
	opPlace      games.Opcode = 0x200
	opResign     games.Opcode = 0x201
	opSwap       games.Opcode = 0x202
	opOffer      games.Opcode = 0x203
)

const (
	minSize, maxSize = 5, 50
	// unlimited is the time left with no clock, as Gomocup engines know it.
	unlimited = math.MaxInt32
	// A day of ticks, in milliseconds, still fits 32 bits.
	maxClockSeconds = 24 * 60 * 60
)

// A phase is what the player to move is asked for.
type phase int

const (
	playing       phase = iota
	opening             // Place one of Swap2's first three stones.
	choosing            // Swap, play White, or offer.
	offering            // Place one of the two offered stones.
	choosingAgain       // Swap or play White.
)

// The values of MSG_GAMEEND's result.
const (
	resultWin = iota
	resultLoss
	resultDraw
	resultDeserter
)

// ruleNames is in the order of rules.Rule.
func ruleNames() []string { return []string{"freestyle", "standard", "renju", "caro", "caro5"} }

// Type describes gomoku.
func Type() *games.Type {
	point := []games.Field{{Name: "x"}, {Name: "y"}}
	reason := games.Field{Name: "reason", Kind: games.Text}
	return &games.Type{
		Name:     "gomoku",
		Summary:  "Five in a row, for two",
		Help:     "Take turns to place a stone. The first with five in a row wins",
		Rules:    1,
		MinSeats: 2,
		MaxSeats: 2,
		Options: []games.Option{
			{Name: "size", Help: "points along a side", Default: "15", Min: minSize, Max: maxSize},
			{Name: "rule", Help: "what wins; caro5 is caro with exactly five", Default: "freestyle", Choices: ruleNames()},
			{Name: "opening", Help: "how colours are settled", Default: "none", Choices: []string{"none", "swap2"}},
			{Name: "turn", Help: "seconds for a move; 0 is no limit", Default: "300", Max: maxClockSeconds},
			{Name: "match", Help: "seconds for all of a player's moves; 0 is no limit", Default: "0", Max: maxClockSeconds},
			{Name: "foul", Help: "what follows an illegal move", Default: "retry", Choices: []string{"retry", "lose"}},
			{Name: "moves", Help: "stones after which it is a draw; 0 is a full board", Default: "0", Max: maxSize * maxSize},
		},
		Inputs: []games.Op{
			{Code: opPlace, Name: "CMSG_TURN", Fields: point},
			{Code: opResign, Name: "CMSG_RESIGN"},
			{Code: opSwap, Name: "CMSG_SWAP"},
			{Code: opOffer, Name: "CMSG_OFFER"},
		},
		Outputs: []games.Op{
			{Code: opGameBegin, Name: "MSG_GAMEBEGIN", Fields: []games.Field{
				{Name: "size"},
				{Name: "rule", Kind: games.Enum, Choices: ruleNames()},
				{Name: "colour", Kind: games.Enum, Choices: []string{"none", "black", "white"}},
				{Name: "moves", Kind: games.List, Item: point},
			}},
			{Code: opTurn, Name: "MSG_TURN", Fields: []games.Field{
				{Name: "time_left_ms"},
				{Name: "match_left_ms"},
				{Name: "phase", Kind: games.Enum, Choices: []string{"play", "open", "choose", "offer", "choose-again"}},
			}},
			{Code: opPlayed, Name: "MSG_PLAYED", Fields: point},
			{Code: opGameEnd, Name: "MSG_GAMEEND", Fields: []games.Field{
				{Name: "result", Kind: games.Enum, Choices: []string{"win", "loss", "draw", "deserter"}},
				reason,
			}},
			{Code: opIllegal, Name: "MSG_ILLEGAL", Fields: []games.Field{reason}},
			{Code: opServerFull, Name: "MSG_SERVERFULL"},
		},
		Signals: &games.Signals{Turn: opTurn, Refusal: opIllegal, Resign: opResign, RoomFull: opServerFull, Forfeit: foul},
		New:     newGame,
		NewBot:  newBot,
		Spaces:  spaces,
	}
}
