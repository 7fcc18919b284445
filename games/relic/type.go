// Package relic is a treasure hunt on a large map, for up to 256 players who
// come and go.
package relic

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

const (
	opUpdate games.Opcode = 0x100
	// These are sent only in a world.
	opWorld, opRace games.Opcode = 0x101, 0x102
)

const (
	maxSeats       = 256
	maxSize        = 4096
	ticksPerSecond = 1000 / games.TickMillis

	// A player sees less far than world.CellSize, so all in sight is active.
	sightX, sightY          = 12, 8
	sightWidth, sightHeight = 2*sightX + 1, 2*sightY + 1

	slowSpeed, usualSpeed, topSpeed = 20, 48, 60
	slowTicks, fastTicks            = ticksPerSecond, 8 * ticksPerSecond
	npcPace                         = 12 // Ticks to a step.
)

// The values of a thing's kind in SMSG_UPDATE. Up to relic they are also the
// State of a world.Object.
const (
	flower = iota
	coin
	gem
	relic
	shrine
	npc
)

var points = [...]int{coin: 1, gem: 5, relic: 25}

// Type describes relic.
func Type() *games.Type {
	t := firstRules()
	t.Rules, t.Earlier, t.KnowsPlayers, t.Regional = 2, []*games.Type{firstRules()}, true, true
	t.New = func(setup games.Setup) (games.Game, error) { return newGame(setup, &absentees{}) }
	t.Outputs = append(t.Outputs,
		games.Op{Code: opWorld, Name: "SMSG_WORLD", Fields: []games.Field{{Name: "width"}, {Name: "height"}, {Name: "region_size"}, {Name: "column"}, {Name: "row"}}},
		games.Op{Code: opRace, Name: "SMSG_RACE", Fields: []games.Field{
			{Name: "object"}, {Name: "decided_ms"}, {Name: "x"}, {Name: "y"}, {Name: "wait_ms"}, {Name: "behind_ms"},
			{Name: "winner", Kind: games.Text}, {Name: "across", Kind: games.Bool},
		}},
	)
	return t
}

// firstRules forgot a player who left.
func firstRules() *games.Type {
	kind := games.Field{Name: "kind", Kind: games.Enum, Choices: []string{"flower", "coin", "gem", "relic", "shrine", "npc"}}
	return &games.Type{
		Name:     "relic",
		Summary:  "A race for treasure across a large map, for up to 256",
		Help:     "Run over coins and gems, and race the others to the relic",
		Rules:    1,
		MinSeats: 1,
		MaxSeats: maxSeats,
		RealTime: true,
		DropIn:   true,
		Options: []games.Option{
			{Name: "size", Help: "tiles along a side; 0 gives 16 tiles to an object", Default: "0", Max: maxSize},
			{Name: "objects", Help: "treasures, NPCs, shrines and flowers", Default: "4096", Max: 1_000_000},
			{Name: "time", Help: "seconds in a match; 0 is endless", Default: usualTime, Max: 7 * 24 * 60 * 60},
			walk.ArbiterOption(),
		},
		Inputs: []games.Op{walk.MoveOp()},
		Outputs: append([]games.Op{{Code: opUpdate, Name: "SMSG_UPDATE", Fields: []games.Field{
			{Name: "seat"}, {Name: "ticks_left"}, {Name: "size"}, {Name: "relic_x"}, {Name: "relic_y"},
			{Name: "left"}, {Name: "top"}, {Name: "width"}, {Name: "height"}, {Name: "tiles", Kind: games.Text},
			walk.PlayersField("score"),
			{Name: "things", Kind: games.List, Item: []games.Field{kind, {Name: "x"}, {Name: "y"}}},
		}}}, walk.ContestOps()...),
		Signals: &games.Signals{TimeUp: timeUp},
		New:     func(setup games.Setup) (games.Game, error) { return newGame(setup, nil) },
		NewBot:  newBot,
		Spaces:  spaces,
	}
}
