package transport

import (
	"context"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
)

const (
	redialInterval = 250 * time.Millisecond
	dialTime       = 3 * time.Second
	overlapAfter   = dialTime / 2
	eagerRounds    = 120 // 30 s; then one round in four
	tcpEvery       = 4   // rounds, so UDP has a second's start
	eagerAddrs     = 4   // older addresses are tried one round in four

	ipv6HeadStart = 150 * time.Millisecond

	minUpgradeWait = time.Second
	maxUpgradeWait = 30 * time.Second
)

// dialState paces the search for a path. Rounds overlap, as a handshake may
// take longer than the wait between them; the first to succeed ends the rest.
type dialState struct {
	round      int
	last, next time.Duration
	ctx        context.Context // of the rounds under way, or nil
	cancel     context.CancelFunc
	underWay   map[dialTarget]time.Duration // when the latest began

	askingCarriers bool
	nextCarriers   time.Duration

	upgrading   bool
	nextUpgrade time.Duration
	upgradeWait time.Duration
}

type dialTarget struct {
	addr string
	tcp  bool
}

func (d *dialState) settle() {
	if d.ctx != nil {
		d.cancel()
	}
	d.round, d.ctx, d.underWay = 0, nil, nil
}

// redial starts a round of dials if one is due.
func (r *remote) redial(now time.Duration) {
	d, e := &r.dialer, r.e
	if now < d.next || len(r.addrs) == 0 && !r.isMember() || e.ctx.Err() != nil || e.faults.blocks(r.key) {
		return
	}
	if d.ctx == nil || d.ctx.Err() != nil {
		d.ctx, d.cancel = context.WithCancel(e.ctx)
		d.underWay = map[dialTarget]time.Duration{}
	}
	hasDirect := slices.ContainsFunc(r.addrs, func(a address) bool { return a.relay == "" })
	thorough := d.round%tcpEvery == 0 || d.round > eagerRounds
	for i, a := range r.addrs {
		if a.relay != "" {
			if d.round > 0 || !hasDirect {
				r.startDial(now, a, false)
			}
			continue
		}
		if i < eagerAddrs || thorough {
			r.startDial(now, a, false)
		}
		if d.round > 0 && thorough && !e.faults.active() {
			r.startDial(now, a, true)
		}
	}
	hasRelay := slices.ContainsFunc(r.addrs, func(a address) bool { return a.relay != "" })
	if d.round >= carryFromRoundWithRelay || d.round >= carryFromRound && !hasRelay {
		r.seekCarrier(now)
	}
	d.round++
	d.last, d.next = now, now+redialInterval-tickInterval/2
	if d.round > eagerRounds {
		d.next = now + tcpEvery*redialInterval
	}
	d.nextUpgrade, d.upgradeWait = 0, 0
}

// startDial leaves a recent handshake to its own retransmissions. A peer that
// is slow because it is busy would only get slower from more of them.
func (r *remote) startDial(now time.Duration, a address, tcp bool) {
	ctx, won, underWay, target := r.dialer.ctx, r.dialer.cancel, r.dialer.underWay, dialTarget{a.text, tcp}
	if began, ok := underWay[target]; ok && now-began < overlapAfter {
		return
	}
	underWay[target] = now
	go func() {
		r.dial(ctx, a, tcp, won)
		if relay := r.e.known(a.relay); relay != nil && relay.foreign.Load() {
			r.e.sleep(overlapAfter) // A stranger's relay is asked less often.
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if underWay[target] == now {
			delete(underWay, target)
		}
	}()
}

// dial tries one address, and calls won if that gave a path.
func (r *remote) dial(ctx context.Context, a address, tcp bool, won func()) {
	limit := dialTime
	if r.foreign.Load() {
		limit = strangerDialTime
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if a.relay == "" && isPublicIPv4(a.at.Addr()) && r.sharesIPv6() {
		r.e.sleep(ipv6HeadStart)
	}
	conn, err := r.e.stack.dial(ctx, peer.ID(r.key), a, tcp)
	if err != nil {
		r.e.cfg.Log.Trace().Str("addr", a.text).Bool("tcp", tcp).Err(err).Msg("dial failed")
		return
	}
	won()
	r.e.stack.inlet.add(conn)
}

func (r *remote) sharesIPv6() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.addrs, func(a address) bool { return a.relay == "" && isPublicIPv6(a.at.Addr()) }) &&
		slices.ContainsFunc(r.e.local.Load().interfaces, func(i Interface) bool { return isPublicIPv6(i.Prefix.Addr()) })
}

// dialDirect tries the addresses over QUIC, and reports whether one gave a path.
func (r *remote) dialDirect(ctx context.Context, addrs []address) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan bool, len(addrs))
	for _, a := range addrs {
		go func() {
			won := false
			if a.relay == "" {
				r.dial(ctx, a, false, func() { won = true })
			}
			results <- won
		}()
	}
	for range addrs {
		if <-results {
			return true
		}
	}
	return false
}

// upgrade looks, less and less often, for a QUIC path to replace TCP, a relay or a worn one.
func (r *remote) upgrade(now time.Duration) {
	d := &r.dialer
	if d.upgrading || now < d.nextUpgrade {
		return
	}
	d.upgrading = true
	addrs, relayed := slices.Clone(r.addrs), r.current.kind.relayed()
	go func() {
		if !relayed || !r.e.punch(r.key) {
			r.dialDirect(r.e.ctx, addrs)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		d.upgradeWait = min(max(2*d.upgradeWait, minUpgradeWait), maxUpgradeWait)
		d.upgrading, d.nextUpgrade = false, r.e.now()+d.upgradeWait
	}()
}
