package failover

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// A Report is what a member sends up for every tick. Only a Delivery sees one.
type Report struct {
	Epoch Epoch
	// Held: its log equals the epoch's coordinator's up to here. Gap is how many frames after that it lacks, having seen a later one.
	Held, Gap Tick
	// Forward asks the receiver to stand between it and the coordinator.
	Forward bool
	// Ask says that a frame is overdue, and asks for a sign of life.
	Ask bool
	// Flag gives up on the coordinator. With it go whom the member wants elected, or 0
	// for its forwarder's choice, and how much it has confirmed.
	Flag      bool
	Choice    Member
	Confirmed Tick
	Inputs    []Input // with consecutive numbers
}

// ReportedSize bounds what the input takes in a report.
func (in *Input) ReportedSize() int { return len(in.Data) + 9 }

func (*Report) kind() kind { return kindReport }

// Size returns an upper bound on the bytes that Write takes, with a member's number.
func (m *Report) Size() int {
	size := 22
	if m.Flag {
		size += 10
	}
	for i := range m.Inputs {
		size += m.Inputs[i].ReportedSize()
	}
	return size
}

func (m *Report) write(w *games.Writer) { m.Write(w) }
func (m *Report) read(r *games.Reader)  { m.Read(r) }

// Write appends the report's bytes.
func (m *Report) Write(w *games.Writer) {
	w.Byte(codec.Bits(len(m.Inputs) > 0, m.Gap > 0, m.Forward, m.Flag, m.Ask))
	codec.Put(w, m.Epoch)
	codec.Put(w, m.Held)
	if m.Gap > 0 {
		codec.Put(w, m.Gap)
	}
	if m.Flag {
		codec.Put(w, m.Choice)
		codec.PutTickNear(w, m.Confirmed, m.Held)
	}
	if len(m.Inputs) > 0 {
		writePending(w, m.Inputs, m.Held)
	}
}

// Read undoes Write. The inputs keep the reader's memory.
func (m *Report) Read(r *games.Reader) {
	*m = Report{Inputs: m.Inputs[:0]}
	var hasInputs, hasGap bool
	codec.GetBits(r, &hasInputs, &hasGap, &m.Forward, &m.Flag, &m.Ask)
	m.Epoch, m.Held = codec.Get[Epoch](r), codec.GetTick[Tick](r)
	if hasGap {
		m.Gap = codec.GetTick[Tick](r)
	}
	if m.Flag {
		m.Choice, m.Confirmed = codec.Get[Member](r), codec.GetTickNear(r, m.Held)
	}
	if hasInputs {
		m.Inputs = readPending(r, m.Inputs, m.Held)
	}
}

func writePending(w *games.Writer, inputs []Input, near Tick) {
	codec.Put(w, inputs[0].Seq)
	w.Count(len(inputs))
	for _, in := range inputs {
		codec.PutTickNear(w, in.Tick, near)
		codec.Put(w, in.Lag)
		w.Bytes(in.Data)
	}
}

func readPending(r *games.Reader, inputs []Input, near Tick) []Input {
	first := codec.Get[uint32](r)
	count := r.Count(MaxFrameBytes / 4)
	if count == 0 {
		r.Fail()
	}
	for i := range uint32(count) {
		inputs = append(inputs, Input{
			Seq: first + i, Tick: codec.GetTickNear(r, near), Lag: min(codec.Get[uint32](r), maxLag), Data: r.Bytes(MaxInputBytes),
		})
	}
	return inputs
}

// hurried carries inputs straight to a member, ahead of their frame.
type hurried struct {
	inputs []Input // one or more, with consecutive numbers
}

func (*hurried) kind() kind { return kindHurried }

func (m *hurried) write(w *games.Writer) {
	codec.Put(w, m.inputs[0].Tick)
	writePending(w, m.inputs, m.inputs[0].Tick)
}

func (m *hurried) read(r *games.Reader) {
	m.inputs = readPending(r, m.inputs[:0], codec.GetTick[Tick](r))
}
