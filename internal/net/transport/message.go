package transport

// A message stream carries, big-endian:
//
//	session u64 | sequence u64 | length u32 | bytes
//
// and the receiver answers each with its sequence u64. The sender keeps a
// message until then, and on a new path starts again from the oldest that it
// keeps. So a change of path loses, repeats and reorders nothing.

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/multiformats/go-multistream"
)

const (
	messageHeader     = 20
	maxQueuedMessages = 4096
	maxQueuedBytes    = 2 * MaxMessageSize
	maxMessageStreams = 4 // on one path

	chunkSize = 32 << 10
	// A chunk that takes longer ends the stream, and a queue that is stuck for longer is dropped.
	stallTime = 30 * time.Second
)

// outbox holds messages until they are acknowledged.
type outbox struct {
	session  uint64
	first    uint64 // the sequence number of queue[0]
	queue    [][]byte
	bytes    int
	progress time.Duration
	sender   *sender // on the current path, or nil
}

type sender struct {
	more   chan struct{}
	cancel context.CancelFunc
}

// SendMessage sends a copy of b, to arrive once and in order. It never blocks,
// and dials if need be. It drops b, and returns false, if b is longer than
// MaxMessageSize or the peer's queue is full. A queue that makes no progress
// for 30 s is dropped.
func (e *Endpoint) SendMessage(key string, b []byte) bool {
	if len(b) > MaxMessageSize || e.ctx.Err() != nil {
		return false
	}
	b = slices.Clone(b)
	r := e.lockRemote(key)
	if r == nil {
		return false
	}
	defer r.mu.Unlock()
	now, o := e.now(), &r.outbox
	if len(o.queue) >= maxQueuedMessages || o.bytes+len(b) > maxQueuedBytes {
		return false
	}
	if len(o.queue) == 0 {
		o.progress = now
	}
	o.queue, o.bytes = append(o.queue, b), o.bytes+len(b)
	r.want(now)
	r.startSender()
	return true
}

// release drops the first n messages.
func (o *outbox) release(n int) {
	for _, b := range o.queue[:n] {
		o.bytes -= len(b)
	}
	clear(o.queue[:n])
	o.queue, o.first = o.queue[n:], o.first+uint64(n)
}

func (o *outbox) expire(now time.Duration) {
	if len(o.queue) > 0 && now-o.progress > stallTime {
		o.release(len(o.queue))
		o.stopSender()
	}
}

func (o *outbox) stopSender() {
	if o.sender != nil {
		o.sender.cancel()
		o.sender = nil
	}
}

// startSender makes sure that queued messages are on their way.
func (r *remote) startSender() {
	o, p := &r.outbox, r.current
	if len(o.queue) == 0 || p == nil || !p.carriesPlay() {
		return
	}
	if o.sender == nil {
		ctx, cancel := context.WithCancel(p.ctx)
		s := &sender{more: make(chan struct{}, 1), cancel: cancel}
		o.sender = s
		go func() {
			for p.sendMessages(ctx, s.more); ctx.Err() == nil && r.e.sleep(redialInterval); {
				p.sendMessages(ctx, s.more)
			}
		}()
	}
	select {
	case o.sender.more <- struct{}{}:
	default:
	}
}

// sendMessages writes the outbox to a new stream until that fails or ctx ends.
func (p *path) sendMessages(ctx context.Context, more <-chan struct{}) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	raw, err := p.conn.NewStream(ctx)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = raw.Reset() })
	stream := multistream.NewMSSelect(raw, messageProtocol)
	r, o := p.r, &p.r.outbox
	go func() {
		defer cancel()
		r.readAcks(stream)
	}()

	var buf []byte
	for next := uint64(0); ; {
		r.mu.Lock()
		next = max(next, o.first)
		if next-o.first >= uint64(len(o.queue)) {
			r.mu.Unlock()
			select {
			case <-more:
				continue
			case <-ctx.Done():
				return
			}
		}
		body := o.queue[next-o.first]
		r.mu.Unlock()

		buf = binary.BigEndian.AppendUint64(buf[:0], o.session)
		buf = binary.BigEndian.AppendUint64(buf, next)
		buf = binary.BigEndian.AppendUint32(buf, uint32(len(body)))
		for first := true; first || len(body) > 0; first = false {
			n := min(len(body), chunkSize)
			buf, body = append(buf, body[:n]...), body[n:]
			if _, err := stream.Write(buf); err != nil {
				return
			}
			p.streamSent.Add(uint64(len(buf)))
			buf = buf[:0]
			if !first {
				r.mu.Lock()
				o.progress = r.e.now()
				r.mu.Unlock()
			}
		}
		next++
	}
}

func (r *remote) readAcks(in io.Reader) {
	var ack [8]byte
	for {
		if _, err := io.ReadFull(in, ack[:]); err != nil {
			return
		}
		r.mu.Lock()
		o := &r.outbox
		if i := binary.BigEndian.Uint64(ack[:]) - o.first; i < uint64(len(o.queue)) {
			o.release(int(i) + 1)
			o.progress = r.e.now()
		}
		r.mu.Unlock()
	}
}

// inbox filters out the messages that a sender repeats on a new path.
type inbox struct {
	mu       sync.Mutex  // held during delivery, to keep the order across streams
	sessions [2]progress // the latest first; a late stream may still carry the one before
}

type progress struct{ session, next uint64 }

// accept reports whether a message is new, and notes it.
func (in *inbox) accept(session, sequence uint64) bool {
	i := slices.IndexFunc(in.sessions[:], func(p progress) bool { return p.session == session })
	if i < 0 {
		in.sessions, i = [2]progress{{session: session}, in.sessions[0]}, 0
	}
	if sequence < in.sessions[i].next {
		return false
	}
	in.sessions[i].next = sequence + 1
	return true
}

func (e *Endpoint) readMessages(stream network.Stream) {
	defer func() { _ = stream.Reset() }()
	p := e.pathOf(stream.Conn())
	if p == nil {
		return
	}
	defer p.messageStreams.Add(-1)
	if p.messageStreams.Add(1) > maxMessageStreams {
		return
	}
	r := p.r
	var header [messageHeader]byte
	for {
		_ = stream.SetDeadline(time.Time{})
		if _, err := io.ReadFull(stream, header[:]); err != nil || r.messageRate.Wait(e.ctx) != nil {
			return
		}
		size := binary.BigEndian.Uint32(header[16:])
		if size > MaxMessageSize {
			return
		}
		allowed := int(size) <= e.cfg.MaxMessage(r.key)
		body, err := readBody(stream, int(size), allowed, func() {
			_ = stream.SetReadDeadline(time.Now().Add(stallTime))
			p.onChunk()
		})
		if err != nil {
			return
		}
		p.streamReceived.Add(messageHeader + uint64(size))
		if !allowed {
			e.cfg.Log.Debug().Str("peer", KeyText(r.key)).Uint32("bytes", size).Msg("skipped an oversized message")
		}
		r.inbox.mu.Lock()
		isNew := r.inbox.accept(binary.BigEndian.Uint64(header[:]), binary.BigEndian.Uint64(header[8:]))
		if isNew && allowed && e.cfg.OnMessage != nil && e.ctx.Err() == nil {
			e.cfg.OnMessage(r.key, body)
		}
		r.inbox.mu.Unlock()
		_ = stream.SetWriteDeadline(time.Now().Add(stallTime))
		if _, err := stream.Write(header[8:16]); err != nil {
			return
		}
	}
}

// readBody takes memory only as bytes arrive, and only one chunk unless it keeps them.
func readBody(in io.Reader, size int, keep bool, beforeChunk func()) ([]byte, error) {
	var body []byte
	for size > 0 {
		beforeChunk()
		if !keep {
			body = body[:0]
		}
		n := min(size, chunkSize)
		body = slices.Grow(body, n)[:len(body)+n]
		if _, err := io.ReadFull(in, body[len(body)-n:]); err != nil {
			return nil, err
		}
		size -= n
	}
	return body, nil
}

// onChunk shows both ends that the path lives while pings wait behind a long message.
func (p *path) onChunk() {
	p.r.mu.Lock()
	defer p.r.mu.Unlock()
	p.r.lastUsed = p.r.e.now()
	if p.quic == nil {
		p.hear(p.r.lastUsed)
		p.window.ackDue = true
	}
}
