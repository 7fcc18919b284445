package pool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/verify/memnet"
	"github.com/understudy/understudy/node"
)

type rig struct {
	testing.TB
	memnet.Network
	pool   *Pool
	server *node.Node
}

func newRig(t testing.TB, cfg node.Config, maxRooms int) *rig {
	r := &rig{TB: t, pool: New()}
	cfg.Hooks.Pool = r.pool
	r.server = r.open(cfg)
	t.Cleanup(func() { _ = r.server.Close() })
	r.pool.Start(t.Context(), r.server, Config{Player: node.Player{Name: "server", Priority: 1}, MaxRooms: maxRooms, Games: map[string]node.RoomConfig{
		"gomoku": {Game: "gomoku"},
		"bomber": {Game: "bomber", Players: 4, Options: map[string]string{"rounds": "0"}},
	}})
	return r
}

func (r *rig) open(cfg node.Config) *node.Node {
	cfg.Games, cfg.Hooks.Transport, cfg.UplinkKbps = []*games.Type{gomoku.Type(), bomber.Type()}, r.Listen, cmp.Or(cfg.UplinkKbps, room.MaxMeasure)
	n, err := node.New(cfg)
	if err != nil {
		r.Fatal(err)
	}
	return n
}

// join has new players ask all at once.
func (r *rig) join(wanted ...string) []*node.Room {
	rooms := make([]*node.Room, len(wanted))
	var asking sync.WaitGroup
	for i, game := range wanted {
		n := r.open(node.Config{})
		asking.Go(func() {
			var err error
			if rooms[i], err = n.Join(r.Context(), r.server.Addr()+"/"+game, node.Player{}); err != nil {
				r.Error(err)
			}
		})
	}
	if asking.Wait(); r.Failed() {
		r.FailNow()
	}
	return rooms
}

func leave(rooms []*node.Room) {
	var leaving sync.WaitGroup
	for _, r := range rooms {
		leaving.Go(func() { _ = r.Node().Close() })
	}
	leaving.Wait()
}

func (r *rig) await(what string, done func() bool) {
	r.Helper()
	for poll, limit := time.Tick(10*time.Millisecond), time.Now().Add(time.Minute); !done(); <-poll {
		if time.Now().After(limit) {
			r.Fatalf("waiting until %s", what)
		}
	}
}

func TestACrowdIsSeatedInAsFewRoomsAsWillDo(t *testing.T) {
	r := newRig(t, node.Config{}, 10)
	players := r.join(append(slices.Repeat([]string{"gomoku"}, 6), slices.Repeat([]string{"BOMBER"}, 8)...)...)
	sizes := map[string]int{}
	for _, p := range players {
		r.await("the match starts", func() bool { return p.Status().Playing })
		status := p.Status()
		sizes[status.Room]++
		for _, player := range status.Players {
			if (player.Seat < 0) != (player.Name == "server") || player.Owner && player.Seat < 0 {
				t.Errorf("in %s: %+v", status.Room, player)
			}
		}
	}
	for name, size := range sizes {
		if len(sizes) != 5 || size != map[bool]int{true: 2, false: 4}[strings.HasPrefix(name, "gomoku")] {
			t.Fatalf("the rooms hold %v", sizes)
		}
	}

	freed := players[13].Status().Room
	leave(players[13:])
	r.await("the server sees the free seat", func() bool {
		return slices.ContainsFunc(r.server.Rooms(), func(x *node.Room) bool { return len(x.Status().Players) == 4 })
	})
	if players[13] = r.join("bomber")[0]; players[13].Status().Room != freed {
		t.Errorf("the free seat in %s was passed over", freed)
	}
	leave(players)
	r.await("every room is freed", func() bool { return len(r.server.Rooms()) == 0 })
}

func TestRoomsShareOneUplinkAndNewcomersAreToldWhenItIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const kbps, most = 200, 12 // No one room takes a quarter of it.
		r := newRig(t, node.Config{UplinkKbps: kbps}, 100)
		var players []*node.Room
		var refusal error
		for refusal == nil && len(players) < 2*most {
			n := r.open(node.Config{})
			defer n.Close()
			var player *node.Room
			if player, refusal = n.Join(t.Context(), r.server.Addr()+"/gomoku", node.Player{}); refusal == nil {
				players = append(players, player)
			}
			time.Sleep(2 * time.Second)
		}
		var sent atomic.Int64
		r.Tap(func(from, _ string, packet []byte) {
			if transport.KeyText(from) == r.server.ID() {
				sent.Add(int64(len(packet) + uplink.HeaderBytes))
			}
		})
		time.Sleep(time.Second)
		if used := sent.Load() * 8 / 1000; node.Code(refusal) != "full" || len(players)%2 != 0 || used < kbps/2 || used > kbps {
			t.Errorf("after %d players, on %d kbit/s: %v", len(players), used, refusal)
		}
	})
}

// An echoing transport precedes each probe with a plain one, as a slow link does with a repeat of the last.
type echoing struct{ node.Transport }

func (e echoing) SendMessage(key string, data []byte) bool {
	if wire.Kind(data[0]) == wire.KindProbe {
		e.Transport.SendMessage(key, wire.Encode(wire.Header{}, &wire.Probe{}))
	}
	return e.Transport.SendMessage(key, data)
}

func (e echoing) SendDatagram(key string, data []byte) { e.SendMessage(key, data) }

func TestTheAnswerToAnEarlierProbeIsNotTakenForAPlace(t *testing.T) {
	r := newRig(t, node.Config{}, 10)
	players := r.join(slices.Repeat([]string{"gomoku"}, 4)...)
	defer leave(players)
	n, err := node.New(node.Config{Games: []*games.Type{gomoku.Type()}, Hooks: node.Hooks{Transport: func(cfg transport.Config) (node.Transport, error) {
		inner, err := r.Listen(cfg)
		return echoing{inner}, err
	}}})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	if got, err := n.Join(t.Context(), r.server.Addr()+"/gomoku", node.Player{}); err != nil || got.Status().Room != "gomoku-3" {
		t.Errorf("it is not in a new room: %v", err)
	}
}

func TestPromisesAreKeptThenLapse(t *testing.T) {
	r := newRig(t, node.Config{}, 2)
	var got []*node.Room
	for _, key := range strings.Fields("a a b c a d e b") {
		got = append(got, r.pool.Place("gomoku", key))
	}
	first, second := got[0], got[3]
	if want := []*node.Room{first, first, first, second, first, second, nil, first}; first == second || !slices.Equal(got, want) {
		t.Errorf("got %s", fmt.Sprint(got))
	}
	r.pool.sweep(time.Now().Add(2 * seat.ReserveTime))
	<-first.Done()
	<-second.Done()
	if r.pool.Place("gomoku", "e") == nil || r.pool.Place("chess", "e") != nil {
		t.Error("freed rooms should make way for new ones, of pooled games only")
	}
}
