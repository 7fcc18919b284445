package peer

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology"
)

const (
	// upstreamPing is for those to whom reports go, or soon might.
	upstreamPing = time.Second
	// roundPing is between pings to the other members, one after another.
	roundPing = 250 * time.Millisecond
	// quickly replaces either while a measure rests on few samples.
	quickly     = 2 * tick
	timeEvery   = 2 * time.Second
	settleCount = 4
	// landmarks bounds whom an ordinary member pings in a large room.
	landmarks = 32
	// siteRadius is the round trip within which members count as together.
	siteRadius = 15 * time.Millisecond
	// maxTimeStep bounds how far a voter may pull the coordinator's clock at once.
	maxTimeStep = time.Minute
)

// measuring is the state of pings, room time and what the rank table is told.
type measuring struct {
	links      map[wire.Member]*link
	choresAt   time.Duration
	stalledAt  time.Duration // local time
	roundAt    time.Duration
	roundTurn  int
	timeAt     time.Duration
	measuredAt time.Duration
	sentKbps   int
	relayed    bool
	// Messages are built here, so that sending allocates nothing.
	pingOut wire.Ping
	pongOut wire.Pong
}

// link is the path to one member.
type link struct {
	serial   uint32
	sentAt   [8]time.Duration // local times, by serial; 0 once answered
	pingedAt time.Duration
	recent   [11]time.Duration
	samples  int
	smoothed time.Duration // the median of recent
	vitals   wire.Vitals

	remembered bool
	addrs      []string
}

func (p *Peer) linkTo(m wire.Member) *link {
	if p.links[m] == nil {
		p.links[m] = &link{pingedAt: never}
	}
	return p.links[m]
}

func (l *link) known() []time.Duration { return l.recent[:min(l.samples, len(l.recent))] }

func (p *Peer) roundTrip(m wire.Member) time.Duration {
	if l := p.links[m]; l != nil {
		return l.smoothed
	}
	return 0
}

func (p *Peer) ping(m wire.Member) {
	l := p.linkTo(m)
	l.serial++
	l.sentAt[l.serial%uint32(len(l.sentAt))], l.pingedAt = p.local, p.now.Ran
	p.pingOut.Serial = l.serial
	p.out.Send(m, &p.pingOut)
}

func (p *Peer) onPong(from *room.Member, m *wire.Pong) {
	l := p.linkTo(from.ID)
	slot := &l.sentAt[m.Serial%uint32(len(l.sentAt))]
	if l.serial-m.Serial >= uint32(len(l.sentAt)) || *slot <= p.stalledAt {
		return
	}
	l.recent[l.samples%len(l.recent)], l.vitals, *slot = p.local-*slot, m.Vitals, 0
	l.samples++
	sorted := l.recent
	known := sorted[:min(l.samples, len(sorted))]
	slices.Sort(known)
	l.smoothed = known[(len(known)-1)/2]
	if l.samples < len(l.recent) {
		// The first pings may have waited for a handshake, and would delay every input for seconds.
		p.node.SetRoundTrip(from.ID, known[0])
	} else {
		p.node.SetRoundTrip(from.ID, l.smoothed)
	}

	// Voters' clocks cannot go back, so a coordinator that slept catches up.
	if ahead := m.RoomTime - p.now.Room; ahead > 8*tick && p.node.Leading() && p.state.IsVoter(from.ID) {
		p.clock.AtLeast(p.local, p.now.Room+min(ahead, maxTimeStep))
	}
}

func (p *Peer) measure() {
	// A coordinator goes on, since pongs may show that the stall is its own slow clock's.
	if p.node.Narrow() && p.node.Stalled() > 3*tick && !p.node.Leading() {
		return // It would measure queues, and lengthen them.
	}
	p.pingUpstream()
	p.pingRound()
	every := timeEvery
	if p.clock.Samples() < settleCount {
		every = quickly
	} else {
		every *= p.thrift()
	}
	if m := p.state.Member(p.node.Coordinator()); m != nil && m.ID != p.self && p.since(p.timeAt) >= every {
		p.timeAt, p.out.TimeFrom = p.now.Ran, m.Key
	}
	if p.since(p.measuredAt) >= time.Second {
		p.measuredAt = p.now.Ran
		p.publishMeasures()
	}
}

// thrift slows the measuring in a large room, where it would add up at the top.
func (p *Peer) thrift() time.Duration { return time.Duration(1 + len(p.state.Members)/landmarks) }

// pingUpstream keeps the paths to the top three warm, so that a takeover needs
// no handshake.
func (p *Peer) pingUpstream() {
	for i, m := range p.state.Members {
		if i >= 3 && m.ID != p.node.Backup() {
			break
		}
		l, every := p.linkTo(m.ID), upstreamPing
		if l.samples < 2 && l.serial < 8 && !p.node.Narrow() {
			every = quickly
		} else {
			every *= p.thrift()
		}
		if m.ID != p.self && p.since(l.pingedAt) >= every {
			p.ping(m.ID)
		}
	}
}

func (p *Peer) pingRound() {
	if p.since(p.roundAt) < roundPing*(p.thrift()+1)/2 {
		return
	}
	p.roundAt = p.now.Ran
	// The longest unasked goes next, so a newcomer is measured at once.
	var next wire.Member
	oldest := p.now.Ran - upstreamPing
	members := p.measured()
	for i := range members {
		// A first ping costs its receiver a handshake, so each starts at another place.
		m := members[(i+int(p.self))%len(members)]
		if l := p.linkTo(m.ID); m.ID != p.self && l.pingedAt <= oldest {
			next, oldest = m.ID, l.pingedAt
		}
	}
	if next != 0 {
		p.ping(next)
	}
	// A fork calls on past members too: any answer from another branch is a beacon.
	if p.roundTurn++; p.state.Branch != 0 && len(p.known) > 0 {
		c := p.known[p.roundTurn%len(p.known)]
		if m := p.state.MemberByKey(c.Key); m == nil || m.Away {
			p.out.SendKey(c.Key, &wire.Ping{})
		}
	}
}

func (p *Peer) publishMeasures() {
	me := p.state.Member(p.self)
	if me == nil || len(p.node.Pending()) > 32 {
		return
	}
	if !slices.Equal(me.Addrs, p.cfg.Addrs) {
		p.submit(room.AddrsInput(p.cfg.Addrs))
	}
	if now := p.measures(me.Measures); now != me.Measures {
		p.submit(room.MeasuresInput(now))
	}
}

// measures returns what to tell the rank table. Each figure stays as told
// until it has moved enough to matter, so that a quiet room sends none.
func (p *Peer) measures(told topology.Measures) topology.Measures {
	millis := func(d time.Duration) int { return min(int(d/time.Millisecond), room.MaxMeasure) }
	now := topology.Measures{Power: p.cfg.Power, UplinkKbps: p.cfg.UplinkKbps, Relayed: p.relayed, Distance: 1, Site: uint32(p.self)}
	complete, sum, count := true, 0, 0
	for _, m := range p.measured() {
		l := p.linkTo(m.ID)
		if m.ID == p.self || !m.Present() {
			continue
		}
		if l.samples > 0 && slices.Min(l.known()) <= siteRadius {
			now.Site = min(now.Site, cmp.Or(m.Site, now.Site), uint32(m.ID))
		}
		if l.samples < settleCount {
			complete = false
			continue
		}
		now.Distance, sum, count = max(now.Distance, millis(l.smoothed)), sum+millis(l.smoothed), count+1
		now.Spread = max(now.Spread, millis(slices.Max(l.known())-slices.Min(l.known()))/2)
	}
	// The worst alone would not tell one far peer from all who are far from it.
	now.Distance = (now.Distance + sum/max(count, 1) + 1) / 2
	moved := func(a, b int) int { return max(a-b, b-a) }
	if told.Distance == 0 && !complete ||
		told.Distance != 0 && moved(now.Distance, told.Distance) < max(topology.Margin/4, told.Distance/8, now.Spread/2) &&
			moved(now.Spread, told.Spread) < max(topology.Margin/2, told.Spread/2) {
		now.Distance, now.Spread = told.Distance, told.Spread
	}
	return now
}

// measured returns the members that this peer pings.
func (p *Peer) measured() []*room.Member {
	members := p.state.Members
	if slices.IndexFunc(members, func(m *room.Member) bool { return m.ID == p.self }) < 3 {
		return members
	}
	return members[:min(len(members), landmarks)]
}

// AddTimeSample takes the answer to Output.TimeFrom. header is what the peer's
// was when it asked.
func (p *Peer) AddTimeSample(local time.Duration, from string, header wire.Header, sample clock.Sample) {
	p.setTime(local)
	if p.state == nil || header != p.out.Header || p.local-sample.RoundTrip <= p.stalledAt {
		return
	}
	if m := p.state.Member(p.node.Coordinator()); m != nil && m.Key == from && m.ID != p.self {
		p.clock.Add(p.local, sample)
	}
}

// SetNetwork takes what only the driver knows of this peer's connections.
func (p *Peer) SetNetwork(addrs []string, relayed bool, sentKbps int) {
	p.cfg.Addrs, p.relayed, p.sentKbps = room.FitAddrs(addrs), relayed, sentKbps
}

// Vitals returns a member's latest word on its link.
func (p *Peer) Vitals(m wire.Member) wire.Vitals {
	if m != p.self {
		if l := p.links[m]; l != nil {
			return l.vitals
		}
		return wire.Vitals{}
	}
	v := wire.Vitals{
		Lead: p.node.Lead(), ClockOffset: min(max(p.clock.Error(), -time.Minute), time.Minute),
		Rollbacks: p.out.Rollbacks, SentKbps: p.sentKbps,
	}
	if !p.node.Leading() {
		v.RoundTrip, v.Loss = p.roundTrip(p.node.Coordinator()), int(1000*p.node.Loss())
	}
	return v
}
