package wire

import "github.com/understudy/understudy/games"

// A Pending input is waiting for a place in a confirmed frame.
type Pending struct {
	Seq  uint32
	Tick Tick   // the tick that it asks for
	Lag  uint32 // milliseconds from its making to that tick
	Data []byte
}

// Size returns an upper bound on the bytes that the input takes in a report.
func (p *Pending) Size() int { return len(p.Data) + 9 }

// A Report is what a member sends for every tick.
type Report struct {
	Epoch   Epoch
	Held    Tick   // its log equals the epoch's coordinator's up to here
	Gap     bool   // it has seen a later frame, and lacks the one after Held
	Forward bool   // it asks the receiver to stand between it and the coordinator
	Flag    bool   // the departure flag
	Choice  Member // with Flag: whom it wants elected
	// Confirmed is sent with Flag only.
	Confirmed Tick
	// Inputs have consecutive sequence numbers.
	Inputs []Pending
}

// Kind implements Message.
func (*Report) Kind() Kind { return KindReport }

// Size returns an upper bound on the bytes that the report takes in a batch.
func (m *Report) Size() int {
	size := 20
	if m.Flag {
		size += 10
	}
	for i := range m.Inputs {
		size += m.Inputs[i].Size()
	}
	return size
}

func (m *Report) write(w *games.Writer) {
	w.Byte(Bits(len(m.Inputs) > 0, m.Gap, m.Forward, m.Flag))
	Put(w, m.Epoch)
	Put(w, m.Held)
	if m.Flag {
		Put(w, m.Choice)
		putTickNear(w, m.Confirmed, m.Held)
	}
	if len(m.Inputs) == 0 {
		return
	}
	Put(w, m.Inputs[0].Seq)
	w.Count(len(m.Inputs))
	for _, in := range m.Inputs {
		putTickNear(w, in.Tick, m.Held)
		Put(w, in.Lag)
		w.Bytes(in.Data)
	}
}

func (m *Report) read(r *games.Reader) {
	*m = Report{Inputs: m.Inputs[:0]}
	var hasInputs bool
	GetBits(r, &hasInputs, &m.Gap, &m.Forward, &m.Flag)
	m.Epoch = Get[Epoch](r)
	m.Held = GetTick(r)
	if m.Flag {
		m.Choice = Get[Member](r)
		m.Confirmed = getTickNear(r, m.Held)
	}
	if !hasInputs {
		return
	}
	first := Get[uint32](r)
	for i := range r.Count(MaxFrameBytes / 4) {
		m.Inputs = append(m.Inputs, Pending{
			Seq:  first + uint32(i),
			Tick: getTickNear(r, m.Held),
			Lag:  min(Get[uint32](r), MaxLag),
			Data: r.Bytes(MaxInputBytes),
		})
	}
}

// A Forwarded report is one that its sender passes on for another member.
type Forwarded struct {
	Member Member
	Report
}

// A Batch carries forwarded reports to the coordinator or backup.
type Batch struct {
	Reports []Forwarded
}

// Kind implements Message.
func (*Batch) Kind() Kind { return KindBatch }

func (m *Batch) write(w *games.Writer) {
	w.Count(len(m.Reports))
	for i := range m.Reports {
		Put(w, m.Reports[i].Member)
		m.Reports[i].write(w)
	}
}

func (m *Batch) read(r *games.Reader) {
	m.Reports = GetList(r, MaxMembers, func(r *games.Reader) Forwarded {
		f := Forwarded{Member: Get[Member](r)}
		f.read(r)
		return f
	})
}
