// Package bomber is a real-time maze game for 2 to 32: plant bombs, break
// blocks, collect power-ups, and be the last one standing.
package bomber

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

const (
	opUpdate games.Opcode = 0x100
	opKill   games.Opcode = 0x101
	opDie    games.Opcode = 0x102
	opRound  games.Opcode = 0x105
	opPlant  games.Opcode = 0x201
)

const (
	maxSeats       = 32
	ticksPerSecond = 1000 / games.TickMillis

	countdownTicks = 15
	entryTicks     = 3 * ticksPerSecond // How long a round takes newcomers.
	intervalTicks  = 2 * ticksPerSecond // Between rounds.
	fuseTicks      = 60
	flameTicks     = 12
	closingTicks   = 30 * ticksPerSecond // For sudden death to fill the arena.

	firstRange, maxRange          = 2, 9
	maxBombs                      = 8
	firstSpeed, speedUp, topSpeed = 40, 5, 60

	blockPercent, powerUpPercent = 65, 30
	nobody                       = -1
)

// Tiles are the characters of SMSG_UPDATE's tiles.
const (
	floor        = '.'
	wall         = 'W'
	block        = 'D'
	bomb         = 'B'
	flame        = '*'
	burningBlock = '%'
	moreBombs    = 'b'
	moreRange    = 'r'
	moreSpeed    = 's'
)

func isPowerUp(tile byte) bool { return tile == moreBombs || tile == moreRange || tile == moreSpeed }
func isOpen(tile byte) bool    { return tile == floor || tile == flame || isPowerUp(tile) }

// Type describes bomber.
func Type() *games.Type {
	t, first := describe(newGame), describe(newGameScoredByWins)
	t.Rules, t.Earlier = 2, []*games.Type{first}
	return t
}

func describe(start func(games.Setup) (games.Game, error)) *games.Type {
	other := []games.Field{{Name: "seat"}, {Name: "name", Kind: games.Text}}
	return &games.Type{
		Name:     "bomber",
		Summary:  "Bombs in a maze, for 2 to 32; last one standing wins",
		Help:     "Drop bombs, hide from the blasts, and be the last one standing",
		Rules:    1,
		MinSeats: 2,
		MaxSeats: maxSeats,
		RealTime: true,
		DropIn:   true,
		Options: []games.Option{
			{Name: "rounds", Help: "rounds in a match; 0 is endless", Default: "5", Max: 1000},
			{Name: "time", Help: "seconds before sudden death", Default: "75", Min: 5, Max: 3600},
			walk.ArbiterOption(),
		},
		Inputs: []games.Op{walk.MoveOp(), {Code: opPlant, Name: "CMSG_PLANT"}},
		Outputs: append([]games.Op{
			{Code: opUpdate, Name: "SMSG_UPDATE", Fields: []games.Field{
				{Name: "seat"}, {Name: "round"}, {Name: "playing", Kind: games.Bool}, {Name: "ticks_left"},
				{Name: "width"}, {Name: "height"}, {Name: "tiles", Kind: games.Text},
				walk.PlayersField("bombs", "range", "score"),
				{Name: "bombs", Kind: games.List, Item: []games.Field{{Name: "x"}, {Name: "y"}, {Name: "fuse"}, {Name: "range"}}},
			}},
			{Code: opKill, Name: "SMSG_KILL", Fields: other},
			{Code: opDie, Name: "SMSG_DIE", Fields: other},
			{Code: opRound, Name: "SMSG_ROUND", Fields: []games.Field{{Name: "round"}, {Name: "winner"}}},
		}, walk.ContestOps()...),
		Signals: &games.Signals{},
		New:     start,
		NewBot:  newBot,
		Spaces:  spaces,
	}
}
