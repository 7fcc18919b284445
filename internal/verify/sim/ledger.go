package sim

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// The checker follows numbered inputs, chat lines and moves alike. Each must be
// confirmed once and in order, unless a notice to its sender names it.

// opNumbered is a move that no game knows, so that it can carry a number.
const opNumbered games.Opcode = 0x2ff

// A ledger is what has become of the numbered inputs on one branch.
type ledger struct {
	entries []entry
	last    map[int]int // by sender: its latest number here
}

type entry struct {
	tick           wire.Tick
	sender, number int
	refused        bool
}

// sender is a process's side of the ledger.
type sender struct {
	id      int // from 1, once it has sent
	sent    int
	excused map[int]bool // the numbers that a notice has named
}

// Say sends a numbered chat line, whose fate is checked. Filler makes it longer.
func (p *Process) Say(filler int) bool { return p.sendNumbered(room.OpChat, filler) }

// Move is Say for a move.
func (p *Process) Move() bool { return p.sendNumbered(opNumbered, 0) }

func (p *Process) sendNumbered(op games.Opcode, filler int) bool {
	if w := p.Machine.world; p.id == 0 {
		w.senders = append(w.senders, p)
		p.id, p.excused = len(w.senders), map[int]bool{}
	}
	p.sent++
	var text games.Writer
	text.Text(fmt.Sprintf("#%c%c%c%*s", rune(0x100+p.id), rune(0x100+p.sent>>12), rune(0x100+p.sent&0xfff), filler, ""))
	if p.Input(games.Packet{Op: op, Data: text.Data}) != nil {
		p.sent--
		return false
	}
	return true
}

func parseNumbered(packet games.Packet) (e entry, ok bool) {
	if packet.Op != room.OpChat && packet.Op != opNumbered {
		return entry{}, false
	}
	r := games.Reader{Data: packet.Data}
	text := r.Text(room.MaxChatBytes)
	runes := []rune(text[:min(len(text), 12)])
	if len(runes) < 4 || runes[0] != '#' {
		return entry{}, false
	}
	return entry{sender: int(runes[1] - 0x100), number: int(runes[2]-0x100)<<12 | int(runes[3]-0x100)}, true
}

// Unconfirmed returns how many of its numbered inputs have neither taken effect
// on its branch, nor been named in a notice.
func (p *Process) Unconfirmed() (count int) {
	if p.branch == nil {
		return 0
	}
	for number := p.branch.last[p.id] + 1; number <= p.sent; number++ {
		if !p.excused[number] {
			count++
		}
	}
	for _, e := range p.branch.entries {
		if e.refused && e.sender == p.id && !p.excused[e.number] {
			count++
		}
	}
	return count
}

// Dropped reports whether it was ever told that a numbered input was dropped or void.
func (p *Process) Dropped() bool { return len(p.excused) > 0 }

func (p *Process) excuse(inputs [][]byte) {
	for _, data := range inputs {
		_, packet := room.Split(data)
		if e, ok := parseNumbered(packet); ok && e.sender == p.id {
			p.excused[e.number] = true
		}
	}
}

// excuseVoid excuses what the branch that it has left confirmed after a tick.
func (p *Process) excuseVoid(after wire.Tick) {
	for _, e := range p.lastBranch.entries {
		if e.sender == p.id && e.tick > after {
			p.excused[e.number] = true
		}
	}
}

func (l *ledger) add(e entry) {
	if l.last == nil {
		l.last = map[int]int{}
	}
	l.entries, l.last[e.sender] = append(l.entries, e), e.number
}

// through returns the ledger as it stood after a tick.
func (l *ledger) through(t wire.Tick) (earlier ledger) {
	for _, e := range l.entries {
		if e.tick <= t {
			earlier.add(e)
		}
	}
	return earlier
}

// checkInputs takes a frame's inputs when it is first confirmed.
func (w *World) checkInputs(b *branch, t wire.Tick, applied *room.Applied) {
	var entries []entry
	for _, in := range applied.Accepted {
		if e, ok := parseNumbered(in.Packet); ok {
			entries = append(entries, e)
		}
	}
	for _, in := range applied.Refused {
		_, packet := room.Split(in.Input)
		if e, ok := parseNumbered(packet); ok {
			e.refused = true
			at := slices.IndexFunc(entries, func(other entry) bool { return other.sender == e.sender && other.number > e.number })
			if at < 0 {
				at = len(entries)
			}
			entries = slices.Insert(entries, at, e)
		}
	}
	for _, e := range entries {
		from, last := w.senders[e.sender-1], b.last[e.sender]
		if e.refused && e.number <= last && from.excused[e.number] {
			continue // It was sent by a membership that has since ended.
		}
		if e.number <= last {
			w.Failf("%s's input %d was confirmed after its input %d", from.Machine.Name, e.number, last)
		}
		for skipped := last + 1; skipped < e.number; skipped++ {
			if !from.excused[skipped] {
				w.Failf("%s's input %d was lost, and nobody said so", from.Machine.Name, skipped)
			}
		}
		e.tick = t
		b.add(e)
	}
}
