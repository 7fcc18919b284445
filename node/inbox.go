package node

import (
	"sync"

	"github.com/understudy/understudy/internal/core/wire"
)

// maxWaiting bounds an inbox. Past it, datagrams are lost.
const maxWaiting = 1024

// An inbox does work in order on a goroutine of its own, which it has only while there is some.
type inbox struct {
	mu      sync.Mutex
	waiting []func()
	busy    bool
}

func (in *inbox) add(work func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.waiting) < maxWaiting {
		in.waiting = append(in.waiting, work)
	}
	if !in.busy {
		in.busy = true
		go in.empty()
	}
}

func (in *inbox) empty() {
	for {
		in.mu.Lock()
		all := in.waiting
		in.waiting, in.busy = nil, len(all) > 0
		in.mu.Unlock()
		if len(all) == 0 {
			return
		}
		for _, work := range all {
			work()
		}
	}
}

// receiveDatagram runs on the port's only reader. A node's only room may hold
// that up, which saves waking a thread; several rooms must not wait for one another.
func (n *Node) receiveDatagram(from string, packet []byte) {
	header, _, err := wire.Split(packet)
	if err != nil {
		return
	}
	n.mu.RLock()
	r, alone := n.rooms[header.Room], len(n.rooms) == 1
	n.mu.RUnlock()
	switch {
	case header.Kind == wire.KindSignal, header.Kind == wire.KindProbe, header.Kind == wire.KindInfo:
		n.inbox.add(func() { n.receive(from, packet) })
	case alone:
		n.receive(from, packet)
	case r != nil:
		r.inbox.add(func() { n.receive(from, packet) })
	}
}
