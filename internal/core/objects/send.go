package objects

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
)

// A scope is which objects a link carries.
type scope uint8

const (
	nothing     scope = iota
	writtenHere       // from a member to a hub
	everything        // from a hub
)

// routes is whom this peer sends objects to.
type routes struct {
	// hubs has the coordinator twice, since during an election the log and the confirmed state differ.
	hubs     [3]wire.Member
	rerouted bool
	links    []*link
	// nextLink is the first to be served when the uplink has room.
	nextLink int
	packet   games.Writer
}

func (r *routes) isHub(m wire.Member) bool { return slices.Contains(r.hubs[:], m) }

func (r *routes) linkTo(m wire.Member) *link {
	i := slices.IndexFunc(r.links, func(l *link) bool { return l.member == m })
	if i < 0 {
		i, r.links = len(r.links), append(r.links, newLink(m))
	}
	return r.links[i]
}

func (r *Replica) route() {
	confirmed, log, self := r.peer.State(), r.peer.Node().Status(), r.peer.Self()
	hubs := [...]wire.Member{confirmed.Coordinator, log.Coordinator, log.Backup}
	if hubs == r.hubs && !r.rerouted {
		return
	}
	for _, l := range r.links {
		isHubLink := slices.Contains(hubs[:], self) || slices.Contains(hubs[:], l.member)
		if hubs != r.hubs && isHubLink && l.scope != everything {
			r.guessHoldings(l)
		}
	}
	r.hubs, r.rerouted = hubs, false
	r.links = slices.DeleteFunc(r.links, func(l *link) bool { return confirmed.Member(l.member) == nil })
	for _, m := range confirmed.Members {
		switch {
		case m.ID == self:
		case r.isHub(self) && m.Present():
			r.setScope(r.linkTo(m.ID), everything)
		case r.isHub(m.ID):
			r.setScope(r.linkTo(m.ID), writtenHere)
		default:
			r.setScope(r.linkTo(m.ID), nothing)
		}
	}
}

// guessHoldings keeps a change of hubs from sending the whole world again.
func (r *Replica) guessHoldings(l *link) {
	for _, o := range r.byID {
		if o.resting(r.stamp()) {
			l.flowOf(o).guessedAt = o.at
		}
	}
}

func (r *Replica) setScope(l *link, s scope) {
	widened := s > l.scope
	if l.scope = s; widened {
		for _, o := range slices.SortedFunc(maps.Values(r.byID), func(a, b *object) int { return cmp.Compare(a.Handle, b.Handle) }) {
			r.offer(l, o)
		}
	}
}

// wanted reports whether a link should carry an object's state. Until a new owner
// has sent one of its own, anyone's copy may be the only one that is left.
func (r *Replica) wanted(l *link, o *object) bool {
	inherited := o.grant < o.Grant
	if l.scope != everything {
		return l.scope == writtenHere && o.held() && (o.written || inherited || o.Orphan)
	}
	return o.held() && (inherited || o.Orphan || !r.carries(l.member, o.Seat))
}

func (r *Replica) offer(l *link, o *object) {
	if r.wanted(l, o) {
		l.enqueue(l.flowOf(o))
	}
}

// send serves the links in turn, a packet each, for as long as the uplink has room.
func (r *Replica) send() time.Duration {
	now, wait := r.peer.Now().Ran, tick
	for _, l := range r.links {
		wait = min(wait, l.window.expire(now, l.landed))
	}
	for passedOver := 0; passedOver < len(r.links); r.nextLink++ {
		l := r.links[r.nextLink%len(r.links)]
		if !l.wantsToSend() || now < l.nextAt {
			passedOver++
			continue
		}
		if busy := r.peer.UplinkWait(); busy > 0 {
			wait = min(wait, busy)
			break
		}
		r.sendPacket(l, now)
		passedOver = 0
	}
	for _, l := range r.links {
		if l.ackAt != 0 && l.ackAt <= now {
			r.startPacket(l, 0)
			r.peer.SendObjects(l.member, uplink.Control, r.packet.Data)
			l.ackAt = 0
		}
		if l.ackAt != 0 {
			wait = min(wait, l.ackAt-now)
		}
		if l.wantsToSend() && l.nextAt > now {
			wait = min(wait, l.nextAt-now)
		}
	}
	return wait
}

func (r *Replica) startPacket(l *link, number uint64) {
	h := header{uint32(r.peer.State().Match.Number), l.member, r.life, l.life, l.received, number, r.stamp()}
	r.packet.Data = r.packet.Data[:0]
	h.write(&r.packet)
}

func (r *Replica) sendPacket(l *link, now time.Duration) {
	r.startPacket(l, l.window.numbered+1)
	deliveries, more := l.fill(&r.packet, r.stamp(), func(o *object) bool { return r.wanted(l, o) })
	if len(deliveries) == 0 && l.greeted {
		return
	}
	r.peer.SendObjects(l.member, uplink.Live, r.packet.Data)
	l.window.launch(now, len(r.packet.Data), deliveries)
	l.ackAt, l.burst = 0, l.burst+1
	if !more {
		l.nextAt, l.burst = now+r.gathering(), 0
	} else if l.burst == burst {
		l.nextAt, l.burst = now+time.Millisecond, 0
	}
}

// gathering is how long a link that has sent all it had collects more. Without
// it a hub would send a packet for every pair of members on every tick.
func (r *Replica) gathering() time.Duration {
	members := time.Duration(len(r.links) + 1)
	return min(members*members*250*time.Microsecond, tick)
}
