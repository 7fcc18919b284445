// Hockey is air hockey for two to four, in teams. It takes 60 steps a second,
// has analogue inputs, and does its physics in floating point, so it must be
// played as a module. This folder is its package, with its own client:
//
//	understudy host ./examples/hockey --dev --players 2 --bots 1 --web 127.0.0.1:8747
package main

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/module"
)

const (
	opAim   games.Opcode = 0x200 // a place on the table, for a mouse or finger
	opPush  games.Opcode = 0x201 // a direction, up to 100 each way, for a stick or keys
	opTable games.Opcode = 0x100
	opGoal  games.Opcode = 0x101
)

var point = []games.Field{{Name: "x"}, {Name: "y"}}

var hockey = &games.Type{
	Name: "hockey", Summary: "air hockey, in teams", Rules: 1,
	MinSeats: 2, MaxSeats: seats, RealTime: true, DropIn: true, Rate: rate, Teams: []string{"Red", "Blue"},
	Options: []games.Option{{Name: "goals", Help: "goals to win; 0 is endless", Default: "7", Max: 99}},
	Inputs: []games.Op{
		{Code: opAim, Name: "CMSG_AIM", Fields: point, Analogue: true},
		{Code: opPush, Name: "CMSG_PUSH", Fields: point, Analogue: true},
	},
	Outputs: []games.Op{{Code: opTable, Name: "SMSG_TABLE", Fields: []games.Field{
		{Name: "x"}, {Name: "y"}, {Name: "dx"}, {Name: "dy"}, {Name: "red"}, {Name: "blue"},
		{Name: "mallets", Kind: games.List, Item: []games.Field{{Name: "seat"}, {Name: "x"}, {Name: "y"}}},
	}}, {Code: opGoal, Name: "SMSG_GOAL", Fields: []games.Field{{Name: "team"}}}},
	New:    newGame,
	NewBot: func(seat int, seed uint64) games.Bot { return &bot{seat: seat, random: games.Rand(seed)} },
}

func init() { module.Register(hockey) }

// A module's main is never called.
func main() {}
