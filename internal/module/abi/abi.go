// Package abi encodes what crosses between the host and a game module.
// docs/reference.md specifies it. It uses only package games, because modules
// are built with it.
package abi

import (
	"maps"
	"slices"

	"github.com/understudy/understudy/games"
)

// Version is the ABI that this code writes. Hosts also run version 1.
const Version = 2

// Version2Export marks a module of version 2. It is never called: a host must
// know the version before it compiles the module, to make its NaNs canonical.
const Version2Export = "understudy_abi_2"

// Call says what a request asks for.
type Call uint32

// The calls. A module may leave those from Observe on unanswered, unless it
// claims them in Describe, in New or in a section.
const (
	Describe Call = iota
	New
	Step
	View
	Save
	Load
	Observe
	Mark
	Rewind
	Hash
	NewBot
	Act
	Spaces
	Perceive
	Fault
	Audit
	Orders
	Know
)

// The bits of a Type's flags, and of those that New answers with.
const (
	realTime = 1 << iota
	dropIn
	hasBot

	Observes = 1
	Rewinds  = 2
	Audits   = 4 // It answers Fault and Audit.
)

// Limits on what a module may say.
const (
	maxName   = 128
	maxText   = 4096
	maxList   = 4096
	maxOps    = 256
	maxDepth  = 4
	maxSide   = 512
	maxSeats  = 256
	maxPacket = 1 << 20
)

// putList and getList repeat package codec's, since a game's SDK is this package and games alone.
func putList[T any](w *games.Writer, items []T, put func(*games.Writer, T)) {
	w.Count(len(items))
	for _, item := range items {
		put(w, item)
	}
}

func getList[T any](r *games.Reader, limit int, get func(*games.Reader) T) []T {
	n := r.Count(limit)
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := range items {
		items[i] = get(r)
	}
	return items
}

func getName(r *games.Reader) string { return r.Text(maxName) }

func getOpcode(r *games.Reader) games.Opcode { return games.Opcode(r.IntIn(0, 0xffff)) }

func bit(set bool, value byte) byte {
	if set {
		return value
	}
	return 0
}

// PutType writes the answer to Describe.
func PutType(w *games.Writer, t *games.Type) {
	w.Text(t.Name)
	w.Text(t.Summary)
	w.Int(t.Rules)
	w.Int(t.MinSeats)
	w.Int(t.MaxSeats)
	w.Byte(bit(t.RealTime, realTime) | bit(t.DropIn, dropIn) | bit(t.NewBot != nil, hasBot))
	putList(w, t.Options, func(w *games.Writer, o games.Option) {
		w.Text(o.Name)
		w.Text(o.Help)
		w.Text(o.Default)
		putList(w, o.Choices, (*games.Writer).Text)
		w.Int(o.Min)
		w.Int(o.Max)
	})
	putList(w, t.Inputs, putOp)
	putList(w, t.Outputs, putOp)
}

// GetType reads what PutType wrote. The type's functions are the caller's to set.
func GetType(r *games.Reader) (t *games.Type, bot bool) {
	t = &games.Type{Name: getName(r), Summary: r.Text(maxText), Rules: r.Int(), MinSeats: r.IntIn(1, maxSeats)}
	t.MaxSeats = r.IntIn(t.MinSeats, maxSeats)
	flags := r.Byte()
	t.RealTime, t.DropIn = flags&realTime != 0, flags&dropIn != 0
	t.Options = getList(r, maxOps, func(r *games.Reader) games.Option {
		return games.Option{Name: getName(r), Help: r.Text(maxText), Default: getName(r), Choices: getList(r, maxOps, getName), Min: r.Int(), Max: r.Int()}
	})
	t.Inputs, t.Outputs = getList(r, maxOps, getOp), getList(r, maxOps, getOp)
	return t, flags&hasBot != 0
}

func putOp(w *games.Writer, op games.Op) {
	w.Int(int(op.Code))
	w.Text(op.Name)
	w.Bool(op.CoordinatorOnly)
	putList(w, op.Fields, putField)
}

func getOp(r *games.Reader) games.Op {
	code := games.Opcode(r.IntIn(int(games.FirstOpcode), 0xffff))
	return games.Op{Code: code, Name: getName(r), CoordinatorOnly: r.Bool(), Fields: getFields(r, maxDepth)}
}

func putField(w *games.Writer, f games.Field) {
	w.Text(f.Name)
	w.Byte(byte(f.Kind))
	switch f.Kind {
	case games.Enum:
		putList(w, f.Choices, (*games.Writer).Text)
	case games.List:
		putList(w, f.Item, putField)
	}
}

func getFields(r *games.Reader, depth int) []games.Field {
	return getList(r, maxOps, func(r *games.Reader) games.Field {
		f := games.Field{Name: getName(r), Kind: games.Kind(r.Byte())}
		switch {
		case f.Kind == games.Enum:
			f.Choices = getList(r, maxOps, getName)
		case f.Kind == games.List && depth > 0:
			f.Item = getFields(r, depth-1)
		}
		if f.Kind > games.List || f.Kind == games.List && len(f.Item) == 0 || f.Kind == games.Enum && len(f.Choices) == 0 {
			r.Fail()
		}
		return f
	})
}

// PutSetup writes the request of New.
func PutSetup(w *games.Writer, s games.Setup) {
	w.Uint64(s.Seed)
	w.Int(s.Match)
	putList(w, s.Players, (*games.Writer).Text)
	putList(w, slices.Sorted(maps.Keys(s.Options)), func(w *games.Writer, name string) {
		w.Text(name)
		w.Text(s.Options[name])
	})
}

// GetSetup reads what PutSetup wrote.
func GetSetup(r *games.Reader) games.Setup {
	s := games.Setup{Seed: r.Uint64(), Match: r.Int(), Players: getList(r, maxSeats, getName), Options: games.Options{}}
	for range r.Count(maxOps) {
		name := getName(r)
		s.Options[name] = getName(r)
	}
	return s
}

func putPacket(w *games.Writer, p games.Packet) {
	w.Int(int(p.Op))
	w.Bytes(p.Data)
}

// getPacket copies, since the reader's memory is reused by the next call.
func getPacket(r *games.Reader) games.Packet {
	return games.Packet{Op: getOpcode(r), Data: append([]byte(nil), r.Bytes(maxPacket)...)}
}

// PutPackets writes an observation, or a bot's answer.
func PutPackets(w *games.Writer, packets []games.Packet) { putList(w, packets, putPacket) }

// GetPackets reads what PutPackets wrote.
func GetPackets(r *games.Reader) []games.Packet { return getList(r, maxList, getPacket) }

// PutInputs writes the request of Step.
func PutInputs(w *games.Writer, inputs []games.Input) {
	putList(w, inputs, func(w *games.Writer, in games.Input) {
		w.Int(in.Seat)
		w.Int(in.Lag)
		putPacket(w, in.Packet)
	})
	putInputSecrets(w, inputs)
}

// GetInputs reads what PutInputs wrote.
func GetInputs(r *games.Reader) []games.Input {
	inputs := getList(r, maxList, func(r *games.Reader) games.Input {
		return games.Input{Seat: r.Int(), Lag: r.Int(), Packet: getPacket(r)}
	})
	getInputSecrets(r, inputs)
	return inputs
}

// PutOutput writes the answer to Step.
func PutOutput(w *games.Writer, out *games.Output) {
	putList(w, out.Messages, func(w *games.Writer, m games.Message) {
		w.Int(m.Seat)
		putPacket(w, m.Packet)
	})
	if w.Bool(out.Result != nil); out.Result != nil {
		putList(w, out.Result.Places, (*games.Writer).Int)
		putList(w, out.Result.Scores, (*games.Writer).Int)
		w.Text(out.Result.Reason)
	}
}

// GetOutput adds what PutOutput wrote to out.
func GetOutput(r *games.Reader, out *games.Output) {
	for range r.Count(maxList) {
		out.Send(r.IntIn(games.Everyone, maxSeats-1), getPacket(r))
	}
	if r.Bool() {
		out.Result = &games.Result{
			Places: getList(r, maxSeats, (*games.Reader).Int), Scores: getList(r, maxSeats, (*games.Reader).Int), Reason: r.Text(maxText),
		}
	}
}
