package transport

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxPeerAddrs = 16
	maxPeerPaths = 6

	// What one peer may push into the handlers. Excess datagrams are dropped; messages wait.
	datagramsPerSecond = 2000
	messagesPerSecond  = 1000

	wantedFor     = 3 * time.Second // how long one send keeps us dialling
	freshFor      = 500 * time.Millisecond
	checkInterval = 250 * time.Millisecond // between pings on a path that carries no datagrams
	deadAfter     = 5 * time.Second        // of silence, if another path answers
)

// How long an unused peer is remembered.
const (
	keepBriefly = 2 * time.Second
	keepAWhile  = time.Minute
	keepForever = time.Duration(1<<63 - 1)
)

// remote is all that we know of one other peer.
type remote struct {
	e            *Endpoint
	key          string
	datagramRate *rate.Limiter
	messageRate  *rate.Limiter
	inbox        inbox
	foreign      atomic.Bool // see foreign.go
	stranger     atomic.Bool // known to be of the public network: as a relay, it carries no play

	mu      sync.Mutex // never held while blocking on the network
	addrs   []address  // the latest news first
	paths   []*path    // oldest first
	current *path      // one of paths; nil only if there are none
	queue   datagramQueue
	outbox  outbox
	dialer  dialState

	keep     time.Duration
	dropped  bool
	isRelay  bool          // we hold a slot there, so it is always wanted
	lastUsed time.Duration // by either side
	lastSent time.Duration

	pastSent, pastReceived uint64 // bytes of closed paths
}

func newRemote(e *Endpoint, key string) *remote {
	return &remote{
		e:            e,
		key:          key,
		datagramRate: rate.NewLimiter(datagramsPerSecond, datagramsPerSecond/2),
		messageRate:  rate.NewLimiter(messagesPerSecond, messagesPerSecond),
		outbox:       outbox{session: rand.Uint64()},
		keep:         keepAWhile,
		lastUsed:     e.now(),
	}
}

func (r *remote) learn(addrs []address) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastUsed = r.e.now()
	r.addAddrs(addrs...)
}

func (r *remote) addAddrs(addrs ...address) {
	for _, a := range slices.Backward(addrs) {
		if a.relay == r.key || a.relay == r.e.key || !r.e.stack.canReach(a.at.Addr()) {
			continue
		}
		if i := slices.IndexFunc(r.addrs, func(b address) bool { return a.text == b.text }); i >= 0 {
			r.addrs = slices.Delete(r.addrs, i, i+1)
		} else {
			r.dialer.next = min(r.dialer.next, r.dialer.last+tickInterval)
		}
		r.addrs = slices.Insert(r.addrs[:min(len(r.addrs), maxPeerAddrs-1)], 0, a)
	}
}

// reaches reports whether packets sent to at would arrive at key.
func (e *Endpoint) reaches(key string, at netip.AddrPort) bool {
	r := e.known(key)
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.addrs, func(a address) bool { return a.relay == "" && a.at == at })
}

// want notes that there is something to send, and dials if there is no path.
func (r *remote) want(now time.Duration) {
	r.lastSent, r.lastUsed = now, now
	if r.current == nil {
		r.redial(now)
	}
}

func (r *remote) wanted(now time.Duration) bool {
	return r.isRelay || now-r.lastSent < wantedFor || len(r.outbox.queue) > 0
}

func (r *remote) unused(now time.Duration) bool {
	mayHoldSlot := r.e.cfg.RelayService && len(r.paths) > 0
	return now-r.lastUsed > r.keep && !r.isRelay && !mayHoldSlot && len(r.outbox.queue) == 0
}

func (r *remote) flushed(now time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil && r.dialer.round > 1 || r.current != nil && r.current.silent(now) {
		return true // Nobody is listening.
	}
	// A stream's last bytes may not have left, and it cannot be asked whether they have.
	return r.queue.count == 0 && len(r.outbox.queue) == 0 && now-r.lastSent > 20*time.Millisecond
}

// maintain runs every tick, and reports whether the peer can be dropped.
func (r *remote) maintain(now time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.paths {
		p.observe(now)
		p.followRemoteAddr()
	}
	r.choose(now)
	r.outbox.expire(now)

	wanted := r.wanted(now)
	lost := r.current == nil || r.current.silent(now)
	for _, p := range r.paths {
		switch {
		case !lost && p.waitingSince != 0 && now-p.waitingSince > deadAfter:
			p.close()
		case p != r.current && p.spent(now):
			p.close()
		case !wanted:
		case p.kind == viaPublicRelay:
			p.pingAfter(now, time.Second)
		case lost, p.laneIsOpen() && p.overdue(now, answerEvery, 1):
			// Nothing resends a sealed packet, and datagrams would fill a stream's congestion window.
			p.pingAfter(now, tickInterval)
		case p == r.current && (r.isRelay || len(r.outbox.queue) > 0), p.betterThan(r.current):
			p.pingAfter(now, checkInterval)
		}
		p.proceed(now, wanted)
	}
	switch {
	case !lost:
		r.dialer.settle()
		if wanted && (r.current.kind != viaQUIC || r.current.worn()) {
			r.upgrade(now)
		}
		if wanted && r.current.kind == viaPublicRelay {
			r.seekCarrier(now)
		}
	case wanted:
		r.redial(now)
	}
	return r.unused(now)
}

// spent reports whether a path that is worn, or takes up a stranger's means, has long been replaced.
func (p *path) spent(now time.Duration) bool {
	current := p.r.current
	replaced := p.worn() || p.r.foreign.Load() || p.kind == viaPublicRelay && current.kind != viaPublicRelay
	return replaced && now-current.born > lookInterval
}

// livePath returns the path that answers, if any, and how the peer sees our UDP port.
func (r *remote) livePath() (*path, netip.AddrPort) {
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

// choose moves to another path if that one answers and is better, or if the
// current one is in doubt.
func (r *remote) choose(now time.Duration) {
	best := r.current
	for _, p := range r.paths {
		if best == nil || r.foreign.Load() && p.kind <= best.kind { // Of a foreign peer's, the newest.
			best = p
			continue
		}
		if p == best || p.instance == 0 || p.silent(now) || now-p.heard > freshFor {
			continue
		}
		// A peer that dials anew may have lost the path that has been idle since.
		superseded := best.heard < p.born && now-best.heard > freshFor
		if p.betterThan(best) || best.silent(now) || superseded {
			best = p
		}
	}
	if best == r.current {
		return
	}
	r.current = best
	r.e.cfg.Log.Debug().Str("peer", KeyText(r.key)).Str("addr", best.addr.text).Msg("path chosen")
	r.outbox.stopSender()
	r.startSender()
	best.wake()
}
