package failover

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// source says whose frames a message holds.
type source uint8

const (
	// Official frames are from the log of the epoch's coordinator.
	official source = iota
	// Spare frames are a backup's. They move screens and confirm nothing.
	spare
	// Settled frames are confirmed ones, from any member that has them.
	settled
)

// frames carries frames of consecutive ticks.
type frames struct {
	source    source
	epoch     Epoch
	maker     Member // the coordinator or backup, if the sender only repeats them
	deaf      bool   // the coordinator does not hear the receiver
	rests     bool   // the next message may come a tick late, with two frames
	urges     bool   // the receiver should report at once
	confirmed Tick   // the sender has applied this much
	hash      uint32 // of the state at confirmed; with official frames only
	run       []Frame
	// echoThrough is for writing: up to this tick, inputs go as an echo.
	echoThrough Tick
	// echoes is from reading: the frames of run that came without their inputs.
	echoes []echo
}

// An echo stands for inputs that the receiver has been shown already. It lets a
// new coordinator propose the spare frames without sending them all again.
type echo struct {
	index  int // in the run
	digest uint64
}

const (
	frameOverhead  = 18 // at most, besides the inputs
	echoBytes      = 8
	framesOverhead = 24 // at most, besides the frames
)

func (in *Input) size() int {
	return codec.Size(in.Member) + codec.Size(in.Seq) + codec.Size(in.Lag) + codec.Size(len(in.Data)) + len(in.Data)
}

func (f *Frame) inputBytes() (size int) {
	for i := range f.Inputs {
		size += f.Inputs[i].size()
	}
	return size
}

func (f *Frame) echoes(through Tick) bool { return f.Tick <= through && f.inputBytes() > echoBytes }

// size returns an upper bound on the bytes that the frame takes in a run.
func (f *Frame) size(echoThrough Tick) int {
	if f.echoes(echoThrough) {
		return frameOverhead + echoBytes
	}
	return frameOverhead + f.inputBytes()
}

func (f *Frame) digest() uint64 {
	var w games.Writer
	codec.PutList(&w, f.Inputs, putInput)
	return xxhash.Sum64(w.Data)
}

// playsLike reports whether two frames would move a game alike.
func (f *Frame) playsLike(g *Frame) bool {
	return f.Idle == g.Idle && slices.EqualFunc(f.Inputs, g.Inputs, func(a, b Input) bool {
		return a.Member == b.Member && a.Seq == b.Seq && a.Lag == b.Lag && bytes.Equal(a.Data, b.Data)
	})
}

// writeRun writes frames of consecutive ticks. Most are of the given epoch.
func writeRun(w *games.Writer, run []Frame, epoch Epoch, near, echoThrough Tick) {
	w.Count(len(run))
	if len(run) > 0 {
		codec.PutTickNear(w, run[0].Tick, near)
	}
	for i := range run {
		f := &run[i]
		isEcho := f.echoes(echoThrough)
		hasInputs := len(f.Inputs) > 0 && !isEcho
		w.Byte(codec.Bits(hasInputs, f.Epoch != epoch, f.Leader != 0, f.Toggle != 0, f.Idle, isEcho))
		if f.Epoch != epoch {
			codec.Put(w, f.Epoch)
		}
		if f.Leader != 0 {
			codec.Put(w, f.Leader)
		}
		if f.Toggle != 0 {
			codec.Put(w, f.Toggle)
		}
		if isEcho {
			w.Data = binary.BigEndian.AppendUint64(w.Data, f.digest())
		} else if hasInputs {
			codec.PutList(w, f.Inputs, putInput)
		}
	}
}

// readRun reuses the memory of run and echoes.
func readRun(r *games.Reader, run []Frame, echoes []echo, epoch Epoch, near Tick) ([]Frame, []echo) {
	run, echoes = run[:0], echoes[:0]
	count := r.Count(maxRun)
	if count == 0 {
		return run, echoes
	}
	first := codec.GetTickNear(r, near)
	for i := range count {
		f := Frame{Tick: first + Tick(i), Epoch: epoch}
		var hasInputs, otherEpoch, hasLeader, hasToggle, isEcho bool
		codec.GetBits(r, &hasInputs, &otherEpoch, &hasLeader, &hasToggle, &f.Idle, &isEcho)
		if otherEpoch {
			f.Epoch = codec.Get[Epoch](r)
		}
		if hasLeader {
			f.Leader = codec.Get[Member](r)
		}
		if hasToggle {
			f.Toggle = codec.Get[Member](r)
		}
		if isEcho {
			echoes = append(echoes, echo{i, getFixed(r, echoBytes)})
		} else if hasInputs {
			f.Inputs = codec.GetList(r, MaxFrameBytes/4, getInput)
		}
		if f.Epoch > epoch || f.inputBytes() > MaxFrameBytes {
			r.Fail()
		}
		run = append(run, f)
	}
	return run, echoes
}

// getFixed reads a big-endian number of so many bytes.
func getFixed(r *games.Reader, size int) (n uint64) {
	for range size {
		n = n<<8 | uint64(r.Byte())
	}
	return n
}

func putInput(w *games.Writer, in Input) {
	codec.Put(w, in.Member)
	codec.Put(w, in.Seq)
	codec.Put(w, in.Lag)
	w.Bytes(in.Data)
}

func getInput(r *games.Reader) Input {
	return Input{Member: codec.Get[Member](r), Seq: codec.Get[uint32](r), Lag: min(codec.Get[uint32](r), maxLag), Data: r.Bytes(MaxInputBytes)}
}

func (*frames) kind() kind { return kindFrames }

func (m *frames) write(w *games.Writer) {
	w.Byte(codec.Bits(m.source == spare, m.source == settled, m.maker != 0, m.deaf, m.rests, m.urges))
	codec.Put(w, m.epoch)
	if m.maker != 0 {
		codec.Put(w, m.maker)
	}
	codec.Put(w, m.confirmed)
	if m.source == official {
		w.Data = binary.BigEndian.AppendUint32(w.Data, m.hash)
	}
	writeRun(w, m.run, m.epoch, m.confirmed, m.echoThrough)
}

func (m *frames) read(r *games.Reader) {
	*m = frames{run: m.run, echoes: m.echoes}
	var isSpare, isSettled, repeated bool
	codec.GetBits(r, &isSpare, &isSettled, &repeated, &m.deaf, &m.rests, &m.urges)
	if isSpare {
		m.source = spare
	} else if isSettled {
		m.source = settled
	}
	m.epoch = codec.Get[Epoch](r)
	if repeated {
		m.maker = codec.Get[Member](r)
	}
	m.confirmed = codec.GetTick[Tick](r)
	if m.source == official {
		m.hash = uint32(getFixed(r, 4))
	}
	m.run, m.echoes = readRun(r, m.run, m.echoes, m.epoch, m.confirmed)
	if len(m.echoes) > 0 && m.source != official {
		r.Fail()
	}
}
