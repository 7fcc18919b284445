package transport

import (
	"iter"
	"net"
	"net/netip"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/time/rate"
)

const (
	recallInterval    = 2 * time.Second
	mdnsPacketsPerSec = 1000
	oneShotsPerSecond = 50
)

// A sighting is one announcement.
type sighting struct {
	key  string
	at   netip.AddrPort
	life time.Duration // 0 is a goodbye
	from net.Addr
}

func (e *Endpoint) readMDNS(conn *ipv4.PacketConn) {
	limit, oneShots := rate.NewLimiter(mdnsPacketsPerSec, mdnsPacketsPerSec), rate.NewLimiter(oneShotsPerSecond, oneShotsPerSecond)
	buf := make([]byte, 9000)
	for e.ctx.Err() == nil {
		n, _, from, err := conn.ReadFrom(buf)
		if err != nil {
			e.sleep(lanTick)
			continue
		}
		if !limit.Allow() {
			continue
		}
		switch asks, seen := parseMDNS(buf[:n]); {
		case asks && int(addrPort(from).Port()) == mdnsGroup.Port:
			e.lan.asked.Store(true)
		case asks && oneShots.Allow():
			e.answerOneShot(buf[:n], addrPort(from))
		case seen.key != "":
			seen.from = from
			select {
			case e.lan.heard <- seen:
			case <-e.ctx.Done():
			}
		}
	}
}

// sightings yields each announcement as it comes, and again every 2 s for as long as it holds.
func (e *Endpoint) sightings() iter.Seq[sighting] {
	type record struct {
		sighting
		heardAt time.Duration
	}
	return func(yield func(sighting) bool) {
		records, recall := map[netip.AddrPort]record{}, time.Tick(recallInterval)
		for {
			select {
			case <-e.ctx.Done():
				return
			case seen := <-e.lan.heard:
				delete(records, seen.at)
				if len(records) < maxLANPeers {
					records[seen.at] = record{seen, e.now()}
				}
				if seen.life > 0 && !yield(seen) {
					return
				}
			case <-recall:
				for at, r := range records {
					if e.now()-r.heardAt >= r.life {
						delete(records, at)
					} else if !yield(r.sighting) {
						return
					}
				}
			}
		}
	}
}
