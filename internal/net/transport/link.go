package transport

// Each end of a path opens one link stream and writes frames on it:
//
//	kind u8 | ack u8 | length u16 | payload
//
//	hello     instance u64 | nonce u64 | lines: the receiver's address as seen, then the sender's addresses
//	datagram  the datagram, where the path has no open lane
//	ack       nothing
//	lane      link u16, which the receiver is to put in its sealed packets
//
// Numbers are big-endian. ack counts the datagram frames read, modulo 256.
// Unknown kinds are skipped.

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/multiformats/go-multistream"
	"golang.org/x/time/rate"
)

// The game's protocol version is not part of these names, so that a peer with
// another version connects and can be refused in words.
const (
	linkProtocol    protocol.ID = "/understudy/link/1"
	messageProtocol protocol.ID = "/understudy/messages/1"
)

const (
	frameHello = iota + 1
	frameDatagram
	frameAck
	frameLane

	frameHeader     = 4
	maxFrame        = 2048
	hellosPerSecond = 20
	windowSize      = 64
)

// window bounds the datagrams inside a stream, where they cannot be dropped.
// The rest wait in the queue, where they can.
type window struct {
	sent, acked    uint8
	read, reported uint8
	ackDue         bool
}

func (w *window) full() bool { return w.sent-w.acked >= windowSize }

type hello struct {
	instance, nonce uint64
	seenAs          string
	addrs           []string
}

func (h hello) append(b []byte) []byte {
	b = binary.BigEndian.AppendUint64(b, h.instance)
	b = binary.BigEndian.AppendUint64(b, h.nonce)
	b = append(b, h.seenAs...)
	for _, a := range h.addrs {
		b = append(append(b, '\n'), a...)
	}
	return b
}

func parseHello(b []byte) (hello, bool) {
	if len(b) < 16 {
		return hello{}, false
	}
	lines := strings.Split(string(b[16:]), "\n")
	h := hello{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:]), lines[0], lines[1:]}
	return h, h.instance != 0 && len(h.addrs) <= maxOwnAddrs
}

// write sends all of a path's frames. It may block for as long
// as the path is stalled, which holds up no other path.
func (p *path) write() {
	defer p.close()
	for p.r.foreign.Load() {
		select {
		case <-p.work:
		case <-p.ctx.Done():
			return
		}
	}
	stream, err := p.conn.NewStream(allowLimited(p.ctx))
	if err != nil {
		return
	}
	link := multistream.NewMSSelect(stream, linkProtocol)
	buf := make([]byte, 0, frameHeader+maxFrame)
	for {
		frame := p.nextFrame(buf)
		if frame == nil {
			select {
			case <-p.work:
				continue
			case <-p.ctx.Done():
				return
			}
		}
		if _, err := link.Write(frame); err != nil && p.quic == nil {
			return
		}
		p.streamSent.Add(uint64(len(frame)))
	}
}

// nextFrame builds the next frame in buf, or returns nil if none is due.
func (p *path) nextFrame(buf []byte) []byte {
	r, now := p.r, p.r.e.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	frame := append(buf, frameDatagram, p.window.read, 0, 0)
	if p.helloDue() {
		local := r.e.local.Load()
		p.advertised, frame[0] = local, frameHello
		frame = hello{r.e.instance, p.nonce, p.addr.text, local.texts}.append(frame)
	} else if p.lane != nil && !p.lane.told {
		p.lane.told, frame[0] = true, frameLane
		frame = binary.BigEndian.AppendUint16(frame, p.lane.ownLink)
	} else if datagram := p.nextStreamed(now); datagram != nil {
		frame = append(frame, datagram...)
		p.expectAnswer(now)
		p.window.sent++
	} else if p.window.ackDue {
		frame[0] = frameAck
	} else {
		return nil
	}
	p.window.reported, p.window.ackDue = p.window.read, false
	binary.BigEndian.PutUint16(frame[2:], uint16(len(frame)-frameHeader))
	return frame
}

func (p *path) nextStreamed(now time.Duration) []byte {
	if p.laneIsOpen() || p.window.full() {
		return nil
	}
	return p.nextDatagram(now)
}

func (e *Endpoint) readLink(stream network.Stream) {
	defer func() { _ = stream.Reset() }()
	p := e.pathOf(stream.Conn())
	if p == nil || p.hasLink.Swap(true) {
		return
	}
	in := bufio.NewReaderSize(stream, maxFrame)
	hellos := rate.NewLimiter(hellosPerSecond, hellosPerSecond)
	var header [frameHeader]byte
	for {
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return
		}
		size := binary.BigEndian.Uint16(header[2:])
		if size > maxFrame {
			p.close()
			return
		}
		payload := make([]byte, size)
		if _, err := io.ReadFull(in, payload); err != nil {
			return
		}
		p.streamReceived.Add(frameHeader + uint64(size))
		p.onFrame(header[0], header[1])
		switch header[0] {
		case frameDatagram:
			p.r.deliver(payload)
		case frameLane:
			if len(payload) == 2 && p.lane != nil {
				p.onLane(binary.BigEndian.Uint16(payload))
			}
		case frameHello:
			if h, ok := parseHello(payload); ok && hellos.Wait(p.ctx) == nil {
				p.onHello(h)
			}
		}
	}
}

func (p *path) onFrame(kind, ack uint8) {
	p.r.mu.Lock()
	defer p.r.mu.Unlock()
	p.hear(p.r.e.now())
	w := &p.window
	wasFull := w.full()
	w.acked = ack
	if kind == frameDatagram {
		w.read++
		w.ackDue = true // The next frame carries it, or else the next tick.
	}
	if wasFull || w.read-w.reported >= windowSize/4 {
		p.wake()
	}
}

func (p *path) onLane(link uint16) {
	p.r.mu.Lock()
	if p.lane.peerLink == 0 {
		p.lane.peerLink = link
		p.knock()
	}
	p.r.mu.Unlock()
	p.r.e.flush()
}

func (p *path) onHello(h hello) {
	addrs := slices.DeleteFunc(parseAddrs(h.addrs), func(a address) bool {
		return a.at.Addr().IsLoopback() && !p.ip.IsLoopback()
	})
	seenAs, _ := parseAddr(h.seenAs)

	r := p.r
	r.mu.Lock()
	defer r.mu.Unlock()
	r.naturalise()
	p.instance, p.order, p.seenAs = h.instance, h.nonce^p.nonce, seenAs.at
	r.addAddrs(addrs...)
	for _, old := range slices.Clone(r.paths) {
		if old.born < p.born && old.instance != 0 && old.instance != p.instance {
			r.remove(old) // The peer has restarted.
		}
	}
	r.choose(r.e.now())
}
