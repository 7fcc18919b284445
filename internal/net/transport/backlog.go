package transport

import (
	"context"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/qlog"
	"github.com/quic-go/quic-go/qlogwriter"
)

const (
	// backedUpAfter is a wait inside quic-go that its pacing alone does not cause.
	backedUpAfter = 20 * time.Millisecond
	backedUpFor   = 2 * time.Second
	// staleWhenBackedUp leaves the rest of staleAfter for the wait inside quic-go.
	staleWhenBackedUp = 80 * time.Millisecond
)

// A backlog counts the datagrams in quic-go's own queue, where they cannot be
// dropped however old they get. A free path takes a whole burst, so that it
// leaves back to back. A path that has backed up takes one datagram at a time,
// and the rest wait in our queue.
//
// Only its trace tells when quic-go has sent a datagram, so a backlog poses as one.
// A nil backlog, which a stream has, is always free.
type backlog struct {
	mu         sync.Mutex
	handed     [queuedDatagrams]time.Time // a ring: when each was given to quic-go
	head, size int
	backedUpAt time.Time
	onEmpty    func() // set while the writer waits for room
}

func traceBacklog(context.Context, bool, quic.ConnectionID) qlogwriter.Trace { return &backlog{} }

func backlogOf(c *quic.Conn) *backlog {
	b, _ := c.QlogTrace().(*backlog)
	return b
}

// room reports whether quic-go may be given another datagram, and how long that
// may have waited. If not, the path is woken once it may.
func (b *backlog) room(p *path) (free bool, maxAge time.Duration) {
	if b == nil {
		return true, staleAfter
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	b.noteWait(now)
	most, maxAge := len(b.handed), staleAfter
	if now.Sub(b.backedUpAt) < backedUpFor {
		most, maxAge = 1, staleWhenBackedUp
	}
	if b.size >= most {
		b.onEmpty = p.wake
	}
	return b.size < most, maxAge
}

func (b *backlog) noteWait(now time.Time) {
	if b.size > 0 && now.Sub(b.handed[b.head]) > backedUpAfter {
		b.backedUpAt = now
	}
}

func (b *backlog) add() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handed[(b.head+b.size)%len(b.handed)] = time.Now()
	b.size++
}

func (b *backlog) remove() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size == 0 {
		return
	}
	b.noteWait(time.Now())
	b.head, b.size = (b.head+1)%len(b.handed), b.size-1
	if b.size == 0 && b.onEmpty != nil {
		b.onEmpty()
		b.onEmpty = nil
	}
}

func (b *backlog) RecordEvent(event qlogwriter.Event) {
	switch e := event.(type) {
	case qlog.PacketSent:
		for _, f := range e.Frames {
			if _, isDatagram := f.Frame.(*qlog.DatagramFrame); isDatagram {
				b.remove()
			}
		}
	case qlog.DatagramDropped:
		if e.Direction == qlog.DirectionSending {
			b.remove()
		}
	}
}

func (b *backlog) AddProducer() qlogwriter.Recorder { return b }
func (b *backlog) SupportsSchemas(string) bool      { return true }
func (b *backlog) Close() error                     { return nil }
