package channel

import (
	"bytes"
	"crypto/ed25519"
	"net/netip"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/core/wire"
)

var key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func TestWhoeverForwardsASignalCannotChangeIt(t *testing.T) {
	sealed := Seal(key, wire.Signal{To: "b", Serial: 7, SDP: "a=fingerprint:sha-256 AB"})
	forwarded := Open(Forward(*Open(sealed)))
	if forwarded == nil || forwarded.From != KeyOf(key) || Forward(*forwarded) != nil {
		t.Fatalf("passed on once, it is %+v", forwarded)
	}
	const header, unsigned = 5, 1
	for i := header; i < len(sealed)-unsigned; i++ {
		changed := bytes.Clone(sealed)
		if changed[i] ^= 1; Open(changed) != nil {
			t.Errorf("it was accepted with byte %d changed", i)
		}
	}
}

func TestPiecesJoinUpToALimit(t *testing.T) {
	const limit = 3 * pieceBytes
	var joiner Joiner
	for _, size := range []int{1, pieceBytes, pieceBytes + 1, limit + 1, limit, 5} {
		sent, got := bytes.Repeat([]byte{byte(size)}, size), []byte(nil)
		Split(sent, func(piece []byte) { got = joiner.Add(piece, limit) })
		if size > limit {
			sent = nil
		}
		if !bytes.Equal(got, sent) {
			t.Errorf("%d bytes came of %d", len(got), size)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(Seal(key, wire.Signal{SDP: "v=0"}))
	f.Fuzz(func(t *testing.T, packet []byte) {
		if signal := Open(packet); signal != nil && signal.SDP != "v=0" {
			t.Errorf("%+v passed for signed", signal)
		}
		if got := new(Joiner).Add(packet, 10); len(got) > 10 {
			t.Errorf("%d bytes were joined", len(got))
		}
	})
}

func TestAMaskedCandidateGetsItsAddress(t *testing.T) {
	const sdp = "m=application 9\r\na=candidate:1 1 udp 2113937151 f00d.local 50123 typ host\r\na=candidate:2 1 tcp 1 f00d.local 9 typ host\r\n"
	unmasked := Unmask(sdp, netip.MustParseAddr("192.0.2.7"))
	if added := strings.TrimPrefix(unmasked, sdp); !strings.HasSuffix(added, " 192.0.2.7 50123 typ host\r\n") || strings.Count(added, "\n") != 1 {
		t.Errorf("it gains %q", added)
	}
	if bare := WithoutCandidates(unmasked); bare != "m=application 9\r\n" {
		t.Errorf("without candidates it is %q", bare)
	}
}
