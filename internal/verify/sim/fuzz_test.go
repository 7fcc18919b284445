package sim

import (
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// FuzzMemberPackets has a member send anything at all. A member can disrupt its
// room, so the checker's verdict is ignored; but no peer may panic or hang.
func FuzzMemberPackets(f *testing.F) {
	seen := map[[2]byte]bool{}
	w := New(1, counterType)
	w.OnSend = func(_, _ *Machine, packet []byte) {
		header, body, _ := wire.Split(packet)
		kind := [2]byte{byte(header.Kind)}
		if header.Kind == wire.KindLog {
			kind[1] = body[0]
		}
		if !seen[kind] {
			seen[kind] = true
			f.Add(byte(header.Kind), body, byte(wire.KindLog), []byte{4, 0, 9, 3, 0, 0, 0, 0, 1, 2, 0})
		}
	}
	settledRoom(f, w, Room{Game: "counter"}, 4, ms, Role{})[0].Crash()
	w.Run(time.Second)
	f.Fuzz(func(t *testing.T, kind byte, body []byte, secondKind byte, secondBody []byte) {
		w := New(1, counterType)
		host := w.Add("p1", 0).Host(Room{Game: "counter"}, Role{})
		peers := []*Process{host, w.Add("p2", 0).Join(Role{}, host.Machine), w.Add("p3", 0).Join(Role{}, host.Machine)}
		w.Run(400 * ms)
		for _, packet := range [][]byte{append([]byte{kind}, body...), append([]byte{secondKind}, secondBody...)} {
			header := wire.Encode(peers[1].Header(), &wire.Log{})
			header[0] = packet[0]
			for _, victim := range []*Process{peers[0], peers[2]} {
				victim.Inject(peers[1].Machine, append(header[:len(header):len(header)], packet[1:]...))
			}
			for range 20 {
				w.Run(10 * ms)
				for _, p := range w.Running() {
					p.Predicted()
				}
				w.err = nil
			}
		}
		if err := peers[2].Node().Check(); err != nil {
			t.Error(err)
		}
	})
}
