package stateroom

import (
	"bytes"
	"slices"

	"github.com/understudy/understudy/games"
)

// Limits on the states that go through the log, in bytes.
const (
	MaxSeatState = 256
	MaxShared    = 4096
	MaxPost      = 500
)

const (
	// HalfFrame is the most data that an input may have for two to fit one frame.
	HalfFrame = 486
	partBytes = HalfFrame - 1
	lastPart  = 0x80
)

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

// published holds the latest state of each seat and of the coordinator, for
// programs that use node's Publish and Share in place of live objects.
type published struct {
	seats   [][]byte
	shared  []byte
	partial []byte // of the next shared state
}

// Latest returns copies of each seat's state, nil for none, and of the shared state.
func (p *published) Latest() (seats [][]byte, shared []byte) {
	seats = make([][]byte, len(p.seats))
	for i, state := range p.seats {
		seats[i] = append([]byte(nil), state...)
	}
	return seats, append([]byte(nil), p.shared...)
}

// clone shares the states, since a step replaces them and changes none.
func (p *published) clone() *published {
	return &published{slices.Clone(p.seats), p.shared, slices.Clip(p.partial)}
}

func (p *published) step(inputs []games.Input) {
	for _, in := range inputs {
		switch {
		case in.Op == opShare && len(in.Data) > 0:
			p.addPart(int(in.Data[0]&^lastPart), in.Data[0]&lastPart != 0, in.Data[1:])
		case in.Seat < 0:
		case in.Op == opPublish && len(in.Data) <= MaxSeatState:
			p.seats[in.Seat] = bytes.Clone(in.Data)
		case in.Op == games.OpLeft:
			p.seats[in.Seat] = nil
		}
	}
}

// addPart drops a state whose coordinator died before its last part.
func (p *published) addPart(number int, last bool, part []byte) {
	if number == 0 {
		p.partial = nil
	}
	if len(p.partial) != number*partBytes || len(p.partial)+len(part) > MaxShared {
		p.partial = nil
		return
	}
	if p.partial = append(p.partial, part...); last {
		p.shared, p.partial = p.partial, nil
	}
}

func (p *published) save(w *games.Writer) {
	for _, state := range p.seats {
		w.Bytes(state)
	}
	w.Bytes(p.shared)
	w.Bytes(p.partial)
}

func (p *published) load(r *games.Reader) {
	for i := range p.seats {
		p.seats[i] = slices.Clone(r.Bytes(MaxSeatState))
	}
	p.shared, p.partial = slices.Clone(r.Bytes(MaxShared)), slices.Clone(r.Bytes(MaxShared))
}
