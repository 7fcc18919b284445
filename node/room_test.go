package node_test

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/net/invite"
	"github.com/understudy/understudy/internal/verify/memnet"
	"github.com/understudy/understudy/node"
)

// fuse is a game that counts ticks, and panics at the peers where it is lit.
type fuse struct {
	ticks int
	lit   *atomic.Bool
}

func (g *fuse) Step(_ []games.Input, out *games.Output) {
	if g.lit.Load() {
		panic("boom")
	}
	g.ticks++
	out.Send(games.Everyone, games.Packet{Op: 0x150, Data: []byte("undeclared")})
}

func (g *fuse) View(int) games.View  { return games.View{} }
func (g *fuse) Save(w *games.Writer) { w.Int(g.ticks) }

func (g *fuse) Load(r *games.Reader) error {
	g.ticks = r.Int()
	return r.End()
}

type member struct {
	*node.Room
	lit    *atomic.Bool
	unplug func()
}

// inRoom runs a test on a virtual clock, with the members of a match under way.
func inRoom(t *testing.T, size int, test func(*testing.T, []member)) {
	synctest.Test(t, func(t *testing.T) {
		var network memnet.Network
		members := make([]member, size)
		for i := range members {
			m := &members[i]
			m.lit = new(atomic.Bool)
			game := &games.Type{Name: "fuse", MinSeats: size, MaxSeats: size, New: func(games.Setup) (games.Game, error) { return &fuse{lit: m.lit}, nil }}
			n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{game}, Hooks: node.Hooks{Transport: network.Listen}})
			if err != nil {
				t.Fatal(err)
			}
			defer n.Close()
			m.unplug = func() { network.Unplug(n.Addr()) }
			if i == 0 {
				m.Room, err = n.Host(node.RoomConfig{Game: "fuse"}, node.Player{})
			} else {
				m.Room, err = n.Join(t.Context(), members[0].Node().Addr(), node.Player{})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		pass(3 * time.Second)
		test(t, members)
	})
}

// pass moves the virtual clock.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func drain(events *node.Subscription) (all []node.Event) {
	for e, _ := events.Poll(); e != nil; e, _ = events.Poll() {
		all = append(all, e)
	}
	return all
}

func TestTimerKeepsTheTickThroughAPulledPlug(t *testing.T) {
	inRoom(t, 3, func(t *testing.T, members []member) {
		frames := members[2].Subscribe(node.KindFrame)
		members[0].unplug()
		pass(4 * time.Second)
		if got, now := len(drain(frames)), members[2].Summary(); got < 99 || got > 101 || now.CutOff || now.Members != 2 {
			t.Errorf("%d frames in 4 s, and then %+v", got, now)
		}
	})
}

func TestUndeclaredPacketKeepsItsData(t *testing.T) {
	inRoom(t, 1, func(t *testing.T, members []member) {
		e, err := members[0].Subscribe(node.KindGame).Next(t.Context())
		if m, _ := e.(node.Message); err != nil || m.Name != "0x150" || string(m.Data) != "undeclared" {
			t.Errorf("got %+v, %v", e, err)
		}
	})
}

func TestCallersPanicIsTheCallers(t *testing.T) {
	inRoom(t, 1, func(t *testing.T, members []member) {
		r := members[0]
		for _, lend := range []func(){
			func() { r.PredictedAt(func(games.Game, int, node.Moment) { panic("mine") }) },
			func() { r.Confirmed(func(games.Game, int) { panic("mine") }) },
		} {
			func() {
				defer func() {
					if got := recover(); got != "mine" {
						t.Errorf("the caller recovered %v", got)
					}
				}()
				lend()
			}()
		}
		before := r.Summary().Tick
		pass(time.Second)
		if r.Summary().Tick != before+25 || r.Err() != nil {
			t.Errorf("the room went from tick %d to %d: %v", before, r.Summary().Tick, r.Err())
		}
	})
}

func TestGamesPanicHandsOverAndHasItsStack(t *testing.T) {
	// In a room of two, only a handover spares the other a fork.
	inRoom(t, 2, func(t *testing.T, members []member) {
		trouble := members[1].Subscribe(seat.KindProblem | seat.KindCutOff)
		members[0].lit.Store(true)
		<-members[0].Done()
		var fault *seat.Fault
		if err := members[0].Err(); !errors.As(err, &fault) || !strings.Contains(err.Error(), "boom (room_test.go:") || !strings.Contains(string(fault.Stack), "(*fuse).Step") {
			t.Errorf("the room ended with %v", err)
		}
		pass(10 * time.Second)
		if events, status := drain(trouble), members[1].Status(); len(events) > 0 || status.Fork || !members[1].Summary().Leading {
			t.Errorf("the other had %+v, and is left with %+v", events, status)
		}
	})
}

func TestGameThatPanicsEverywhereEndsEverywhere(t *testing.T) {
	inRoom(t, 3, func(t *testing.T, members []member) {
		for _, m := range members {
			m.lit.Store(true)
		}
		pass(2 * time.Second)
		for i, m := range members {
			if !errors.As(m.Err(), new(*seat.Fault)) {
				t.Errorf("member %d has %v", i, m.Err())
			}
		}
	})
}

func TestStalledReaderIsToldWhatItMissedAndOfTheEnd(t *testing.T) {
	inRoom(t, 1, func(t *testing.T, members []member) {
		events := members[0].Subscribe(node.KindConfirmed | node.KindGame | node.KindFrame)
		pass(10 * time.Minute)
		members[0].Leave()
		if all := drain(events); all[0].(node.Problem).Code != "lagged" || len(all) != 1+1<<15 {
			t.Errorf("%d events were kept, the first %+v", len(all), all[0])
		}
		if _, err := events.Next(t.Context()); !errors.Is(err, io.EOF) || members[0].Chat("hello") == nil {
			t.Errorf("the events end with %v, or the room still takes inputs", err)
		}
	})
}

func TestOpenRoomTakesOnlyThoseWhoKnowItsWholeID(t *testing.T) {
	open := func() *node.Node {
		game := &games.Type{Name: "fuse", MinSeats: 2, MaxSeats: 2, New: func(games.Setup) (games.Game, error) { return &fuse{lit: new(atomic.Bool)}, nil }}
		n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{game}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = n.Close() })
		return n
	}
	room, err := open().Host(node.RoomConfig{Game: "fuse"}, node.Player{})
	if err != nil {
		t.Fatal(err)
	}
	inv, _ := invite.Parse(room.Invite())
	inv.Secret = nil
	inv.Room ^= 1 << 40 // Packets show only the low 16 bits.
	if _, err := open().Join(t.Context(), inv.String(), node.Player{}); err == nil || !strings.Contains(err.Error(), "password") {
		t.Errorf("got %v", err)
	}
}
