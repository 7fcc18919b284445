package browser

import (
	"bytes"
	"crypto/ed25519"
	"net/netip"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// maxLinks is as many as a phone is asked to hold, open or not.
	maxLinks = 96
	// A link that is idle for pingAfter is pinged, and one silent for deadAfter is dialled again.
	pingAfter = 400 * time.Millisecond
	deadAfter = 1500 * time.Millisecond
	// wantedFor is how long after a packet for a key a link to it is sought.
	wantedFor = 10 * time.Second
	// originFirst is how long a page that wakes makes no other link, since each costs processor time that the room is waiting for.
	originFirst = time.Second
)

var packetRate = ratelimit.Rate{Every: time.Second / 2000, Burst: 1000}

// A link is one of the page's peer connections.
type link struct {
	id  int
	key string // "" while the origin has yet to say who it is
	dialling

	open              bool
	heardAt, pingedAt time.Duration
	joiner            channel.Joiner
	allowance         ratelimit.Bucket
}

// A mesh keeps a link to each key that the peer has packets for.
type mesh struct {
	page    Page
	private ed25519.PrivateKey
	key     string
	rand    games.Rand
	// local is the page's time. ran leaves out the spans in which it was frozen.
	local, ran       time.Duration
	originFirstUntil time.Duration

	links    []*link
	lastID   int
	wantedAt map[string]time.Duration
	sent     uint64

	// origin is the key of the member that served the page. It is called by HTTP, and sees this page as seenAs.
	origin string
	seenAs netip.Addr
	call   func(offer []byte)
	// failed is told of a key that has described its end of a link, which then did not open.
	failed  func(key string)
	deliver func(from string, packet []byte)
}

func (m *mesh) setTime(local time.Duration) {
	if local-m.local > deadAfter && m.alive(m.openTo(m.origin)) {
		m.originFirstUntil = m.ran + originFirst
	}
	m.ran, m.local = m.ran+min(max(local-m.local, 0), 4*wire.TickPeriod), max(local, m.local)
}

func (m *mesh) find(test func(*link) bool) *link {
	if i := slices.IndexFunc(m.links, test); i >= 0 {
		return m.links[i]
	}
	return nil
}

func (m *mesh) byID(id int) *link { return m.find(func(l *link) bool { return l.id == id }) }

func (m *mesh) openTo(key string) *link {
	return m.find(func(l *link) bool { return l.open && l.key == key })
}

func (m *mesh) alive(l *link) bool { return l != nil && l.open && m.local-l.heardAt < deadAfter }

func (m *mesh) close(l *link) {
	m.links = slices.DeleteFunc(m.links, func(other *link) bool { return other == l })
	m.page.order(l.id, order{Close: true})
}

// send drops a packet that has no link yet, as a network would.
func (m *mesh) send(key string, packet []byte) {
	m.wantedAt[key] = m.ran
	if l := m.openTo(key); l != nil {
		m.sendOn(l, packet)
	}
}

func (m *mesh) sendOn(l *link, packet []byte) {
	m.sent += uint64(len(packet) + channel.HeaderBytes)
	if len(packet) <= wire.MaxDatagram {
		m.page(Datagram, l.id, packet)
	} else {
		channel.Split(packet, func(piece []byte) { m.page(Piece, l.id, piece) })
	}
}

func (m *mesh) receive(kind Kind, id int, data []byte) {
	l := m.byID(id)
	if l == nil {
		return
	}
	m.opened(l) // Data may overtake the news of that.
	l.heardAt = m.local
	if kind == Piece {
		data = l.joiner.Add(data, wire.MaxPacket)
	}
	if len(data) == 0 || !l.allowance.Take(m.local, packetRate) {
		return
	}
	switch header, _, err := wire.Split(data); {
	case bytes.Equal(data, []byte{channel.Ping}):
		m.sendOn(l, []byte{channel.Pong})
	case err != nil:
	case header.Kind == wire.KindSignal:
		m.onSignal(l, data)
	default:
		m.deliver(l.key, data)
	}
}

func (m *mesh) opened(l *link) {
	if l.open {
		return
	}
	if old := m.openTo(l.key); old != nil {
		m.close(old)
	}
	l.open, l.heardAt, l.dialling = true, m.local, dialling{serial: l.serial}
}

// advance keeps idle links alive, and dials those that are wanted. knows says whether a key still matters.
func (m *mesh) advance(knows func(key string) bool) {
	m.wantedAt[m.origin] = m.ran
	for _, l := range slices.Clone(m.links) {
		switch {
		case l.key != m.origin && !knows(l.key) && m.ran-m.wantedAt[l.key] > wantedFor:
			m.close(l)
		case !l.open:
			m.pursue(l)
		case m.local-max(l.heardAt, l.pingedAt) > pingAfter:
			l.pingedAt = m.local
			m.sendOn(l, []byte{channel.Ping})
		}
	}
	for key, at := range m.wantedAt {
		if m.ran-at > wantedFor {
			delete(m.wantedAt, key)
		} else if !m.alive(m.openTo(key)) && m.pendingTo(key) == nil {
			m.dial(key, m.rand.Uint64(), "")
		}
	}
}
