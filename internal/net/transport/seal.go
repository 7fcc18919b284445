package transport

// On a QUIC path, a datagram travels beside QUIC in a sealed packet:
//
//	first u8 | link u16 | counter u24 | the datagram, encrypted | tag, 12 B
//
// first is 4, or 5 to ask for an answer; no other protocol on the port starts
// so (RFC 9443). link is the receiver's number for the path. The cipher is
// AES-128-GCM, with the counter as its nonce and the header as associated data.
// Each direction's key comes from the connection's TLS exporter.

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"

	"github.com/pion/transport/v5/replaydetector"
)

const (
	firstPlain, firstAsking = 4, 5

	// tagSize is the shortest that NIST SP 800-38D allows for any use. Each byte costs a full room 5 kbit/s.
	tagSize        = 12
	sealedHeader   = 6
	sealedOverhead = sealedHeader + tagSize

	exporterLabel = "EXPORTER-understudy-datagram"
	// lastCounter is well within what one key may seal (RFC 9001, appendix B.1).
	// A path is replaced from wornCounter on.
	lastCounter, wornCounter = 1<<24 - 1, 1 << 23
	replayWindow             = 512
)

// An exporter is tls.ConnectionState.ExportKeyingMaterial.
type exporter func(label string, context []byte, length int) ([]byte, error)

// A sealer holds one connection's keys and counters.
type sealer struct {
	out, in      cipher.AEAD
	next, newest uint32 // the counter to send, and the highest received
	seen         replaydetector.CheckAccepter
	nonce        [12]byte
}

func newSealer(export exporter, ownKey, peerKey string) (*sealer, error) {
	out, err := cipherOf(export, ownKey)
	if err != nil {
		return nil, err
	}
	in, err := cipherOf(export, peerKey)
	return &sealer{out: out, in: in, seen: replaydetector.New(replayWindow, lastCounter).(replaydetector.CheckAccepter)}, err
}

func cipherOf(export exporter, sender string) (cipher.AEAD, error) {
	key, err := export(exporterLabel, []byte(sender), 16)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithTagSize(block, tagSize)
}

func isSealed(packet []byte) bool {
	return len(packet) > 0 && (packet[0] == firstPlain || packet[0] == firstAsking)
}

// linkOf returns the link that a sealed packet names, or 0 if it has an impossible size.
func linkOf(packet []byte) uint16 {
	if len(packet) < sealedOverhead || len(packet) > sealedOverhead+MaxDatagram {
		return 0
	}
	return binary.BigEndian.Uint16(packet[1:])
}

func (s *sealer) worn() bool      { return max(s.next, s.newest) >= wornCounter }
func (s *sealer) exhausted() bool { return s.next > lastCounter }

// seal appends a packet to b. The sealer must not be exhausted.
func (s *sealer) seal(b []byte, link uint16, asks bool, datagram []byte) []byte {
	first := byte(firstPlain)
	if asks {
		first = firstAsking
	}
	binary.BigEndian.PutUint32(s.nonce[8:], s.next)
	s.next++
	b = append(binary.BigEndian.AppendUint16(append(b, first), link), s.nonce[9:]...)
	return s.out.Seal(b, s.nonce[:], datagram, b[len(b)-sealedHeader:])
}

// An opened packet is authentic, and has not come before.
type opened struct {
	datagram     []byte
	asks, newest bool
}

// open changes nothing unless it returns true.
func (s *sealer) open(packet []byte) (opened, bool) {
	if linkOf(packet) == 0 {
		return opened{}, false
	}
	copy(s.nonce[9:], packet[3:sealedHeader])
	counter := binary.BigEndian.Uint32(s.nonce[8:])
	fresh := s.seen.CheckSeq(uint64(counter))
	if !fresh.Passed() {
		return opened{}, false
	}
	datagram, err := s.in.Open(nil, s.nonce[:], packet[sealedHeader:], packet[:sealedHeader])
	if err != nil {
		return opened{}, false
	}
	s.newest = max(s.newest, counter)
	return opened{datagram, packet[0] == firstAsking, s.seen.Accept(fresh)}, true
}
