//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// soleHeirWaits unplugs a host of two that owns 200 moving objects, and times the other's gaining them.
func soleHeirWaits(l *lab) []time.Duration {
	waits := make([]time.Duration, scaled(l, 8))
	inLanes(len(waits), 4, func(run int) {
		n := l.network(lan)
		members := openRoom(n, roomOptions{stateroom.Name, "hot", 2, 0})
		defer closeAll(members)
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		var gained, gainedAt atomic.Int64
		go members[0].play(ctx, world{Count: 200, Bytes: 20, Changed: 20}, "host")
		go members[1].look(ctx, func(news objects.News) {
			if len(news.Gained) > 0 {
				gainedAt.Store(int64(time.Since(epoch)))
				gained.Add(int64(len(news.Gained)))
			}
		})
		time.Sleep(2*time.Second + rand.N(tick))
		if gained.Load() > 0 {
			check(fmt.Errorf("a living host lost %d objects", gained.Load()))
		}
		n.locked(func() { n.unplugged, waits[run] = 1, time.Since(epoch) })
		await("the heir", func() bool { return gained.Load() == 200 })
		waits[run] = time.Duration(gainedAt.Load()) - waits[run]
	})
	return waits
}

const largeCount, largeBytes = 256, 62_500

// holdLargeWorld is a peer in a process of its own. The host fills the world, and for
// ten seconds changes 100 B in each of ten objects a tick. Each prints a line once it has seen the last change.
func holdLargeWorld(number int, ip, invite string) {
	m := enter(roomOptions{stateroom.Name, "hot", worldPeers, 0}, number, ip, invite)
	if invite == "" {
		fmt.Println(m.Invite())
		go m.changeLargeWorld()
	}
	done := false
	m.look(context.Background(), func(news objects.News) {
		if _, last := m.World().Get("last"); last && news.Complete && !done {
			done = true
			fmt.Println("whole")
		}
		if done && len(news.Gained) > 0 {
			fmt.Println("heir")
		}
	})
}

func (m member) changeLargeWorld() {
	await("the others", func() bool { return m.Summary().Playing && m.Summary().Members == worldPeers })
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, largeBytes)
	for i := range largeCount {
		must(random.Read(data))
		check(m.World().Set(fmt.Sprint(i), data))
	}
	for i := range 10 * int(10*time.Second/tick) {
		id, at := fmt.Sprint(i%largeCount), rand.N(largeBytes-100)
		o, _ := m.World().Get(id)
		copy(data, o.Data)
		must(random.Read(data[at : at+100]))
		if check(m.World().Set(id, data)); i%10 == 9 {
			time.Sleep(tick)
		}
	}
	check(m.World().Set("last", nil))
}

// largeWorld returns the most memory of any peer, and all that the others send in the three seconds after the host dies.
func largeWorld(l *lab) (megabytes, sentBytes int) {
	n := l.network(lan)
	var peers []child
	var invite string
	for number := 1; number <= worldPeers; number++ {
		peer := start(command(must(os.Executable()), "-server", "large world", "-peers", fmt.Sprint(number), n.host(number), invite))
		defer peer.kill()
		if peers = append(peers, peer); number == 1 {
			invite = peer.line()
		}
	}
	heirs := make(chan bool, worldPeers)
	for _, peer := range peers {
		peer.line()
		go func() { heirs <- peer.lines.Scan() }()
	}
	time.Sleep(2 * time.Second) // The last changes come to rest.
	n.locked(func() { n.unplugged = 1; clear(n.sent[:]) })
	time.Sleep(3 * time.Second)
	if len(heirs) != 1 || !<-heirs {
		check(fmt.Errorf("the large world had no heir, or several"))
	}
	n.locked(func() {
		for _, sent := range n.sent[2 : 1+worldPeers] {
			sentBytes += sent
		}
	})
	var peaks []int
	for _, peer := range peers {
		peaks = append(peaks, peer.peakMegabytes())
	}
	return slices.Max(peaks), sentBytes
}
