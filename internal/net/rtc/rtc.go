// Package rtc is a native peer's end of its WebRTC links to browser peers. It
// only answers, as an ICE-lite agent on the peer's one UDP port, so it sends
// nothing to an address that has not first sent to it.
package rtc

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// MaxLinks limits those of one peer, open or not.
	MaxLinks = 128
	// openTime is how long an answered offer may take to become a link.
	openTime = 10 * time.Second
	// sleepTime is how long a link outlives a phone that has locked. It calls again after that.
	sleepTime = 2 * time.Minute
	// longestBackoff bounds the wait to resend. By default it doubles to a minute while a phone sleeps, and it is deaf for that long on waking.
	longestBackoff = time.Second
)

// Config says where links run, and where they deliver.
type Config struct {
	Key ed25519.PrivateKey
	// Socket is asked for once, at the first offer. It carries all that is not QUIC on the peer's port.
	Socket func() (net.PacketConn, error)
	// Addrs returns where that port can be reached.
	Addrs func() []netip.AddrPort
	// OnPacket owns its bytes. MaxPacket is the largest to accept from a key.
	OnPacket  func(from string, packet []byte)
	MaxPacket func(from string) int
}

// Links is a peer's links. It costs nothing before the first offer, and is safe for concurrent use.
type Links struct {
	cfg Config
	api func() (*webrtc.API, error)

	mu     sync.Mutex
	mux    ice.UDPMux
	all    []*link
	open   map[string]*link // the newest, by key
	closed bool
}

// New returns links that have not begun.
func New(cfg Config) *Links {
	l := &Links{cfg: cfg, open: map[string]*link{}}
	l.api = sync.OnceValues(l.newAPI)
	return l
}

// anywhere is the one address that pion is told of. The true ones may change, so they go into each answer.
type anywhere struct{ net.PacketConn }

func (anywhere) LocalAddr() net.Addr { return &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

func (l *Links) newAPI() (*webrtc.API, error) {
	socket, err := l.cfg.Socket()
	if err != nil {
		return nil, err
	}
	quiet := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	mux := webrtc.NewICEUDPMux(quiet.NewLogger(""), anywhere{socket})
	l.mu.Lock()
	l.mux = mux
	l.mu.Unlock()

	settings := webrtc.SettingEngine{LoggerFactory: quiet}
	settings.SetLite(true)
	settings.SetICEUDPMux(mux)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4})
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetICETimeouts(sleepTime, time.Second, 0)
	settings.SetSCTPRTOMax(longestBackoff)
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&webrtc.MediaEngine{}), webrtc.WithInterceptorRegistry(nil)), nil
}

// Answer returns the packet that answers an offer which channel.Open has passed.
// An offer that is repeated gets the same answer.
func (l *Links) Answer(offer *wire.Signal) ([]byte, error) {
	api, err := l.api()
	if err != nil {
		return nil, err
	}
	k, err := l.linkFor(offer)
	if err != nil {
		return nil, err
	}
	k.answering.Do(func() {
		var sdp string
		if sdp, k.err = k.negotiate(api, channel.WithoutCandidates(offer.SDP)); k.err != nil {
			k.close()
			return
		}
		k.answer = channel.Seal(l.cfg.Key, wire.Signal{To: offer.From, Serial: offer.Serial, Answer: true, SDP: channel.WithCandidates(channel.WithoutCandidates(sdp), l.cfg.Addrs())})
	})
	return k.answer, k.err
}

func (l *Links) linkFor(offer *wire.Signal) (*link, error) {
	// One that is open, one that is replacing it, and one that was given up.
	const mostForAKey = 3
	l.mu.Lock()
	defer l.mu.Unlock()
	theirs := 0
	for _, k := range l.all {
		if k.key == offer.From && k.serial == offer.Serial {
			return k, nil
		} else if k.key == offer.From {
			theirs++
		}
	}
	switch {
	case l.closed:
		return nil, errors.New("this peer has closed")
	case len(l.all) >= MaxLinks || theirs >= mostForAKey:
		return nil, fmt.Errorf("this peer has too many links to browsers; the limit is %d", MaxLinks)
	}
	k := newLink(l, offer)
	l.all = append(l.all, k)
	return k, nil
}

func (l *Links) opened(k *link) {
	l.mu.Lock()
	old := l.open[k.key]
	l.open[k.key] = k
	l.mu.Unlock()
	if old != nil {
		k.sent.Add(old.sent.Load())
		old.close()
	}
}

func (l *Links) forget(k *link) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.DeleteFunc(l.all, func(other *link) bool { return other == k })
	if l.open[k.key] == k {
		delete(l.open, k.key)
	}
}

func (l *Links) to(key string) *link {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open[key]
}

// Send sends a packet if there is a link to the key, and reports whether there is. It never blocks.
func (l *Links) Send(key string, packet []byte) bool {
	k := l.to(key)
	if k != nil {
		k.send(packet)
	}
	return k != nil
}

// Has reports whether there is a link to a key.
func (l *Links) Has(key string) bool { return l.to(key) != nil }

// Status returns whether a key's link has spoken lately, and the bytes sent on it.
func (l *Links) Status(key string) (alive bool, sent uint64) {
	if k := l.to(key); k != nil {
		return k.alive(), k.sent.Load()
	}
	return false, 0
}

// Close ends every link.
func (l *Links) Close() {
	l.mu.Lock()
	all, mux := slices.Clone(l.all), l.mux
	l.closed = true
	l.mu.Unlock()
	for _, k := range all {
		k.close()
	}
	if mux != nil {
		_ = mux.Close()
	}
}
