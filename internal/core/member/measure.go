package member

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/machine"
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
	// pingBytes is about what a ping takes with no padding.
	pingBytes = 15
	// maxTimeStep bounds how far a voter may pull the coordinator's clock at once.
	maxTimeStep = time.Minute
)

// surveyor is the state of pings, room time and what the rank table is told.
type surveyor struct {
	*Member
	links      map[wire.Member]*link
	stalledAt  time.Duration // local time
	roundAt    time.Duration
	roundTurn  int
	timeAt     time.Duration
	measuredAt time.Duration
	sentKbps   int
	relayed    bool
	dependent  bool
	// Messages are built here, so that sending allocates nothing.
	pingOut wire.Ping
	pongOut wire.Pong
}

// link is what this room knows of the way to one member. The machine has its round trips.
type link struct {
	pings int
	// unanswered counts the pings since its last pong.
	unanswered int
	pingedAt   time.Duration
	heardAt    time.Duration
	vitals     wire.Vitals
	relayed    bool

	remembered bool
	addrs      []string
}

func (p *surveyor) linkTo(m wire.Member) *link {
	if p.links[m] == nil {
		p.links[m] = &link{pingedAt: never, heardAt: p.now.Ran}
	}
	return p.links[m]
}

// trips returns the round trips to a member's machine.
func (p *surveyor) trips(id wire.Member) machine.Link {
	if m := p.state.Member(id); m != nil {
		return p.machine.Link(m.Key)
	}
	return machine.Link{}
}

func (p *surveyor) roundTrip(m wire.Member) time.Duration { return p.trips(m).Median }

func (p *surveyor) ping(m wire.Member) {
	l := p.linkTo(m)
	l.pings, l.unanswered, l.pingedAt = l.pings+1, l.unanswered+1, p.now.Ran
	p.pingOut = wire.Ping{Stamp: p.machine.Stamp(p.local)}
	p.out.Send(m, &p.pingOut)
}

func (p *surveyor) onPing(from *room.Member, m *wire.Ping) {
	p.pongOut = wire.Pong{Stamp: m.Stamp, ArrivedAt: p.local, RoomTime: p.now.Room, Vitals: p.Vitals(p.self)}
	p.out.Send(from.ID, &p.pongOut)
}

func (p *surveyor) onPong(from *room.Member, m *wire.Pong) {
	p.linkTo(from.ID).unanswered = 0
	if m.SentAt <= p.stalledAt || m.SentAt > p.local {
		return
	}
	if p.machine.NotePong(p.local, from.Key, m, p.timesWell(from)); m.Car != 0 {
		return
	}
	if roundTrip := p.local - m.SentAt; !p.queriesTime() {
		p.AddTimeSample(p.local, from.Key, p.out.Header, clock.Sample{Offset: m.RoomTime - m.SentAt - roundTrip/2, RoundTrip: roundTrip})
	}
	p.linkTo(from.ID).vitals = m.Vitals
	p.tellPath(from.ID)

	// Voters' clocks cannot go back, so a coordinator that slept catches up.
	if ahead := m.RoomTime - p.now.Room; ahead > 8*tick && p.Leading() && p.state.IsVoter(from.ID) {
		p.clock.AtLeast(p.local, p.now.Room+min(ahead, maxTimeStep))
	}
}

func (p *surveyor) timesWell(m *room.Member) bool { return p.cfg.TimesWell() && m.TimesWell() }

// tellPath gives the log what is known of the way to a member.
func (p *surveyor) tellPath(m wire.Member) {
	l, trips := p.links[m], p.trips(m)
	if l == nil || trips.Samples == 0 {
		return
	}
	path := failover.Path{RoundTrip: trips.Median, Direct: !l.relayed && len(p.state.Members) <= DirectRoom && p.state.Member(m).Present()}
	if trips.Samples < machine.FullSamples {
		// The first pings may have waited for a handshake, and would delay every input for seconds.
		path.RoundTrip = trips.Least
	}
	p.node.SetPath(m, path)
}

// probeUplink measures the uplink of a member that might come to lead, by way of its nearest member.
func (p *surveyor) probeUplink() {
	if !p.machine.Probing(p.local) {
		return
	}
	if kbps, _ := p.machine.Kbps(); len(p.state.Members) > DirectRoom && !p.inTopThree() && kbps == p.machine.UplinkKbps {
		return
	}
	var nearest *room.Member
	var least time.Duration
	for _, m := range p.measured() {
		l, trips := p.links[m.ID], p.machine.Link(m.Key)
		usable := l != nil && trips.Samples >= 2 && !l.relayed && m.Present() && p.timesWell(m)
		if usable && (nearest == nil || trips.Median < least) {
			nearest, least = m, trips.Median
		}
	}
	if nearest == nil {
		return
	}
	if train, due := p.machine.NextTrain(p.local, nearest.Key); due {
		car := wire.Ping{Stamp: wire.Stamp{SentAt: p.local}, Padding: make([]byte, train.Bytes-pingBytes)}
		for car.Car = 1; car.Car <= train.Cars; car.Car++ {
			p.out.Send(nearest.ID, &car)
		}
	}
}

func (p *surveyor) inTopThree() bool {
	return slices.ContainsFunc(p.state.Members[:min(3, len(p.state.Members))], func(m *room.Member) bool { return m.ID == p.self })
}

func (p *surveyor) measure() {
	kbps, _ := p.machine.Kbps()
	p.node.SetPace(p.relay.SetUplink(kbps))
	// In a room short of uplink, a stall is no time to measure queues and lengthen
	// them. A coordinator goes on, since pongs may show that its own clock is slow.
	if len(p.state.Grouping) > 0 && p.Stalled() > 3*tick && !p.Leading() {
		return
	}
	p.probeUplink()
	p.pingUpstream()
	p.pingRound()
	p.queryTime()
	if p.since(p.measuredAt) >= time.Second {
		p.measuredAt = p.now.Ran
		p.publishMeasures()
	}
}

func (p *surveyor) queryTime() {
	every := timeEvery * p.thrift()
	if p.clock.Status().Samples < settleCount {
		every = quickly
	}
	m := p.state.Member(p.node.Status().Coordinator)
	if m == nil || m.ID == p.self || p.since(p.timeAt) < every {
		return
	}
	if p.timeAt = p.now.Ran; p.queriesTime() {
		p.out.TimeFrom = m.Key
	} else {
		p.ping(m.ID) // It goes by pongs.
	}
}

// thrift slows the measuring in a large room, where it would add up at the top.
func (p *surveyor) thrift() time.Duration { return time.Duration(1 + len(p.state.Members)/landmarks) }

// pingUpstream keeps the paths to the top three warm, so that a takeover needs
// no handshake.
func (p *surveyor) pingUpstream() {
	suspectsQueue := p.confirmsLate()
	for i, m := range p.state.Members {
		if i >= 3 && m.ID != p.Backup() {
			break
		}
		l, every := p.linkTo(m.ID), upstreamPing
		if suspectsQueue || m.ID != p.self && l.pings < 8 && len(p.state.Grouping) == 0 && p.trips(m.ID).Samples < 2 {
			every = quickly
		} else {
			every *= p.thrift()
		}
		if m.ID != p.self && p.since(l.pingedAt) >= every {
			p.ping(m.ID)
		}
	}
}

// confirmsLate reports whether a coordinator's frames are acknowledged later than its path to the backup explains.
func (p *surveyor) confirmsLate() bool {
	if p.state.Coordinator != p.self || len(p.state.Grouping) > 0 {
		return false
	}
	log := p.node.Status()
	unconfirmed := (log.Logged - log.Applied).Due()
	return unconfirmed > 3*tick && unconfirmed > 3*tick+p.trips(log.Backup).Least
}

func (p *surveyor) pingRound() {
	if p.since(p.roundAt) < roundPing*(p.thrift()+1)/2 || p.passesThrough() {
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
	p.roundTurn++
	p.forks.callOnPastMembers(p.roundTurn)
}

func (p *surveyor) publishMeasures() {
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
func (p *surveyor) measures(told topology.Measures) topology.Measures {
	millis := func(d time.Duration) int { return min(int(d/time.Millisecond), room.MaxMeasure) }
	_, rated := p.machine.Kbps()
	now := topology.Measures{Power: p.machine.Power, UplinkKbps: rated, Relayed: p.relayed, Distance: 1, Site: uint32(p.self)}
	complete, sum, count := true, 0, 0
	for _, m := range p.measured() {
		l := p.machine.Link(m.Key)
		if m.ID == p.self || !m.Present() {
			continue
		}
		if l.Samples > 0 && l.Least <= siteRadius {
			now.Site = min(now.Site, cmp.Or(m.Site, now.Site), uint32(m.ID))
		}
		if l.Samples < settleCount {
			complete = false
			continue
		}
		now.Distance, sum, count = max(now.Distance, millis(l.Median)), sum+millis(l.Median), count+1
		now.Spread = max(now.Spread, millis(l.Most-l.Least)/2)
	}
	// The worst alone would not tell one far peer from all who are far from it.
	now.Distance = (now.Distance + sum/max(count, 1) + 1) / 2
	if told.Distance == 0 && !complete {
		now.Distance, now.Spread = 0, 0
	}
	return now.Steadied(told)
}

// measured returns the members that this member pings.
func (p *surveyor) measured() []*room.Member {
	members := p.state.Members
	if p.inTopThree() {
		return members
	}
	return members[:min(len(members), landmarks)]
}

func (p *surveyor) onTimeQuery(from *room.Member, m *wire.TimeQuery) {
	if answer := clock.Answer(m.NTP, p.now.Room); answer != nil {
		p.out.Send(from.ID, &wire.TimeAnswer{NTP: answer})
	}
}

// AddTimeSample takes the answer to Output.TimeFrom. header is what the member's
// was when it asked.
func (p *Member) AddTimeSample(local time.Duration, from string, header wire.Header, sample clock.Sample) {
	p.setTime(local)
	if p.state == nil || header != p.out.Header || p.local-sample.RoundTrip <= p.surveyor.stalledAt {
		return
	}
	if m := p.state.Member(p.node.Status().Coordinator); m != nil && m.Key == from && m.ID != p.self {
		p.clock.Add(p.local, sample)
	}
}

// SetNetwork takes what only the driver knows of this member's connections.
func (p *Member) SetNetwork(addrs []string, relayed bool, sentKbps int) {
	p.cfg.Addrs, p.surveyor.relayed, p.surveyor.sentKbps = room.FitAddrs(addrs), relayed, sentKbps
}

// SetRelayed says whether a member is reached only through a relay, which is spared probes and direct inputs.
func (p *Member) SetRelayed(m wire.Member, relayed bool) { p.surveyor.linkTo(m).relayed = relayed }

// Unreached reports whether a member has answered none of this member's last few pings.
func (p *Member) Unreached(m wire.Member) bool {
	l := p.surveyor.links[m]
	return l != nil && l.unanswered > 2
}

// SetDependent says whether this member reaches some member only through the coordinator.
func (p *Member) SetDependent(dependent bool) { p.surveyor.dependent = dependent }

// Vitals returns a member's latest word on its link.
func (p *Member) Vitals(m wire.Member) wire.Vitals {
	if m != p.self {
		if l := p.surveyor.links[m]; l != nil {
			return l.vitals
		}
		return wire.Vitals{}
	}
	v := wire.Vitals{
		Lead: p.Lead(), ClockOffset: min(max(p.clock.Status().Ahead, -time.Minute), time.Minute),
		Rollbacks: p.node.Status().Rollbacks, SentKbps: p.surveyor.sentKbps, Dependent: p.surveyor.dependent,
	}
	if !p.Leading() {
		v.RoundTrip, v.Loss = p.surveyor.roundTrip(p.node.Status().Coordinator), int(1000*p.node.Status().Loss)
	}
	return v
}
