package script

// callsPerCopy is how many calls may have to be made again to undo one.
const callsPerCopy = 32

// A history is an engine that can go back. It keeps a copy of the memory from a
// little while ago and the calls since, so that most calls cost no copy.
type history struct {
	program Program
	engine  Engine
	base    []byte // nil for that of a new engine
	calls   [][]byte
	// marked is the memory to rewind to, if hasMark. It may be base itself.
	marked  []byte
	hasMark bool
	spare   []byte
}

func newHistory(p Program) *history { return &history{program: p, engine: p.Start(nil)} }

// keep notes a call that has changed the state.
func (h *history) keep(call []byte) {
	if h.calls = append(h.calls, call); len(h.calls) > callsPerCopy {
		h.rebase()
	}
}

func (h *history) rebase() {
	if len(h.calls) == 0 {
		return
	}
	into := h.base
	if h.hasMark && sameBuffer(h.base, h.marked) {
		into, h.spare = h.spare, nil
	}
	h.base, h.calls = h.engine.Memory(into), h.calls[:0]
}

func sameBuffer(a, b []byte) bool { return len(a) > 0 && len(b) > 0 && &a[0] == &b[0] }

// undo takes back a call that was not kept. An engine that has failed is replaced.
func (h *history) undo(failed bool) {
	if failed || h.base == nil {
		h.engine.Close()
		h.engine = h.program.Start(h.base)
	} else {
		h.engine.Restore(h.base)
	}
	for _, call := range h.calls {
		if _, err := h.engine.Call(call, 2*setupPolls); err != nil {
			panic(err) // It has worked before.
		}
	}
	h.rebase() // Where one is undone, more may be.
}

func (h *history) mark() {
	h.hasMark = false
	h.rebase()
	h.marked, h.hasMark = h.base, true
}

func (h *history) rewind() {
	if !sameBuffer(h.base, h.marked) {
		h.spare = h.base
	}
	h.base, h.calls, h.hasMark = h.marked, h.calls[:0], false
	h.engine.Restore(h.base)
}
