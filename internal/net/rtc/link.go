package rtc

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"
	"golang.org/x/time/rate"

	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// Past these backlogs a packet would be stale, or its receiver is not reading.
	mostDatagramBacklog = 32 << 10
	mostStreamBacklog   = 4 << 20
	// packetsPerSecond is what a browser may send, as on any other path.
	packetsPerSecond = 2000
	// aliveTime is longer than a browser leaves a link idle.
	aliveTime = 1500 * time.Millisecond
)

// A link is one peer connection.
type link struct {
	links  *Links
	key    string
	serial uint64

	answering sync.Once
	answer    []byte
	err       error

	conn              atomic.Pointer[webrtc.PeerConnection]
	datagrams, stream *webrtc.DataChannel // set before the link is open
	deadline          *time.Timer
	sending           sync.Mutex // keeps one packet's pieces together

	allowance *rate.Limiter
	born      time.Time
	heardAt   atomic.Int64 // since born
	sent      atomic.Uint64
}

func newLink(links *Links, offer *wire.Signal) *link {
	k := &link{links: links, key: offer.From, serial: offer.Serial, born: time.Now(), allowance: rate.NewLimiter(packetsPerSecond, packetsPerSecond/2)}
	k.deadline = time.AfterFunc(openTime, k.close)
	return k
}

// negotiate returns the description that answers an offer.
func (k *link) negotiate(api *webrtc.API, offer string) (string, error) {
	conn, err := api.NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return "", err
	}
	k.conn.Store(conn)
	conn.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			k.close()
		}
	})
	conn.OnDataChannel(func(extra *webrtc.DataChannel) { _ = extra.Close() })
	if err := k.addChannels(conn); err != nil {
		return "", err
	}
	if err := conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", err
	}
	answer, err := conn.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	return answer.SDP, conn.SetLocalDescription(answer)
}

func (k *link) addChannels(conn *webrtc.PeerConnection) (err error) {
	k.datagrams, err = conn.CreateDataChannel("", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(channel.Datagrams), Ordered: new(false), MaxRetransmits: new(uint16(0)),
	})
	if err != nil {
		return err
	}
	k.stream, err = conn.CreateDataChannel("", &webrtc.DataChannelInit{Negotiated: new(true), ID: new(channel.Stream)})
	if err != nil {
		return err
	}
	var joiner channel.Joiner
	k.datagrams.OnMessage(func(m webrtc.DataChannelMessage) { k.onDatagram(m.Data) })
	k.stream.OnMessage(func(m webrtc.DataChannelMessage) { k.deliver(joiner.Add(m.Data, k.links.cfg.MaxPacket(k.key))) })
	k.stream.OnOpen(func() {
		if k.deadline.Stop() {
			k.links.opened(k)
		}
	})
	k.stream.OnClose(k.close)
	return nil
}

func (k *link) onDatagram(data []byte) {
	k.heardAt.Store(int64(time.Since(k.born)))
	if bytes.Equal(data, []byte{channel.Ping}) && k.allowance.Allow() {
		k.send([]byte{channel.Pong})
	} else if len(data) <= wire.MaxDatagram {
		k.deliver(data)
	}
}

func (k *link) deliver(packet []byte) {
	if packet != nil && k.allowance.Allow() {
		k.links.cfg.OnPacket(k.key, packet)
	}
}

// send drops what it cannot send, as a network would.
func (k *link) send(packet []byte) {
	k.sent.Add(uint64(len(packet) + channel.HeaderBytes))
	if len(packet) <= wire.MaxDatagram {
		if k.datagrams.BufferedAmount() < mostDatagramBacklog {
			_ = k.datagrams.Send(packet)
		}
		return
	}
	k.sending.Lock()
	defer k.sending.Unlock()
	if k.stream.BufferedAmount() < mostStreamBacklog {
		channel.Split(packet, func(piece []byte) { _ = k.stream.Send(piece) })
	}
}

func (k *link) alive() bool { return time.Since(k.born)-time.Duration(k.heardAt.Load()) < aliveTime }

func (k *link) close() {
	k.links.forget(k)
	if conn := k.conn.Swap(nil); conn != nil {
		go conn.Close() // It waits for pion's goroutines, one of which may be calling.
	}
}
