package transport

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/autonatv2"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/relay"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
)

const (
	maxRelays     = 4
	renewInterval = 5 * time.Minute
)

var errRelaySilent = errors.New("does not answer: check that it is running and that its port is open")

// relayResources put no limit on a circuit's time or bytes: a room lasts an evening.
var relayResources = relay.Resources{
	ReservationTTL:        time.Hour,
	MaxReservations:       1024,
	MaxReservationsPerIP:  256,
	MaxReservationsPerASN: 1024,
	MaxCircuits:           256,
	BufferSize:            4096,
}

// traversal is the state of everything that gets past NATs.
type traversal struct {
	refreshing sync.Mutex // orders the updates of Endpoint.local
	puncher    *holepunch.Service
	autoNAT    *autonatv2.AutoNAT
	closers    []func()

	mu       sync.Mutex
	slots    []*RelayStatus
	mapped   netip.AddrPort // by UPnP
	verified netip.AddrPort // by AutoNAT
	reach    Reachability
}

// RelayStatus is how things stand with one relay.
type RelayStatus struct {
	// Target is the relay as it was named.
	Target string
	// Addr is the relay's multiaddr with its key, once it has answered.
	Addr string
	// Reserved is true while others can reach us through it.
	Reserved bool
	// SeenAs is our UDP address as the relay sees it, if known.
	SeenAs netip.AddrPort
	// Err is why the last try failed, or nil.
	Err error
}

func (t *traversal) close() {
	for _, f := range slices.Backward(t.closers) {
		f()
	}
}

func (e *Endpoint) startTraversal() error {
	h := serviceHost{e.stack.host, e}
	if err := client.AddTransport(h, e.stack.upgrader); err != nil {
		return err
	}
	if e.cfg.RelayService {
		service, err := relay.New(h, relay.WithResources(relayResources))
		if err != nil {
			return err
		}
		e.nat.closers = append(e.nat.closers, func() { _ = service.Close() })
	}
	if err := errors.Join(e.startPuncher(h), e.startAutoNAT(h)); err != nil {
		return err
	}
	if e.cfg.UPnP && !e.stack.ip.IsLoopback() {
		e.startPortMapping()
	}
	for _, target := range e.cfg.Relays {
		if err := e.AddRelay(target); err != nil {
			return err
		}
	}
	return nil
}

// AddRelay starts to keep a slot at a relay, named by a multiaddr or
// "HOST[:PORT]". It does not block; Relays tells how it went.
func (e *Endpoint) AddRelay(target string) error {
	if _, _, err := splitTarget(target); err != nil {
		return fmt.Errorf("relay: %w", err)
	}
	if _, key, _ := splitAddr(target); key == e.key {
		return nil
	}
	t := &e.nat
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.ContainsFunc(t.slots, func(s *RelayStatus) bool { return s.Target == target || s.Addr == target }) {
		return nil
	}
	if len(t.slots) >= maxRelays {
		return fmt.Errorf("too many relays: name at most %d", maxRelays)
	}
	slot := &RelayStatus{Target: target}
	t.slots = append(t.slots, slot)
	go func() {
		for wait := redialInterval; ; wait = min(2*wait, 5*time.Second) {
			began := e.now()
			err := e.holdSlot(slot)
			e.updateSlot(slot, func() { slot.Reserved, slot.Err = false, err })
			if e.now()-began > 2*probeTime {
				wait = redialInterval
			}
			if !e.sleep(wait) {
				return
			}
		}
	}()
	return nil
}

// Relays reports on each relay, in the order they were added.
func (e *Endpoint) Relays() []RelayStatus {
	e.nat.mu.Lock()
	defer e.nat.mu.Unlock()
	var list []RelayStatus
	for _, slot := range e.nat.slots {
		list = append(list, *slot)
	}
	return list
}

// AwaitRelays is Relays once each has given a slot or failed to, or the time is up.
func (e *Endpoint) AwaitRelays(ctx context.Context, limit time.Duration) []RelayStatus {
	for until := e.now() + limit; ; {
		relays := e.Relays()
		pending := slices.ContainsFunc(relays, func(r RelayStatus) bool { return !r.Reserved && r.Err == nil })
		if !pending || ctx.Err() != nil || e.now() >= until || !e.sleep(5*time.Millisecond) {
			e.refreshAddrs()
			return relays
		}
	}
}

// Circuit is the address of any peer that has a slot at the relay, or "" while
// the relay's key is unknown.
func (r RelayStatus) Circuit() string {
	for _, text := range []string{r.Addr, r.Target} {
		if at, key, ok := splitAddr(text); ok && key != "" {
			return circuitAddress(at, key).text
		}
	}
	return ""
}

func (e *Endpoint) updateSlot(slot *RelayStatus, change func()) {
	e.nat.mu.Lock()
	change()
	e.nat.mu.Unlock()
	e.refreshAddrs()
}

// holdSlot reserves a slot, and again on each new path, until the relay is lost.
func (e *Endpoint) holdSlot(slot *RelayStatus) error {
	at, key, ok := splitAddr(slot.Target)
	if !ok || key == "" {
		var err error
		if key, at, err = e.locate(e.ctx, slot.Target); errors.As(err, new(noAnswerError)) {
			return fmt.Errorf("relay %s %w", slot.Target, errRelaySilent)
		} else if err != nil {
			return err
		}
	}
	r := e.remote(key)
	if r == nil {
		return errors.New("too many peers")
	}
	r.learn([]address{directAddress(at)})
	r.setRelay(true)
	defer r.setRelay(false)

	var (
		reservedOn *path
		reservedAt time.Duration
		seenAs     netip.AddrPort
	)
	for open := true; open; open = e.sleep(2 * tickInterval) {
		p, latest := r.relayPath()
		if p == nil || p != reservedOn || e.now()-reservedAt > renewInterval {
			if err := e.reserve(r); err != nil {
				return fmt.Errorf("relay %s %w", slot.Target, err)
			}
			reservedOn, latest = r.relayPath()
			reservedAt = e.now()
		} else if latest == seenAs {
			continue
		}
		if latest != seenAs && latest.IsValid() {
			go e.checkReachability(r, latest)
		}
		seenAs = latest
		e.updateSlot(slot, func() {
			slot.Addr, slot.Reserved, slot.SeenAs, slot.Err = quicText(at)+"/p2p/"+KeyText(key), true, seenAs, nil
		})
	}
	return e.ctx.Err()
}

func (e *Endpoint) reserve(r *remote) error {
	ctx, cancel := context.WithTimeout(e.ctx, probeTime)
	defer cancel()
	if r.connect(ctx) != nil {
		return errRelaySilent
	}
	if _, err := client.Reserve(ctx, serviceHost{e.stack.host, e}, peer.AddrInfo{ID: peer.ID(r.key)}); err != nil {
		e.cfg.Log.Debug().Err(err).Msg("reservation failed")
		return errors.New("gave no slot: it is full, or was not started with \"understudy serve --relay\"")
	}
	return nil
}

func (r *remote) setRelay(is bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isRelay = is
}

// relayPath returns the path that answers, if any, and how the relay sees our UDP port.
func (r *remote) relayPath() (*path, netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.current
	switch {
	case p == nil || p.silent(r.e.now()):
		return nil, netip.AddrPort{}
	case p.kind != viaQUIC:
		return p, netip.AddrPort{}
	}
	return p, p.seenAs
}

// outsideAddrs lists the ways in from beyond the LAN.
func (e *Endpoint) outsideAddrs() []string {
	t := &e.nat
	t.mu.Lock()
	defer t.mu.Unlock()
	var texts []string
	for _, slot := range t.slots {
		if slot.Reserved {
			texts = append(texts, slot.Addr+"/p2p-circuit")
		}
	}
	for _, at := range []netip.AddrPort{t.verified, t.mapped} {
		if at.IsValid() {
			texts = append(texts, quicText(at))
		}
	}
	return texts
}
