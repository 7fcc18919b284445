package transport

// Members introduce one another. A peer that cannot reach another asks a third,
// which reaches both directly, to join two streams. On them the two ends make an
// encrypted connection, as through a relay. They use it to punch a hole, and for
// play if that fails.
//
//	asker to carrier    carry stream:    length u8 | the other's key | the connection
//	carrier to other    carried stream:  the connection

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	ma "github.com/multiformats/go-multiaddr"
)

const (
	carryProtocol   protocol.ID = "/understudy/carry/1"
	carriedProtocol protocol.ID = "/understudy/carried/1"

	maxCarried    = 256
	carriersTried = 4
	carryInterval = 500 * time.Millisecond
	// A member is asked after so many rounds of dials; later where a relay might spare it the load.
	carryFromRound, carryFromRoundWithRelay = 2, 6
)

// isMember reports whether a room has asked us to keep the peer. r.mu is held.
func (r *remote) isMember() bool { return r.keep == keepForever }

// seekCarrier asks a few members in turn, unless it has just done so. r.mu is held.
func (r *remote) seekCarrier(now time.Duration) {
	d, e := &r.dialer, r.e
	if d.askingCarriers || now < d.nextCarriers || !r.isMember() || e.faults.blocks(r.key) {
		return
	}
	d.askingCarriers = true
	go func() {
		for _, carrier := range e.carriers(r) {
			if r.connectThrough(carrier) == nil {
				break
			}
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		d.askingCarriers, d.nextCarriers = false, e.now()+carryInterval
	}()
}

// carriers picks members that we reach directly. Addresses do not show whether a router is in the way.
func (e *Endpoint) carriers(to *remote) []*path {
	var list []*path
	for _, r := range e.remotes(nil) {
		if p := r.memberPath(); r != to && p != nil {
			list = append(list, p)
		}
	}
	rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list[:min(len(list), carriersTried)]
}

// memberPath returns a member's direct path, if that answers.
func (r *remote) memberPath() *path {
	p, _ := r.livePath()
	r.mu.Lock()
	defer r.mu.Unlock()
	if p == nil || p.kind.relayed() || !r.isMember() {
		return nil
	}
	return p
}

func (r *remote) connectThrough(carrier *path) error {
	ctx, cancel := context.WithTimeout(r.e.ctx, dialTime)
	defer cancel()
	stream, err := carrier.open(ctx, carryProtocol)
	if err != nil {
		return err
	}
	_, _ = stream.Write(append([]byte{byte(len(r.key))}, r.key...)) // The handshake fails if this did.
	return carrier.secure(ctx, stream, network.DirOutbound, peer.ID(r.key))
}

// secure makes a connection of a stream that the path's peer carries on.
func (p *path) secure(ctx context.Context, stream network.Stream, direction network.Direction, to peer.ID) error {
	s := p.r.e.stack
	at, _, _ := splitAddr(p.conn.RemoteMultiaddr().String())
	if !dialable(at) {
		return stream.Reset()
	}
	raw := carriedConn{stream, circuitAddress(at, p.r.key).multi}
	conn, err := s.upgrader.Upgrade(ctx, s.inlet, raw, direction, to, &network.NullScope{})
	if err != nil {
		_ = stream.Reset()
		return err
	}
	s.inlet.add(conn)
	return nil
}

func (e *Endpoint) acceptCarried(stream network.Stream) {
	ctx, cancel := context.WithTimeout(e.ctx, dialTime)
	defer cancel()
	if carrier := e.pathOf(stream.Conn()); carrier != nil && carrier.r.inTouch() {
		_ = carrier.secure(ctx, stream, network.DirInbound, "")
	} else {
		_ = stream.Reset()
	}
}

// inTouch holds for a member, and for a joiner whom a room is answering.
func (r *remote) inTouch() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.isMember() || r.e.now()-r.lastSent < wantedFor
}

// carry serves an asker for as long as both ends stay.
func (e *Endpoint) carry(asker network.Stream) {
	defer func() { _ = asker.Reset() }()
	defer e.carried.Add(-1)
	from := e.pathOf(asker.Conn())
	if e.carried.Add(1) > maxCarried || from == nil || from.kind.relayed() || !from.r.inTouch() {
		return
	}
	_ = asker.SetDeadline(time.Now().Add(dialTime))
	key, err := readKey(asker)
	_ = asker.SetDeadline(time.Time{})
	other := e.known(key)
	if err != nil || other == nil || other == from.r {
		return
	}
	to := other.memberPath()
	if to == nil {
		return
	}
	onward, err := to.open(from.ctx, carriedProtocol)
	if err != nil {
		return
	}
	defer func() { _ = onward.Reset() }()
	go func() {
		_, _ = io.Copy(asker, onward)
		_ = asker.Reset()
	}()
	_, _ = io.Copy(onward, asker)
}

func readKey(r io.Reader) (string, error) {
	var length [1]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return "", err
	}
	key := make([]byte, length[0])
	_, err := io.ReadFull(r, key)
	return string(key), err
}

// carriedConn shows a stream to libp2p as a circuit through the carrier.
type carriedConn struct {
	network.Stream
	circuit ma.Multiaddr
}

func (c carriedConn) LocalMultiaddr() ma.Multiaddr  { return c.Conn().LocalMultiaddr() }
func (c carriedConn) RemoteMultiaddr() ma.Multiaddr { return c.circuit }
func (c carriedConn) LocalAddr() net.Addr           { return &net.TCPAddr{} }
func (c carriedConn) RemoteAddr() net.Addr          { return &net.TCPAddr{} }
