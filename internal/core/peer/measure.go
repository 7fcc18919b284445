package peer

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/uplink"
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
	// pingBytes is about what a ping takes with no padding.
	pingBytes = 15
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
	cloggedAt  time.Duration // since when the uplink has been full, or 0
	probedVia  wire.Member
	dependent  bool
	// Messages are built here, so that sending allocates nothing.
	pingOut wire.Ping
	pongOut wire.Pong
}

// link is the path to one member.
type link struct {
	uplink.Path
	pings int
	// unanswered counts the pings since its last pong.
	unanswered int
	pingedAt   time.Duration
	heardAt    time.Duration
	recent     [11]time.Duration
	samples    int
	smoothed   time.Duration // the median of recent
	vitals     wire.Vitals
	relayed    bool

	remembered bool
	addrs      []string
}

func (p *Peer) linkTo(m wire.Member) *link {
	if p.links[m] == nil {
		p.links[m] = &link{pingedAt: never, heardAt: p.now.Ran}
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
	l.pings, l.unanswered, l.pingedAt = l.pings+1, l.unanswered+1, p.now.Ran
	p.pingOut = wire.Ping{Stamp: wire.Stamp{SentAt: p.local, SentBytes: uint64(p.uplink.Sent())}}
	p.out.Send(m, &p.pingOut)
}

func (p *Peer) onPing(from *room.Member, m *wire.Ping) {
	p.pongOut = wire.Pong{Stamp: m.Stamp, ArrivedAt: p.local, RoomTime: p.now.Room, Vitals: p.Vitals(p.self)}
	p.out.Send(from.ID, &p.pongOut)
}

func (p *Peer) onPong(from *room.Member, m *wire.Pong) {
	p.linkTo(from.ID).unanswered = 0
	if m.SentAt <= p.stalledAt || m.SentAt > p.local {
		return
	}
	if m.Car != 0 {
		if from.ID == p.probedVia {
			p.uplink.Arrived(p.local, m.SentAt, m.Car-1, m.ArrivedAt)
		}
		return
	}
	l := p.linkTo(from.ID)
	if p.timesWell(from) {
		p.uplink.Observe(p.local, uplink.Sample{SentAt: m.SentAt, Sent: int64(m.SentBytes), Queueing: l.Queueing(m.SentAt, m.ArrivedAt, p.local)})
	}
	if roundTrip := p.local - m.SentAt; p.cfg.Browser {
		p.AddTimeSample(p.local, from.Key, p.out.Header, clock.Sample{Offset: m.RoomTime - m.SentAt - roundTrip/2, RoundTrip: roundTrip})
	}
	l.recent[l.samples%len(l.recent)], l.vitals = p.local-m.SentAt, m.Vitals
	l.samples++
	sorted := l.recent
	known := sorted[:min(l.samples, len(sorted))]
	slices.Sort(known)
	l.smoothed = known[(len(known)-1)/2]
	p.tellPath(from.ID)

	// Voters' clocks cannot go back, so a coordinator that slept catches up.
	if ahead := m.RoomTime - p.now.Room; ahead > 8*tick && p.Leading() && p.state.IsVoter(from.ID) {
		p.clock.AtLeast(p.local, p.now.Room+min(ahead, maxTimeStep))
	}
}

// timesWell is false of a path with a browser on it, whose busy page would pass for a queue.
func (p *Peer) timesWell(m *room.Member) bool { return !p.cfg.Browser && !m.Browser }

// tellPath gives the log what is known of the way to a member.
func (p *Peer) tellPath(m wire.Member) {
	l := p.links[m]
	if l == nil || l.samples == 0 {
		return
	}
	path := failover.Path{RoundTrip: l.smoothed, Direct: !l.relayed && len(p.state.Members) <= DirectRoom && p.state.Member(m).Present()}
	if l.samples < len(l.recent) {
		// The first pings may have waited for a handshake, and would delay every input for seconds.
		path.RoundTrip = slices.Min(l.known())
	}
	p.node.SetPath(m, path)
}

// probeUplink measures the uplink of a peer that might come to lead, by way of its nearest member.
func (p *Peer) probeUplink() {
	var nearest wire.Member
	for _, m := range p.measured() {
		l := p.links[m.ID]
		usable := l != nil && l.samples >= 2 && !l.relayed && m.Present() && p.timesWell(m)
		if usable && (nearest == 0 || l.smoothed < p.roundTrip(nearest)) {
			nearest = m.ID
		}
	}
	mightLead := len(p.state.Members) <= DirectRoom || p.inTopThree() || p.uplink.Kbps() != p.uplink.CapKbps
	if nearest == 0 || !mightLead {
		return
	}
	if train, due := p.uplink.NextTrain(p.local); due {
		p.probedVia = nearest
		car := wire.Ping{Stamp: wire.Stamp{SentAt: p.local}, Padding: make([]byte, train.Bytes-pingBytes)}
		for car.Car = 1; car.Car <= train.Cars; car.Car++ {
			p.out.Send(nearest, &car)
		}
	}
}

// clogged reports whether all that this peer sends has been queueing for some time.
func (p *Peer) clogged() bool { return p.cloggedAt != 0 && p.since(p.cloggedAt) > time.Second }

func (p *Peer) inTopThree() bool {
	return slices.ContainsFunc(p.state.Members[:min(3, len(p.state.Members))], func(m *room.Member) bool { return m.ID == p.self })
}

func (p *Peer) measure() {
	p.node.SetPace(p.relay.SetUplink(p.uplink.Kbps()))
	if !p.uplink.Congested(p.local) {
		p.cloggedAt = 0
	} else if p.cloggedAt == 0 {
		p.cloggedAt = p.now.Ran
	}
	// In a room short of uplink, a stall is no time to measure queues and lengthen
	// them. A coordinator goes on, since pongs may show that its own clock is slow.
	if len(p.state.Grouping) > 0 && p.Stalled() > 3*tick && !p.Leading() {
		return
	}
	p.probeUplink()
	p.pingUpstream()
	p.pingRound()
	every := timeEvery
	if p.clock.Status().Samples < settleCount {
		every = quickly
	} else {
		every *= p.thrift()
	}
	if m := p.state.Member(p.node.Status().Coordinator); m != nil && m.ID != p.self && p.since(p.timeAt) >= every {
		if p.timeAt = p.now.Ran; p.cfg.Browser {
			p.ping(m.ID) // It has no goroutine in which to wait for NTP, so it goes by pongs.
		} else {
			p.out.TimeFrom = m.Key
		}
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
		if i >= 3 && m.ID != p.Backup() {
			break
		}
		l, every := p.linkTo(m.ID), upstreamPing
		if l.samples < 2 && l.pings < 8 && len(p.state.Grouping) == 0 {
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
	p.roundTurn++
	if p.state.Branch != 0 && len(p.known) > 0 {
		c := p.known[p.roundTurn%len(p.known)]
		if m := p.state.MemberByKey(c.Key); m == nil || m.Away {
			p.out.SendKey(c.Key, &wire.Ping{})
		}
	}
}

func (p *Peer) publishMeasures() {
	me := p.state.Member(p.self)
	if me == nil || p.Unconfirmed() > 32 {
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
	now := topology.Measures{Power: p.cfg.Power, UplinkKbps: p.uplink.Rated(), Relayed: p.relayed, Distance: 1, Site: uint32(p.self)}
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
	if told.Distance == 0 && !complete {
		now.Distance, now.Spread = 0, 0
	}
	return now.Steadied(told)
}

// measured returns the members that this peer pings.
func (p *Peer) measured() []*room.Member {
	members := p.state.Members
	if p.inTopThree() {
		return members
	}
	return members[:min(len(members), landmarks)]
}

func (p *Peer) onTimeQuery(from *room.Member, m *wire.TimeQuery) {
	if answer := clock.Answer(m.NTP, p.now.Room); answer != nil {
		p.out.Send(from.ID, &wire.TimeAnswer{NTP: answer})
	}
}

// AddTimeSample takes the answer to Output.TimeFrom. header is what the peer's
// was when it asked.
func (p *Peer) AddTimeSample(local time.Duration, from string, header wire.Header, sample clock.Sample) {
	p.setTime(local)
	if p.state == nil || header != p.out.Header || p.local-sample.RoundTrip <= p.stalledAt {
		return
	}
	if m := p.state.Member(p.node.Status().Coordinator); m != nil && m.Key == from && m.ID != p.self {
		p.clock.Add(p.local, sample)
	}
}

// SetNetwork takes what only the driver knows of this peer's connections.
func (p *Peer) SetNetwork(addrs []string, relayed bool, sentKbps int) {
	p.cfg.Addrs, p.relayed, p.sentKbps = room.FitAddrs(addrs), relayed, sentKbps
}

// SetRelayed says whether a member is reached only through a relay, which is spared probes and direct inputs.
func (p *Peer) SetRelayed(m wire.Member, relayed bool) { p.linkTo(m).relayed = relayed }

// Unreached reports whether a member has answered none of this peer's last few pings.
func (p *Peer) Unreached(m wire.Member) bool {
	l := p.links[m]
	return l != nil && l.unanswered > 2
}

// SetDependent says whether this peer reaches some member only through the coordinator.
func (p *Peer) SetDependent(dependent bool) { p.dependent = dependent }

// Vitals returns a member's latest word on its link.
func (p *Peer) Vitals(m wire.Member) wire.Vitals {
	if m != p.self {
		if l := p.links[m]; l != nil {
			return l.vitals
		}
		return wire.Vitals{}
	}
	v := wire.Vitals{
		Lead: p.Lead(), ClockOffset: min(max(p.clock.Status().Ahead, -time.Minute), time.Minute),
		Rollbacks: p.node.Status().Rollbacks, SentKbps: p.sentKbps, Dependent: p.dependent,
	}
	if !p.Leading() {
		v.RoundTrip, v.Loss = p.roundTrip(p.node.Status().Coordinator), int(1000*p.node.Status().Loss)
	}
	return v
}
