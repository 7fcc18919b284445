package transport

// When to speak, after RFC 6762: announce and ask at doubling intervals, multicast
// our records at most once a second, answer a one-shot query to its sender, and
// say goodbye.

import (
	"net"
	"net/netip"
	"slices"
	"time"
)

const (
	lanTick          = 100 * time.Millisecond
	mdnsRateLimit    = time.Second
	announcements    = 4
	maxQueryInterval = 50 * time.Second // Two queries fit in a record's life.
)

// A backoff is due at once, then after 1 s, 2 s and so on.
type backoff struct {
	count     int
	last, gap time.Duration
}

func (b *backoff) due(now time.Duration) bool { return now-b.last >= b.gap }

func (b *backoff) done(now time.Duration) {
	b.count, b.last, b.gap = b.count+1, now, min(max(2*b.gap, time.Second), maxQueryInterval)
}

// mdnsSchedule is handed the time, and says what to multicast.
type mdnsSchedule struct {
	announcing, asking backoff
	announcedAt        time.Duration
	owed               bool // someone has asked since then
}

func (s *mdnsSchedule) restart() { s.announcing, s.asking = backoff{}, backoff{} }

// heardQuery notes another's query. Its answers reach us too, so it stands for a routine one of ours.
func (s *mdnsSchedule) heardQuery(now time.Duration) {
	s.owed = true
	if s.asking.gap == maxQueryInterval {
		s.asking.last = now
	}
}

func (s *mdnsSchedule) next(now time.Duration) (announce, ask bool) {
	unasked := s.announcing.count < announcements && s.announcing.due(now)
	announce = (unasked || s.owed) && now-s.announcedAt >= mdnsRateLimit
	if announce {
		s.announcedAt, s.owed = now, false
	}
	if announce && unasked {
		s.announcing.done(now)
	}
	ask = s.asking.due(now)
	if ask {
		s.asking.done(now)
	}
	return announce, ask
}

func (e *Endpoint) announce() {
	d := &e.lan
	defer close(d.silent)
	var (
		interfaces []Interface
		links      []lanLink
		schedule   mdnsSchedule
	)
	for open := true; open; open = e.sleep(lanTick) {
		if latest := e.local.Load().interfaces; d.restart.Swap(false) || !slices.Equal(latest, interfaces) {
			interfaces, links = latest, e.joinLinks(latest)
			schedule.restart()
		}
		if d.asked.Swap(false) {
			schedule.heardQuery(e.now())
		}
		announce, ask := schedule.next(e.now())
		for _, link := range links {
			if announce {
				link.multicast(d.conn, mdnsAnnouncement(e.key, link.at, mdnsTTL))
			}
			if ask {
				link.multicast(d.conn, mdnsQuery())
			}
			// Those who have just announced may not do so again for a second, but answer this at once.
			if ask && schedule.asking.count == 1 && !e.cfg.MulticastOnly {
				link.multicast(d.oneShot, mdnsQuery())
			}
		}
	}
	for _, link := range links {
		link.multicast(d.conn, mdnsAnnouncement(e.key, link.at, 0))
	}
	_, _ = d.conn.Close(), d.oneShot.Close()
}

// answerOneShot answers a query that came from a port of its own, as dig sends one.
func (e *Endpoint) answerOneShot(query []byte, from netip.AddrPort) {
	interfaces, own := e.local.Load().interfaces, from.Addr()
	if i := slices.IndexFunc(interfaces, func(i Interface) bool { return i.Prefix.Contains(from.Addr()) }); i >= 0 {
		own = interfaces[i].Prefix.Addr()
	} else if !own.IsLoopback() || len(interfaces) > 0 {
		return
	}
	answer := mdnsOneShotAnswer(query, e.key, netip.AddrPortFrom(own, e.stack.port))
	_, _ = e.lan.conn.WriteTo(answer, nil, net.UDPAddrFromAddrPort(from))
}
