// Package channel is what the two ends of a WebRTC link agree on, whether an end
// is a browser or a native peer. It is pure.
//
// A link has two data channels, both negotiated in advance. Datagrams go on the
// first, unordered and never resent. Longer packets go on the second, reliably,
// in pieces. Each end signs its description, and so its fingerprint, with its
// key, so whoever passes that on cannot stand in the middle.
package channel

import (
	"crypto/ed25519"
	"strings"

	"github.com/understudy/understudy/internal/core/wire"
)

// The ids of a link's channels.
const (
	Datagrams uint16 = iota
	Stream
)

// A datagram of just Ping is answered with one of just Pong. No packet starts with either.
const (
	Ping byte = 0xff
	Pong byte = 0xfe
)

// keyPrefix makes an Ed25519 public key a libp2p peer id, as every peer's key is.
const keyPrefix = "\x00\x24\x08\x01\x12\x20"

// KeyOf returns the key by which peers know the holder of a private one.
func KeyOf(private ed25519.PrivateKey) string { return keyPrefix + string(private[ed25519.SeedSize:]) }

// Seal signs a signal as being from the key's holder, and returns its packet.
func Seal(private ed25519.PrivateKey, signal wire.Signal) []byte {
	signal.From = KeyOf(private)
	signal.Signature = ed25519.Sign(private, signal.Signed())
	return wire.Encode(wire.Header{}, &signal)
}

// Open returns the signal in a packet, or nil if there is none that its sender has signed.
func Open(packet []byte) *wire.Signal {
	header, body, err := wire.Split(packet)
	if err != nil || header.Kind != wire.KindSignal {
		return nil
	}
	msg, err := new(wire.Decoder).Decode(header.Kind, body)
	if err != nil {
		return nil
	}
	signal := msg.(*wire.Signal)
	public, ok := strings.CutPrefix(signal.From, keyPrefix)
	if !ok || len(public) != ed25519.PublicKeySize || !ed25519.Verify([]byte(public), signal.Signed(), signal.Signature) {
		return nil
	}
	return signal
}

// Forward returns the packet with which to pass a signal on, or nil if it has been passed on before.
func Forward(signal wire.Signal) []byte {
	if signal.Forwarded {
		return nil
	}
	signal.Forwarded = true
	return wire.Encode(wire.Header{}, &signal)
}

// A piece is a byte that says whether more follow, and up to pieceBytes, which every browser takes.
const (
	pieceBytes      = 16<<10 - 1
	last, more byte = 0, 1
)

// Split cuts a packet into pieces for the stream.
func Split(packet []byte, send func(piece []byte)) {
	for ; len(packet) > pieceBytes; packet = packet[pieceBytes:] {
		send(append([]byte{more}, packet[:pieceBytes]...))
	}
	send(append([]byte{last}, packet...))
}

// A Joiner puts pieces together again.
type Joiner struct {
	packet    []byte
	oversized bool
}

// Add takes a piece, and returns the packet that it ends, if that has at most limit bytes.
func (j *Joiner) Add(piece []byte, limit int) (packet []byte) {
	if len(piece) == 0 {
		return nil
	}
	j.oversized = j.oversized || len(j.packet)+len(piece)-1 > limit
	if !j.oversized {
		j.packet = append(j.packet, piece[1:]...)
	}
	if piece[0] == last {
		if !j.oversized {
			packet = j.packet
		}
		*j = Joiner{}
	}
	return packet
}

// HeaderBytes is what a packet costs besides its payload: IP, UDP, DTLS and SCTP.
const HeaderBytes = 93
