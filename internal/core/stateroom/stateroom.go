// Package stateroom is the game of a state room. It has no rules: it keeps the
// latest bytes that each seat and the coordinator have published, so that a
// game which is not deterministic can outlive its host.
package stateroom

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// Name is the game's.
const Name = "state"

// Limits, in bytes.
const (
	MaxSeatState = 256
	MaxShared    = 4096
	MaxPost      = 500
	maxSeats     = 32
	partBytes    = 500
)

// The data of OpPost is the message itself.
const (
	opPublish games.Opcode = 0x200 + iota
	opShare                // part number, 0x80 on the last; then the part
	OpPost

	lastPart = 0x80
)

// Type describes the game.
func Type() *games.Type {
	return &games.Type{
		Name: Name, Summary: "opaque state, for a game with its own logic", Rules: 1, MinSeats: 1, MaxSeats: maxSeats, DropIn: true,
		Inputs: []games.Op{{Code: opPublish, Name: "PUBLISH"}, {Code: opShare, Name: "SHARE", CoordinatorOnly: true}, {Code: OpPost, Name: "POST"}},
		New:    func(s games.Setup) (games.Game, error) { return &Game{seats: make([][]byte, len(s.Players))}, nil },
	}
}

// Publish returns the packet for a seat's state.
func Publish(state []byte) games.Packet { return games.Packet{Op: opPublish, Data: bytes.Clone(state)} }

// Share returns the packets for the shared state, which takes effect whole with the last.
func Share(state []byte) []games.Packet {
	var packets []games.Packet
	for part := byte(0); ; part++ {
		if len(state) <= partBytes {
			return append(packets, games.Packet{Op: opShare, Data: append([]byte{part | lastPart}, state...)})
		}
		packets, state = append(packets, games.Packet{Op: opShare, Data: append([]byte{part}, state[:partBytes]...)}), state[partBytes:]
	}
}

// Game holds the latest of each.
type Game struct {
	seats   [][]byte
	shared  []byte
	partial []byte // of the next shared state
}

// Latest returns copies of each seat's state, nil for none, and of the shared state.
func (g *Game) Latest() (seats [][]byte, shared []byte) {
	seats = make([][]byte, len(g.seats))
	for i, state := range g.seats {
		seats[i] = append([]byte(nil), state...)
	}
	return seats, append([]byte(nil), g.shared...)
}

// Step implements games.Game.
func (g *Game) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		switch {
		case in.Op == opShare && len(in.Data) > 0:
			g.addPart(int(in.Data[0]&^lastPart), in.Data[0]&lastPart != 0, in.Data[1:])
		case in.Seat < 0:
		case in.Op == opPublish && len(in.Data) <= MaxSeatState:
			g.seats[in.Seat] = bytes.Clone(in.Data)
		case in.Op == games.OpLeft:
			g.seats[in.Seat] = nil
		}
	}
}

// addPart drops a state whose coordinator died before its last part.
func (g *Game) addPart(number int, last bool, part []byte) {
	if number == 0 {
		g.partial = nil
	}
	if len(g.partial) != number*partBytes || len(g.partial)+len(part) > MaxShared {
		g.partial = nil
		return
	}
	if g.partial = append(g.partial, part...); last {
		g.shared, g.partial = g.partial, nil
	}
}

// View implements games.Game.
func (g *Game) View(int) games.View {
	return games.View{Status: fmt.Sprintf("%d bytes of shared state", len(g.shared))}
}

// Save implements games.Game.
func (g *Game) Save(w *games.Writer) {
	for _, state := range g.seats {
		w.Bytes(state)
	}
	w.Bytes(g.shared)
	w.Bytes(g.partial)
}

// Load implements games.Game.
func (g *Game) Load(r *games.Reader) error {
	for i := range g.seats {
		g.seats[i] = slices.Clone(r.Bytes(MaxSeatState))
	}
	g.shared, g.partial = slices.Clone(r.Bytes(MaxShared)), slices.Clone(r.Bytes(MaxShared))
	return r.End()
}
