package transport

import "time"

const (
	queuedDatagrams = 16
	staleAfter      = 250 * time.Millisecond
	staleAfterDial  = 2 * time.Second // for a datagram that waited for its path

	firstReservedByte = 0xFE
)

var ping = []byte{0xFF}

// SendDatagram sends a copy of b, which may be lost or reordered. It never
// blocks, and dials if need be. It drops b if b is empty, is longer than
// MaxDatagram, or starts with 0xFE or 0xFF.
func (e *Endpoint) SendDatagram(key string, b []byte) {
	if !isPayload(b) {
		e.cfg.Log.Error().Int("bytes", len(b)).Msg("dropped a datagram that is empty, too long or reserved")
		return
	}
	if e.faults.blocks(key) {
		return
	}
	r := e.lockRemote(key)
	if r == nil {
		return
	}
	now := e.now()
	r.queue.push(now, b)
	r.want(now)
	switch p := r.current; {
	case p == nil || !p.carriesPlay() || p.silent(now):
	case p.laneIsOpen():
		p.drain(now)
	default:
		p.expectAnswer(now) // Even if the writer is stuck.
		p.wake()
	}
	r.mu.Unlock()
	e.flush()
}

func isPayload(b []byte) bool {
	return len(b) > 0 && len(b) <= MaxDatagram && b[0] < firstReservedByte
}

// nextDatagram returns bytes that are valid while r.mu is held, or nil.
func (p *path) nextDatagram(now time.Duration) []byte {
	for q := &p.r.queue; q.count > 0 && p.carriesPlay() && !p.silent(now); {
		d := q.pop()
		if age := now - d.queued; age < staleAfter || d.queued < p.born && age < staleAfterDial {
			p.pingDue = false
			return d.data
		}
	}
	if p.pingDue {
		p.pingDue = false
		return ping
	}
	return nil
}

// readQUICDatagrams hears peers of protocol version 2, so that they can be refused in words.
func (p *path) readQUICDatagrams() {
	for b, err := p.quic.ReceiveDatagram(p.ctx); err == nil; b, err = p.quic.ReceiveDatagram(p.ctx) {
		p.r.deliver(b)
	}
}

func (r *remote) deliver(b []byte) {
	e := r.e
	if !isPayload(b) || e.cfg.OnDatagram == nil || e.ctx.Err() != nil || !r.datagramRate.Allow() {
		return
	}
	r.mu.Lock()
	r.lastUsed = e.now()
	r.mu.Unlock()
	e.cfg.OnDatagram(r.key, b)
}

// datagramQueue is a ring that drops its oldest entry, and reuses its buffers.
type datagramQueue struct {
	slots       [queuedDatagrams]queuedDatagram
	head, count int
}

type queuedDatagram struct {
	queued time.Duration
	data   []byte
}

func (q *datagramQueue) push(now time.Duration, b []byte) {
	if q.count == len(q.slots) {
		q.pop()
	}
	slot := &q.slots[(q.head+q.count)%len(q.slots)]
	slot.queued, slot.data = now, append(slot.data[:0], b...)
	q.count++
}

func (q *datagramQueue) pop() queuedDatagram {
	d := q.slots[q.head]
	q.head = (q.head + 1) % len(q.slots)
	if q.count--; q.count == 0 {
		q.head = 0 // One buffer then stays in the cache.
	}
	return d
}
