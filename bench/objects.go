//go:build linux

package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/stateroom"
)

const (
	worldPeers = 4
	// lookEvery is how often a reader looks at its world.
	lookEvery = 5 * time.Millisecond
	warmUp    = 5 * time.Second
)

// A world is Count objects of Bytes each. On every tick, the next Changed bytes
// of each change, and its first four have the time. Colyseus gets it as JSON.
type world struct {
	Count, Bytes, Changed int
	// Important objects, the first so many, have a priority of 20.
	Important int
	// AtPlayer has a player own the objects, in place of the host or server.
	AtPlayer bool
}

// A sight is what the readers saw of a world.
type sight struct {
	// Updates counts the states of objects that all readers got.
	Updates int
	// Ages has every object's at every look. ImportantAges is of the important alone.
	Ages, ImportantAges []time.Duration
	linkBytes           int // on the busiest link
	takeovers           int
}

func liveObjects(l *lab) string {
	moving, lossy := world{Count: 200, Bytes: 20, Changed: 20}, conditions{delay: 20 * time.Millisecond, loss: 0.05}
	atPlayer, ranked := moving, moving
	atPlayer.AtPlayer, ranked.Important = true, 10
	cases := []struct {
		name string
		world
		conditions
		uplinkKbps int
	}{
		{"200 moving, LAN", moving, lan, 0},
		{"a player's", atPlayer, lan, 0},
		{"200 moving, 5% loss", moving, lossy, 0},
		{"a player's", atPlayer, lossy, 0},
		{"5% loss, 600 kbit/s", ranked, lossy, 600},
		{"64 kB, a tenth changing, LAN", world{Count: 1, Bytes: 65536, Changed: 6552}, lan, 0},
		{"100 at rest, LAN", world{Count: 100, Bytes: 20}, lan, 0},
		{"10,000 at rest, LAN", world{Count: 10_000, Bytes: 20}, lan, 0},
	}
	t := newTable("objects", "system", "updates a second", "age: p50", "p99", "worst", "p99 of the important", "bytes a tick", "takeovers")
	for _, c := range cases {
		length := scaled(l, 12*time.Second)
		if c.Changed == 0 {
			length /= 3
		}
		systems := []struct {
			name  string
			watch func(*network, world, time.Duration) sight
			sight
		}{{name: "Understudy", watch: ourWorld}, {name: "Colyseus", watch: colyseusWorld}}
		inLanes(2, 2, func(i int) {
			n := l.network(c.conditions)
			n.locked(func() { n.uplinkKbps = c.uplinkKbps })
			systems[i].sight = systems[i].watch(n, c.world, length)
		})
		for _, s := range systems {
			readers := float64(worldPeers - 1)
			cells := []any{c.name, s.name, figure(float64(s.Updates) / readers / float64(c.Count) / length.Seconds()), "", "", "", "", s.linkBytes / int(length/tick), s.takeovers}
			if c.Changed > 0 {
				cells[3], cells[4], cells[5] = quantile(s.Ages, .5), quantile(s.Ages, .99), quantile(s.Ages, 1)
			}
			if c.Important > 0 {
				cells[6] = quantile(s.ImportantAges, .99)
			}
			if s.name == "Colyseus" {
				cells[0] = ""
			}
			t.row(cells...)
		}
	}
	return t.String() + "\n" + inheritance(l)
}

// epoch is what the objects' times count from, in tens of microseconds.
var epoch = time.Now()

func setAt(o objects.Object) time.Time {
	return epoch.Add(time.Duration(binary.LittleEndian.Uint32(o.Data)) * 10 * time.Microsecond)
}

// play has a member set a world's objects on every tick, until ctx ends.
func (m member) play(ctx context.Context, w world, prefix string) {
	data, ticker := make([]byte, w.Bytes), time.NewTicker(tick)
	defer ticker.Stop()
	for ticks := 0; ctx.Err() == nil && (ticks == 0 || w.Changed > 0); ticks++ {
		for i := range w.Changed {
			data[(ticks*w.Changed+i)%w.Bytes] += 1 + byte(rand.N(255))
		}
		binary.LittleEndian.PutUint32(data, uint32(time.Since(epoch)/(10*time.Microsecond)))
		for i := range w.Count {
			// One that is unplugged loses them in the end.
			if err := m.World().Set(fmt.Sprint(prefix, i), data); err == nil && ticks == 0 && i < w.Important {
				_ = m.World().SetPriority(fmt.Sprint(prefix, i), 20)
			}
		}
		<-ticker.C
	}
}

// look passes on a member's news until ctx ends.
func (m member) look(ctx context.Context, handle func(objects.News)) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for ; ctx.Err() == nil; <-ticker.C {
		if news, err := m.World().Poll(); err == nil {
			handle(news)
		}
	}
}

func ourWorld(n *network, w world, length time.Duration) (s sight) {
	// No uplink is declared, so a narrow one has to be found.
	members := openRoom(n, roomOptions{stateroom.Name, "hot", worldPeers, 0})
	defer closeAll(members)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	owner, from := 0, time.Now().Add(warmUp)
	if w.AtPlayer {
		owner = worldPeers - 1
	}
	s.Ages = make([]time.Duration, 0, (worldPeers-1)*min(w.Count, 200)*int(length/lookEvery)) // Growing it would pause the readers.
	go members[owner].play(ctx, w, "")
	var mu sync.Mutex
	for i, m := range members {
		newest := map[string]objects.Object{}
		go m.look(ctx, func(news objects.News) {
			for _, o := range news.Changed {
				newest[o.ID] = o
			}
			now := time.Now()
			if i == owner || now.Before(from) || now.After(from.Add(length)) {
				return
			}
			if len(newest) != w.Count {
				check(fmt.Errorf("a reader has %d of %d objects", len(newest), w.Count))
			}
			mu.Lock()
			defer mu.Unlock()
			if s.Updates += len(news.Changed); w.Changed == 0 {
				return
			}
			for _, o := range newest {
				if s.Ages = append(s.Ages, now.Sub(setAt(o))); o.Priority > 1 {
					s.ImportantAges = append(s.ImportantAges, now.Sub(setAt(o)))
				}
			}
		})
	}
	time.Sleep(time.Until(from))
	busiest := n.busiestLink(length)
	mu.Lock()
	defer mu.Unlock()
	s.linkBytes, s.takeovers = busiest, int(members[owner].Status().Epoch)-1
	return s
}

// busiestLink waits for a time, and returns the most bytes that one host sent another in it.
func (n *network) busiestLink(length time.Duration) (most int) {
	n.locked(func() { clear(n.sentBetween) })
	time.Sleep(length)
	n.locked(func() { most = slices.Max(append(slices.Collect(maps.Values(n.sentBetween)), 0)) })
	return most
}

func colyseusWorld(n *network, w world, length time.Duration) (s sight) {
	described := string(must(json.Marshal(w)))
	server := start(command("node", "colyseus/world-server.js", n.host(1), described))
	defer server.kill()
	players := start(command("node", "colyseus/world-players.js", server.line(), described, fmt.Sprint(warmUp.Milliseconds()), fmt.Sprint(length.Milliseconds())))
	defer players.kill()
	players.line()
	// Its clients share an address. The server sends the same to each.
	clients := worldPeers - 1
	if w.AtPlayer {
		clients++
	}
	s.linkBytes = n.busiestLink(length) / clients
	check(json.Unmarshal([]byte(players.line()), &s))
	return s
}

// inheritance unplugs a host that owns 200 moving objects, while another player moves one.
func inheritance(l *lab) string {
	runs := scaled(l, 12)
	lacks, told, waits := make([]time.Duration, runs), make([]time.Duration, runs), make([]time.Duration, runs)
	inLanes(runs, 3, func(run int) {
		n := l.network(lan)
		members := openRoom(n, roomOptions{stateroom.Name, "hot", worldPeers, 0})
		defer closeAll(members)
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		go members[0].play(ctx, world{Count: 200, Bytes: 20, Changed: 20}, "host")
		go members[worldPeers-1].play(ctx, world{Count: 1, Bytes: 20, Changed: 20}, "living")
		var mu sync.Mutex
		var unpluggedAt time.Time
		gained := 0
		go members[0].look(ctx, func(objects.News) {})
		for _, m := range members[1:] {
			var cameAt time.Time
			go m.look(ctx, func(news objects.News) {
				mu.Lock()
				defer mu.Unlock()
				now := time.Now()
				for _, o := range news.Changed {
					if o.ID == "living0" {
						if !unpluggedAt.IsZero() {
							waits[run] = max(waits[run], now.Sub(cameAt))
						}
						cameAt = now
					} else if o.Mine && slices.Contains(news.Gained, o.ID) {
						gained, lacks[run], told[run] = gained+1, max(lacks[run], unpluggedAt.Sub(setAt(o))), now.Sub(unpluggedAt)
					}
				}
			})
		}
		time.Sleep(3*time.Second + rand.N(tick))
		mu.Lock()
		n.locked(func() { n.unplugged, unpluggedAt = 1, time.Now() })
		mu.Unlock()
		time.Sleep(2 * time.Second)
		mu.Lock()
		defer mu.Unlock()
		if stop(); gained != 200 {
			check(fmt.Errorf("%d of 200 objects were gained", gained))
		}
	})
	t := newTable(fmt.Sprintf("the host is unplugged, LAN, %d runs", runs), "median", "worst")
	t.row("its last play that the heir's world lacks", quantile(lacks, .5), quantile(lacks, 1))
	t.row("until the heir is told", quantile(told, .5), quantile(told, 1))
	t.row("the longest wait for a living player's object", quantile(waits, .5), quantile(waits, 1))
	return t.String()
}
