package wasm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/abi"
)

// game is a match inside an instance.
type game struct {
	*instance
	observes, audits bool
}

// rewinder is a game that keeps its own marks and hash.
type rewinder struct{ game }

// mustInstantiate panics, since other peers may not have failed: its error must
// not pass for a game's refusal, which is replicated.
func (m *module) mustInstantiate() *instance {
	in, err := m.instantiate()
	if err != nil {
		panic(fmt.Errorf("module %s: %w", m.name, err))
	}
	return in
}

func (m *module) newGame(setup games.Setup) (games.Game, error) {
	in := m.mustInstantiate()
	var refusal string
	var flags byte
	abi.PutSetup(in.begin(), setup)
	in.must(in.exchange(abi.New, func(r *games.Reader) { refusal, flags = abi.GetError(r), r.Byte() }))
	if refusal != "" {
		return nil, errors.New(plain.Text(refusal))
	}
	g := game{in, flags&abi.Observes != 0, flags&abi.Audits != 0}
	if flags&abi.Rewinds != 0 {
		return rewinder{g}, nil
	}
	return g, nil
}

func (g game) Step(inputs []games.Input, out *games.Output) {
	abi.PutInputs(g.begin(), inputs)
	g.must(g.exchange(abi.Step, func(r *games.Reader) { abi.GetOutput(r, out) }))
}

func (g game) View(seat int) (view games.View) {
	g.begin().Int(seat)
	g.must(g.exchange(abi.View, func(r *games.Reader) { view = abi.GetView(r) }))
	return view
}

func (g game) Save(w *games.Writer) {
	g.begin()
	saved, err := g.ask(abi.Save)
	g.must(err)
	w.Data = append(w.Data, saved...)
	if fault := g.audit(abi.Fault); fault != "" {
		w.Fail(errors.New(fault))
	}
}

// Unsaved is abi.Unsaved, as the module answers it.
func (g game) Unsaved() string { return g.audit(abi.Audit) }

func (g game) audit(call abi.Call) (finding string) {
	if g.audits {
		g.begin()
		g.must(g.exchange(call, func(r *games.Reader) { finding = plain.Text(abi.GetError(r)) }))
	}
	return finding
}

func (g game) Load(r *games.Reader) error {
	g.request.Data, r.Data = append(g.begin().Data, r.Data...), nil
	var refusal string
	g.must(g.exchange(abi.Load, func(r *games.Reader) { refusal = abi.GetError(r) }))
	if refusal != "" {
		return errors.New(plain.Text(refusal))
	}
	return nil
}

func (g game) Observe(seat int) (packets []games.Packet) {
	if g.observes {
		g.begin().Int(seat)
		g.must(g.exchange(abi.Observe, func(r *games.Reader) { packets = abi.GetPackets(r) }))
	}
	return packets
}

// TakeOrders and Know are for a game whose Type HasSecrets.
func (g game) TakeOrders() (orders []games.Order) {
	g.begin()
	g.must(g.exchange(abi.Orders, func(r *games.Reader) { orders = abi.GetOrders(r) }))
	return orders
}

func (g game) Know(known games.Known) {
	abi.PutKnown(g.begin(), known)
	g.must(g.exchange(abi.Know, nil))
}

// Perceive is for a game whose Type has Spaces.
func (g game) Perceive(seat int, p *games.Percept) {
	w := g.begin()
	w.Int(seat)
	w.Int(len(p.Array))
	w.Int(len(p.Mask))
	g.must(g.exchange(abi.Perceive, func(r *games.Reader) { abi.GetPercept(r, p) }))
}

func (m *module) spaces(options games.Options, seats int) (spaces games.Spaces) {
	in := m.mustInstantiate()
	defer in.close()
	abi.PutSetup(in.begin(), games.Setup{Players: make([]string, seats), Options: options})
	in.must(in.exchange(abi.Spaces, func(r *games.Reader) { spaces = abi.GetSpaces(r) }))
	return spaces
}

// Close frees the instance at once; otherwise the collector does.
func (g game) Close() error {
	g.close()
	return nil
}

func (g rewinder) Mark()   { g.tell(abi.Mark) }
func (g rewinder) Rewind() { g.tell(abi.Rewind) }

func (g rewinder) tell(call abi.Call) {
	g.begin()
	g.must(g.exchange(call, nil))
}

func (g rewinder) Hash() (hash uint64) {
	g.begin()
	g.must(g.exchange(abi.Hash, func(r *games.Reader) { hash = r.Uint64() }))
	return hash
}

// bot starts its instance on its first thought, which is off the tick.
type bot struct {
	*instance
	module *module
	seat   int
	seed   uint64
}

func (b *bot) Act(observation []games.Packet) (answer []games.Packet) {
	if b.instance == nil {
		b.instance = b.module.mustInstantiate()
		b.begin().Int(b.seat)
		b.request.Uint64(b.seed)
		b.must(b.exchange(abi.NewBot, nil))
	}
	abi.PutPackets(b.begin(), observation)
	b.must(b.exchange(abi.Act, func(r *games.Reader) { answer = abi.GetPackets(r) }))
	return slices.DeleteFunc(answer, func(p games.Packet) bool { return p.Op < games.FirstOpcode })
}
