package transport

import (
	"bytes"
	"crypto/sha256"
	"testing"
)

// sealers returns both ends of a connection with a secret.
func sealers(t testing.TB, secret string) (a, b *sealer) {
	export := func(label string, context []byte, length int) ([]byte, error) {
		sum := sha256.Sum256([]byte(secret + label + string(context)))
		return sum[:length], nil
	}
	a, errA := newSealer(export, "a", "b")
	b, errB := newSealer(export, "b", "a")
	if errA != nil || errB != nil {
		t.Fatal(errA, errB)
	}
	return a, b
}

func TestReorderedPacketsOpenOnceWithinTheWindow(t *testing.T) {
	a, b := sealers(t, "secret")
	var packets [][]byte
	for n := range replayWindow + 1 {
		packets = append(packets, a.seal(nil, 7, false, numbered(n)))
	}
	for _, step := range []struct {
		n             int
		opens, newest bool
	}{{replayWindow, true, true}, {1, true, false}, {1, false, false}, {0, false, false}, {replayWindow, false, false}} {
		got, ok := b.open(packets[step.n])
		if ok != step.opens || got.newest != step.newest || ok && !bytes.Equal(got.datagram, numbered(step.n)) {
			t.Errorf("%+v: got %+v, %v", step, got, ok)
		}
	}
}

func FuzzSealedPacket(f *testing.F) {
	a, _ := sealers(f, "secret")
	genuine := a.seal(nil, 7, true, []byte("move"))
	f.Add(genuine)
	f.Add(genuine[:sealedHeader])
	f.Add(append([]byte{firstPlain, 0, 7, 0xFF, 0xFF, 0xFF}, make([]byte, tagSize)...))
	f.Fuzz(func(t *testing.T, packet []byte) {
		_, b := sealers(t, "secret")
		isGenuine := bytes.Equal(packet, genuine)
		if _, ok := b.open(packet); ok != isGenuine {
			t.Fatalf("opened: %v", ok)
		}
		if _, ok := b.open(genuine); ok == isGenuine {
			t.Fatalf("afterwards, the genuine packet opened: %v", ok)
		}
		a, b := sealers(t, "another")
		if got, ok := b.open(a.seal(nil, 1, false, packet)); ok != (len(packet) <= MaxDatagram) || ok && !bytes.Equal(got.datagram, packet) {
			t.Fatalf("as a datagram it came back as %x, %v", got.datagram, ok)
		}
	})
}
