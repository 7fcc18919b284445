package stateroom

import (
	"bytes"
	"testing"

	"github.com/understudy/understudy/games"
)

func TestSharedStateChangesWholeOrNotAtAll(t *testing.T) {
	g := &Game{}
	feed := func(packets []games.Packet) []byte {
		for _, p := range packets {
			g.Step([]games.Input{{Packet: p, Seat: games.Watcher}}, nil)
			var w games.Writer
			if g.Save(&w); g.Load(&games.Reader{Data: w.Data}) != nil {
				t.Fatal("it cannot load what it saved")
			}
		}
		_, shared := g.Latest()
		return shared
	}
	for _, size := range []int{0, 1, partBytes, partBytes + 1, MaxShared} {
		want, torn := bytes.Repeat([]byte{byte(size)}, size), Share(make([]byte, 1200))
		if got := feed(Share(want)); !bytes.Equal(got, want) {
			t.Errorf("%d bytes became %d", size, len(got))
		}
		for _, damaged := range [][]games.Packet{{torn[0], torn[2]}, Share(make([]byte, MaxShared+1)), torn[:2]} {
			if got := feed(damaged); !bytes.Equal(got, want) {
				t.Errorf("a damaged state replaced %d bytes with %d", size, len(got))
			}
		}
	}
}
