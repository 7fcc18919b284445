package replay

import (
	"bytes"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
)

// In version 1 an input is its seat, lag, opcode and data. Version 2 adds the
// step, and is short for a stream of analogue inputs. It starts with a byte:
//
//	bits 0-2  the step
//	bit  3    the input is like its seat's last: the same opcode, and as many Ints
//	bits 4-7  the seat plus 1, or 15 if the seat follows
//
// The lag follows. Then come the opcode and data or, for a like input, the change in each Int.
const (
	stepMask  = 7
	likeLast  = 8
	seatShift = 4
	farSeat   = 15
)

// inputCoder writes or reads all the inputs of one file, in order.
type inputCoder struct {
	stepped bool
	last    map[int]numbers // by seat
}

// numbers is a packet whose data is Ints. Other packets have none.
type numbers struct {
	op     games.Opcode
	values []int
}

func newInputCoder(stepped bool) inputCoder { return inputCoder{stepped, map[int]numbers{}} }

func numbersOf(p games.Packet) numbers {
	n := numbers{op: p.Op}
	for r := (games.Reader{Data: p.Data}); len(r.Data) > 0; {
		n.values = append(n.values, r.Int())
	}
	if !bytes.Equal(games.NewPacket(p.Op, n.values...).Data, p.Data) {
		return numbers{}
	}
	return n
}

func (c *inputCoder) put(w *games.Writer, in games.Input) {
	if !c.stepped {
		w.Int(in.Seat)
		w.Int(in.Lag)
		putPacket(w, in.Packet)
		return
	}
	last, next := c.last[in.Seat], numbersOf(in.Packet)
	c.last[in.Seat] = next
	like := len(next.values) > 0 && next.op == last.op && len(next.values) == len(last.values)
	head := byte(min(in.Seat+1, farSeat)<<seatShift | in.Step)
	if like {
		head |= likeLast
	}
	w.Byte(head)
	if in.Seat+1 >= farSeat {
		w.Int(in.Seat)
	}
	w.Count(in.Lag)
	if !like {
		putPacket(w, in.Packet)
		return
	}
	for i, value := range next.values {
		w.Int(int(int32(value) - int32(last.values[i]))) // It may wrap, and wraps back.
	}
}

func (c *inputCoder) get(r *games.Reader, seats int) games.Input {
	if !c.stepped {
		return games.Input{Seat: r.IntIn(games.Watcher, seats-1), Lag: r.Int(), Packet: getPacket(r)}
	}
	head := r.Byte()
	in := games.Input{Seat: int(head>>seatShift) - 1, Step: int(head & stepMask)}
	if in.Seat+1 == farSeat {
		in.Seat = r.IntIn(0, seats-1)
	}
	in.Lag = int(uint16(r.Uint64()))
	if last := c.last[in.Seat]; head&likeLast == 0 {
		in.Packet = getPacket(r)
		c.last[in.Seat] = numbersOf(in.Packet)
	} else {
		for i, value := range last.values {
			last.values[i] = int(int32(value) + int32(r.Int()))
		}
		in.Packet = games.NewPacket(last.op, last.values...)
	}
	if in.Seat >= seats || in.Step >= rollback.MaxSteps || len(in.Data) > games.MaxInputBytes {
		r.Fail()
	}
	return in
}

func putPacket(w *games.Writer, p games.Packet) {
	w.Uint64(uint64(p.Op))
	w.Bytes(p.Data)
}

func getPacket(r *games.Reader) games.Packet {
	return games.Packet{Op: games.Opcode(r.Uint64()), Data: r.Bytes(games.MaxInputBytes)}
}
