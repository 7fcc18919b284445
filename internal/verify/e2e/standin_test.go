package e2e

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync"

	p2p "github.com/libp2p/go-libp2p/core/peer"

	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/verify/cluster"
	"github.com/understudy/understudy/internal/verify/memnet"
	"github.com/understudy/understudy/node"
)

const killedStatus = -1

// A standIn is a command line that runs in a world, and can be treated as a process.
type standIn struct {
	network       *memnet.Network
	stop          context.CancelFunc
	stdin, stdout *pipe

	mu     sync.Mutex
	port   *memnet.Port
	ended  bool
	status int
}

func (n *standIn) listen(cfg transport.Config) (node.Transport, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ended {
		return nil, io.ErrClosedPipe
	}
	n.port = n.network.Open(cfg)
	return n.port, nil
}

// exit ends all that others see of the node. Only the first status counts.
func (n *standIn) exit(status int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ended {
		return
	}
	if n.ended, n.status = true, status; n.port != nil {
		_ = n.port.Close()
	}
	n.stdout.close()
	n.stdin.close()
	n.stop()
}

func (n *standIn) kill() { n.exit(killedStatus) }

func (n *standIn) Read(b []byte) (int, error)  { return n.stdout.Read(b) }
func (n *standIn) Write(b []byte) (int, error) { return n.stdin.Write(b) }

func (n *standIn) Wait() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.status
}

func (n *standIn) Signal(signal os.Signal) error {
	if signal == os.Kill {
		n.kill()
	}
	n.stop()
	return nil
}

func (n *standIn) Suspend(paused bool) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.port.SetPaused(paused)
	return nil
}

func (n *standIn) SetFaults(f cluster.Faults) {
	faults := transport.Faults{Delay: f.Delay, Jitter: f.Jitter, Loss: f.Loss}
	for _, id := range f.Block {
		key, _ := p2p.Decode(id) // The ids are the peers' own.
		faults.Block = append(faults.Block, string(key))
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.port.SetFaults(faults)
}

// A pipe never makes a writer wait. With io.Pipe, a second writer would wait for
// a mutex, and that stops a virtual clock.
type pipe struct {
	changed sync.Cond
	unread  bytes.Buffer
	closed  bool
}

func newPipe() *pipe { return &pipe{changed: sync.Cond{L: new(sync.Mutex)}} }

func (p *pipe) Read(b []byte) (int, error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	for p.unread.Len() == 0 && !p.closed {
		p.changed.Wait()
	}
	return p.unread.Read(b)
}

func (p *pipe) Write(b []byte) (int, error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	if p.closed {
		return 0, io.ErrClosedPipe
	}
	p.changed.Broadcast()
	return p.unread.Write(b)
}

func (p *pipe) close() {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	p.closed = true
	p.changed.Broadcast()
}
