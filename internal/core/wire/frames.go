package wire

import (
	"bytes"
	"slices"

	"github.com/understudy/understudy/games"
)

// An Input is something that a member did, placed in a frame.
type Input struct {
	Member Member
	Seq    uint32 // counts the member's inputs from 0
	Lag    uint32 // milliseconds from its making to the frame's tick
	Data   []byte
}

// Size returns the bytes that the input takes in a frame.
func (in *Input) Size() int {
	return varintSize(in.Member) + varintSize(in.Seq) + varintSize(in.Lag) + varintSize(len(in.Data)) + len(in.Data)
}

// A Frame is the log's entry for one tick. Its inputs never change once made.
type Frame struct {
	Tick   Tick
	Epoch  Epoch
	Leader Member // in the first frame of an epoch, its coordinator
	Toggle Member // becomes a voter, or stops being one
	Idle   bool   // made long after its time: the game stands still
	Inputs []Input
}

// Size returns an upper bound on the bytes that the frame takes.
func (f *Frame) Size() int {
	size := 18
	for i := range f.Inputs {
		size += f.Inputs[i].Size()
	}
	return size
}

// SameInputs reports whether two frames would move the game alike.
func (f *Frame) SameInputs(g *Frame) bool {
	return slices.EqualFunc(f.Inputs, g.Inputs, func(a, b Input) bool {
		return a.Member == b.Member && a.Seq == b.Seq && a.Lag == b.Lag && bytes.Equal(a.Data, b.Data)
	})
}

// writeRun writes frames of consecutive ticks. Most are of the given epoch.
func writeRun(w *games.Writer, run []Frame, epoch Epoch, near Tick) {
	w.Count(len(run))
	if len(run) > 0 {
		putTickNear(w, run[0].Tick, near)
	}
	for i := range run {
		f := &run[i]
		w.Byte(Bits(len(f.Inputs) > 0, f.Epoch != epoch, f.Leader != 0, f.Toggle != 0, f.Idle))
		if f.Epoch != epoch {
			Put(w, f.Epoch)
		}
		if f.Leader != 0 {
			Put(w, f.Leader)
		}
		if f.Toggle != 0 {
			Put(w, f.Toggle)
		}
		if len(f.Inputs) > 0 {
			PutList(w, f.Inputs, putInput)
		}
	}
}

func readRun(r *games.Reader, run []Frame, epoch Epoch, near Tick) []Frame {
	run = run[:0]
	count := r.Count(MaxFrames)
	if count == 0 {
		return run
	}
	first := getTickNear(r, near)
	for i := range count {
		f := Frame{Tick: first + Tick(i), Epoch: epoch}
		var hasInputs, otherEpoch, hasLeader, hasToggle bool
		GetBits(r, &hasInputs, &otherEpoch, &hasLeader, &hasToggle, &f.Idle)
		if otherEpoch {
			f.Epoch = Get[Epoch](r)
		}
		if hasLeader {
			f.Leader = Get[Member](r)
		}
		if hasToggle {
			f.Toggle = Get[Member](r)
		}
		if hasInputs {
			before := len(r.Data)
			f.Inputs = GetList(r, MaxFrameBytes/4, getInput)
			if before-len(r.Data) > MaxFrameBytes+2 {
				r.Fail()
			}
		}
		if f.Epoch > epoch {
			r.Fail()
		}
		run = append(run, f)
	}
	return run
}

func putInput(w *games.Writer, in Input) {
	Put(w, in.Member)
	Put(w, in.Seq)
	Put(w, in.Lag)
	w.Bytes(in.Data)
}

func getInput(r *games.Reader) Input {
	return Input{Member: Get[Member](r), Seq: Get[uint32](r), Lag: min(Get[uint32](r), MaxLag), Data: r.Bytes(MaxInputBytes)}
}

// Source says whose frames a Frames message holds.
type Source uint8

const (
	// Official frames are from the log of the epoch's coordinator.
	Official Source = iota
	// Spare frames are a backup's. They move screens and confirm nothing.
	Spare
	// Settled frames are confirmed ones, from any member that has them.
	Settled
)

// Frames carries frames of consecutive ticks.
type Frames struct {
	Source    Source
	Epoch     Epoch
	Maker     Member // the coordinator or backup, if the sender only repeats them
	Deaf      bool   // the coordinator does not hear the receiver
	Confirmed Tick   // the sender has applied this much
	Hash      uint32 // of the state at Confirmed; in Official only
	Run       []Frame
}

// Kind implements Message.
func (*Frames) Kind() Kind { return KindFrames }

func (m *Frames) write(w *games.Writer) {
	w.Byte(Bits(m.Source == Spare, m.Source == Settled, m.Maker != 0, m.Deaf))
	Put(w, m.Epoch)
	if m.Maker != 0 {
		Put(w, m.Maker)
	}
	Put(w, m.Confirmed)
	if m.Source == Official {
		w.Data = append(w.Data, byte(m.Hash>>24), byte(m.Hash>>16), byte(m.Hash>>8), byte(m.Hash))
	}
	writeRun(w, m.Run, m.Epoch, m.Confirmed)
}

func (m *Frames) read(r *games.Reader) {
	*m = Frames{Run: m.Run}
	var spare, settled, repeated bool
	GetBits(r, &spare, &settled, &repeated, &m.Deaf)
	if spare {
		m.Source = Spare
	} else if settled {
		m.Source = Settled
	}
	m.Epoch = Get[Epoch](r)
	if repeated {
		m.Maker = Get[Member](r)
	}
	m.Confirmed = GetTick(r)
	if m.Source == Official {
		for range 4 {
			m.Hash = m.Hash<<8 | uint32(r.Byte())
		}
	}
	m.Run = readRun(r, m.Run, m.Epoch, m.Confirmed)
}
