package failover

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// A report is what a member sends for every tick.
type report struct {
	epoch   Epoch
	held    Tick // its log equals the epoch's coordinator's up to here
	gap     Tick // how many frames after held it lacks, having seen a later one
	forward bool // it asks the receiver to stand between it and the coordinator
	ask     bool // a frame is overdue, and it wants a sign of life
	flag    bool // the departure flag
	// With flag: whom it wants elected, or 0 for its forwarder's choice; and how much it has confirmed.
	choice    Member
	confirmed Tick
	inputs    []Input // with consecutive numbers
}

// pendingOverhead bounds what an input takes in a report, besides its data.
const pendingOverhead = 9

func (*report) kind() kind { return kindReport }

// size returns an upper bound on the bytes that the report takes in a batch.
func (m *report) size() int {
	size := 22
	if m.flag {
		size += 10
	}
	for i := range m.inputs {
		size += len(m.inputs[i].Data) + pendingOverhead
	}
	return size
}

func (m *report) write(w *games.Writer) {
	w.Byte(codec.Bits(len(m.inputs) > 0, m.gap > 0, m.forward, m.flag, m.ask))
	codec.Put(w, m.epoch)
	codec.Put(w, m.held)
	if m.gap > 0 {
		codec.Put(w, m.gap)
	}
	if m.flag {
		codec.Put(w, m.choice)
		codec.PutTickNear(w, m.confirmed, m.held)
	}
	if len(m.inputs) > 0 {
		writePending(w, m.inputs, m.held)
	}
}

func (m *report) read(r *games.Reader) {
	*m = report{inputs: m.inputs[:0]}
	var hasInputs, hasGap bool
	codec.GetBits(r, &hasInputs, &hasGap, &m.forward, &m.flag, &m.ask)
	m.epoch, m.held = codec.Get[Epoch](r), codec.GetTick[Tick](r)
	if hasGap {
		m.gap = codec.GetTick[Tick](r)
	}
	if m.flag {
		m.choice, m.confirmed = codec.Get[Member](r), codec.GetTickNear(r, m.held)
	}
	if hasInputs {
		m.inputs = readPending(r, m.inputs, m.held)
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

// A forwarded report is one that its sender passes on for another member.
type forwarded struct {
	member Member
	report
}

// A batch carries forwarded reports to the coordinator or the backup.
type batch struct {
	reports []forwarded
}

func (*batch) kind() kind { return kindBatch }

func (m *batch) write(w *games.Writer) {
	w.Count(len(m.reports))
	for i := range m.reports {
		codec.Put(w, m.reports[i].member)
		m.reports[i].write(w)
	}
}

func (m *batch) read(r *games.Reader) {
	m.reports = codec.GetList(r, MaxMembers, func(r *games.Reader) forwarded {
		f := forwarded{member: codec.Get[Member](r)}
		f.read(r)
		return f
	})
}
