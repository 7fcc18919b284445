package browser

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	repeatAfter = 400 * time.Millisecond
	// openTime is how long a link may take to open once both ends are described. A page that sees its
	// only link to another phone fail stops being a peer, so this outlasts a slow phone's loading of a game.
	openTime = 10 * time.Second
	// messengers is how many neighbours are asked to pass on a signal.
	messengers = 3
)

// dialling is the state of a link that has yet to open. An offer is repeated
// for as long as it is wanted, so a phone that wakes finds it still good.
type dialling struct {
	serial    uint64
	answering bool
	// exchanged: the other end's description has come, at exchangedAt.
	exchanged   bool
	exchangedAt time.Duration
	signal      []byte // nil until the page has described its end
	signalledAt time.Duration
	// via is the link on which the offer came.
	via int
}

func (m *mesh) pendingTo(key string) *link {
	return m.find(func(l *link) bool { return !l.open && l.key == key })
}

// dial starts a link, which answers an offer if it is given one.
func (m *mesh) dial(key string, serial uint64, offer string) *link {
	if len(m.links) >= maxLinks || key != m.origin && m.ran < m.originFirstUntil {
		return nil
	}
	m.lastID++
	l := &link{id: m.lastID, key: key, dialling: dialling{serial: serial, answering: offer != "", exchanged: offer != "", exchangedAt: m.ran}}
	m.links, m.wantedAt[key] = append(m.links, l), m.ran
	m.page.order(l.id, order{Open: &offer, ToOrigin: key == m.origin})
	return l
}

func (m *mesh) onNews(id int, n *news) {
	switch l := m.byID(id); {
	case l == nil:
	case n.Opened:
		m.opened(l)
	case n.Closed && l.exchanged:
		m.giveUp(l)
	case n.Closed && l.open:
		m.close(l)
	case n.Described != "" && !l.open:
		sdp := n.Described
		if m.seenAs.IsValid() {
			sdp = channel.Unmask(sdp, m.seenAs)
		}
		l.signal = channel.Seal(m.private, wire.Signal{To: l.key, Serial: l.serial, Answer: l.answering, SDP: sdp})
		m.signal(l)
	}
}

func (m *mesh) giveUp(l *link) {
	m.close(l)
	m.failed(l.key)
}

func (m *mesh) pursue(l *link) {
	switch {
	case l.exchanged && m.ran-l.exchangedAt > openTime:
		m.giveUp(l)
	case l.exchanged:
	case m.alive(m.openTo(l.key)), l.signal == nil && m.ran-l.exchangedAt > openTime:
		m.close(l) // The old link has woken, or the browser has failed to make an offer.
	case m.ran-l.signalledAt >= repeatAfter:
		m.signal(l)
	}
}

// signal sends a link's description by whichever ways there are.
func (m *mesh) signal(l *link) {
	if l.signal == nil {
		return
	}
	l.signalledAt = m.ran
	if via := m.byID(l.via); via != nil {
		m.sendOn(via, l.signal)
		return
	}
	if l.key == m.origin {
		m.call(l.signal)
	}
	ways := slices.DeleteFunc(slices.Clone(m.links), func(way *link) bool { return !m.alive(way) })
	for i := range min(messengers, len(ways)) {
		// The origin knows everyone, and so goes first.
		pick := slices.IndexFunc(ways[i:], func(way *link) bool { return way.key == m.origin })
		if pick < 0 {
			pick = m.rand.Below(len(ways) - i)
		}
		ways[i], ways[i+pick] = ways[i+pick], ways[i]
		m.sendOn(ways[i], l.signal)
	}
}

// onReply takes the origin's answer to a call.
func (m *mesh) onReply(packet []byte) {
	answer := channel.Open(packet)
	if answer == nil || !answer.Answer {
		return
	}
	if first := m.pendingTo(""); first != nil && first.serial == answer.Serial {
		delete(m.wantedAt, "")
		m.origin, first.key = answer.From, answer.From
	}
	m.onAnswer(answer)
}

func (m *mesh) onSignal(via *link, packet []byte) {
	switch signal := channel.Open(packet); {
	case signal == nil || signal.From == m.key:
	case signal.To != m.key:
		if onward, l := channel.Forward(*signal), m.openTo(signal.To); onward != nil && l != nil {
			m.sendOn(l, onward)
		}
	case signal.Answer:
		m.onAnswer(signal)
	default:
		m.onOffer(via, signal)
	}
}

func (m *mesh) onAnswer(answer *wire.Signal) {
	if l := m.pendingTo(answer.From); l != nil && l.serial == answer.Serial && !l.exchanged && answer.SDP != "" {
		l.exchanged, l.exchangedAt = true, m.ran
		m.page.order(l.id, order{Accept: answer.SDP})
	}
}

func (m *mesh) onOffer(via *link, offer *wire.Signal) {
	pending, open := m.pendingTo(offer.From), m.openTo(offer.From)
	switch {
	case offer.SDP == "" || open != nil && open.serial == offer.Serial:
		return
	case pending == nil:
	case pending.serial == offer.Serial:
		pending.via = via.id
		m.signal(pending) // Our answer may have been lost.
		return
	case !pending.answering && m.key < offer.From:
		m.signal(pending) // Both have offered, and the lower key's offer stands.
		return
	default:
		m.close(pending)
	}
	if l := m.dial(offer.From, offer.Serial, offer.SDP); l != nil {
		l.via = via.id
	}
}
