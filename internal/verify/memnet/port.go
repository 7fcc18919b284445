package memnet

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/net/transport"
)

// A Port is one node's transport.
type Port struct {
	net       *Network
	key, addr string
	inbox     *inbox

	mu     sync.Mutex
	random *rand.Rand
	faults transport.Faults
	paused bool
	// held is what a pause keeps back, and the messages that await a way through.
	held []departure
	// lastMessage is when the newest message is due. None may overtake it.
	lastMessage time.Time
}

type departure struct {
	to       string
	data     []byte
	reliable bool
}

// SetFaults spoils what the port sends, as on a real endpoint. A message is never
// lost: it waits while its way is blocked, or the loss is total.
func (p *Port) SetFaults(f transport.Faults) { p.change(func() { p.faults = f }) }

// SetPaused holds every packet to and from the port, or lets them all go. To the
// others that is a frozen process, but the node's own timers run on.
func (p *Port) SetPaused(paused bool) {
	p.inbox.pause(paused)
	p.change(func() { p.paused = paused })
}

func (p *Port) change(update func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	update()
	held := p.held
	p.held = nil
	for _, d := range held {
		p.depart(d)
	}
}

func (p *Port) send(key string, data []byte, reliable bool) bool {
	if p.net.find(p.key) != p {
		return false
	}
	p.net.show(p.key, key, bytes.Clone(data))
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.depart(departure{key, bytes.Clone(data), reliable})
}

// depart is called with the lock held.
func (p *Port) depart(d departure) (taken bool) {
	to, f := p.net.find(d.to), p.faults
	switch {
	case to == nil || p.net.find(p.key) != p:
		return false
	case p.paused, d.reliable && p.cutFrom(d.to):
		if len(p.held) == maxQueued {
			return false
		}
		p.held = append(p.held, d)
		return true
	case p.cutFrom(d.to), !d.reliable && p.random.Float64() < f.Loss:
		return true
	}
	due := time.Now().Add(p.net.Delay + f.Delay + f.ExtraDelay[d.to])
	if f.Jitter > 0 {
		due = due.Add(time.Duration(p.random.Int64N(int64(2*f.Jitter))) - f.Jitter)
	}
	if d.reliable {
		if due.Before(p.lastMessage) {
			due = p.lastMessage
		}
		p.lastMessage = due
	}
	to.inbox.add(arrival{due, p.key, d.data})
	return true
}

func (p *Port) cutFrom(key string) bool {
	return p.faults.Loss >= 1 || slices.Contains(p.faults.Block, key)
}

// SendDatagram sends a packet that may be lost or overtaken.
func (p *Port) SendDatagram(key string, data []byte) { p.send(key, data, false) }

// SendMessage sends a packet that arrives in order, unless either port closes.
func (p *Port) SendMessage(key string, data []byte) bool { return p.send(key, data, true) }

// Probe returns the key at an address.
func (p *Port) Probe(_ context.Context, addr string) (string, error) {
	if to := p.net.find(addr); to != nil {
		return to.key, nil
	}
	return "", errors.New("nobody is at that address")
}

// Link is connected while the other port is open, and this one may send to it.
func (p *Port) Link(key string) transport.LinkInfo {
	p.mu.Lock()
	defer p.mu.Unlock()
	return transport.LinkInfo{Connected: p.net.find(key) != nil && !p.cutFrom(key), Nearby: true}
}

// Close says nothing to the others, so it is a kill too. What has left still arrives.
func (p *Port) Close() error {
	p.net.remove(p)
	p.inbox.close()
	return nil
}

// The rest of a transport has little to do here: a key is its own address.

func (p *Port) Key() string                   { return p.key }
func (p *Port) Addr() string                  { return p.addr }
func (*Port) Addrs() []string                 { return nil }
func (*Port) Learn(string, []string)          {}
func (*Port) Forget(string)                   {}
func (*Port) Discover(func(string)) error     { return nil }
func (*Port) AddRelay(string) error           { return errors.ErrUnsupported }
func (*Port) Relays() []transport.RelayStatus { return nil }

func (*Port) AwaitRelays(context.Context, time.Duration) []transport.RelayStatus { return nil }
