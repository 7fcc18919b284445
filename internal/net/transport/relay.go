package transport

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/protocol/autonatv2"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	circuitpb "github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/pb"
	circuit "github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/proto"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/relay"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	"github.com/multiformats/go-multistream"

	"github.com/understudy/understudy/internal/net/portmap"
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

	mappingPending bool // the router has yet to answer for the first time
	mappingErr     error
	mappingDone    chan struct{} // nil unless the router is asked
}

// RelayStatus is how things stand with one relay.
type RelayStatus struct {
	// Target is the relay as it was named.
	Target string
	// Addr is the relay's multiaddr with its key, once it has answered.
	Addr string
	// Reserved is true while others can reach us through it.
	Reserved bool
	// Public is true of a stranger's relay, which serves only to punch holes.
	Public bool
	// SeenAs is our UDP address as the relay sees it, if known.
	SeenAs netip.AddrPort
	// Err is why the last try failed, or nil.
	Err error
}

func (t *traversal) close() {
	defer t.awaitUnmapping()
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
	if e.cfg.UPnP {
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
func (e *Endpoint) AddRelay(target string) error { return e.addRelay(target, false) }

func (e *Endpoint) addRelay(target string, public bool) error {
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
	if lost := slices.IndexFunc(t.slots, func(s *RelayStatus) bool { return s.Public && s.Err != nil }); lost >= 0 && len(t.slots) >= maxRelays {
		t.slots = slices.Delete(t.slots, lost, lost+1)
	}
	if len(t.slots) >= maxRelays {
		return fmt.Errorf("too many relays: name at most %d", maxRelays)
	}
	slot := &RelayStatus{Target: target, Public: public}
	t.slots = append(t.slots, slot)
	go e.keepSlot(slot)
	return nil
}

// keepSlot tries for a slot again and again, until another relay has taken this one's place.
func (e *Endpoint) keepSlot(slot *RelayStatus) {
	for wait := redialInterval; ; wait *= 2 {
		began := e.now()
		err := e.holdSlot(slot)
		listed, longestWait := true, 5*time.Second
		e.updateSlot(slot, func() {
			slot.Reserved, slot.Err, listed = false, err, slices.Contains(e.nat.slots, slot)
			if slot.Public {
				longestWait = time.Minute
			}
		})
		if wait = min(wait, longestWait); e.now()-began > 2*probeTime {
			wait = redialInterval
		}
		if !listed || !e.sleep(wait) {
			return
		}
	}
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
// It also waits for a router that is being asked for a port.
func (e *Endpoint) AwaitRelays(ctx context.Context, limit time.Duration) []RelayStatus {
	until, routerUntil := e.now()+limit, e.now()+portmap.AskTime
	for {
		relays := e.Relays()
		pending := slices.ContainsFunc(relays, func(r RelayStatus) bool { return !r.Reserved && r.Err == nil })
		waiting := pending && e.now() < until || e.nat.awaitsMapping() && e.now() < routerUntil
		if !waiting || ctx.Err() != nil || !e.sleep(5*time.Millisecond) {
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
	r := e.service(key)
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
		p, latest := r.livePath()
		if p == nil || p != reservedOn || e.now()-reservedAt > renewInterval {
			if err := e.reserve(r); err != nil {
				return fmt.Errorf("relay %s %w", slot.Target, err)
			}
			reservedOn, latest = r.livePath()
			reservedAt = e.now()
		} else if latest == seenAs {
			continue
		}
		if latest != seenAs && latest.IsValid() && !r.foreign.Load() {
			go e.checkReachability(r, latest)
		}
		seenAs = latest
		e.updateSlot(slot, func() {
			slot.Addr, slot.Reserved, slot.SeenAs, slot.Err = quicText(at)+"/p2p/"+KeyText(key), true, seenAs, nil
			slot.Public = r.stranger.Load()
		})
	}
	return e.ctx.Err()
}

func (e *Endpoint) reserve(r *remote) error {
	limit := probeTime
	if r.stranger.Load() {
		limit = strangerDialTime
	}
	p, err := r.connectWithin(e.ctx, limit)
	if err != nil {
		return errRelaySilent
	}
	return p.reserve(e.ctx)
}

// reserve asks for a slot. libp2p's own client would hold the slot's expiry against our clock, which may be wrong.
func (p *path) reserve(ctx context.Context) error {
	var identifying sync.WaitGroup
	defer identifying.Wait()
	if !p.r.stranger.Load() {
		identifying.Go(p.identify) // It may state no limit and still not be ours.
	}
	var answer circuitpb.HopMessage
	err := p.exchange(ctx, circuit.ProtoIDv2Hop, &circuitpb.HopMessage{Type: circuitpb.HopMessage_RESERVE.Enum()}, &answer)
	switch {
	case errors.Is(err, multistream.ErrNotSupported[protocol.ID]{}):
		return errors.New("gave no slot: it was not started with \"understudy serve --relay\"")
	case err != nil:
		return errRelaySilent
	case answer.GetStatus() != circuitpb.Status_OK:
		return errors.New("gave no slot: it is full")
	}
	if answer.GetLimit() != nil {
		p.r.stranger.Store(true)
		p.r.e.public.exposed.Store(true)
	}
	return nil
}

func (r *remote) setRelay(is bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isRelay = is
}

// outsideAddrs lists the ways in from beyond the LAN, the surest first.
func (e *Endpoint) outsideAddrs() []string {
	var seen []netip.AddrPort
	if e.Exposed() {
		seen = e.seenFromOutside()
	}
	t := &e.nat
	t.mu.Lock()
	defer t.mu.Unlock()
	var texts []string
	for _, at := range []netip.AddrPort{t.verified, t.mapped} {
		if at.IsValid() {
			texts = append(texts, quicText(at))
		}
	}
	for _, slot := range t.slots {
		if slot.Reserved {
			texts = append(texts, slot.Addr+"/p2p-circuit")
		}
	}
	if len(seen) > 0 { // This one works where the port has been forwarded by hand.
		texts = append(texts, quicText(netip.AddrPortFrom(seen[0].Addr(), e.stack.port)))
	}
	return texts
}
