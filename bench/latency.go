//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/node"
)

const latencyPlayers = 4

func latency(l *lab) string {
	losses, length := []float64{0, 0.05}, scaled(l, 40*time.Second)
	systems := []struct {
		name    string
		measure func(*network, time.Duration) []time.Duration
	}{{"Understudy", ourLatency}, {"Colyseus", colyseusLatency}}
	samples := make([][]time.Duration, len(losses)*len(systems))
	inLanes(len(samples), len(samples), func(i int) {
		samples[i] = systems[i%2].measure(l.network(conditions{delay: 20 * time.Millisecond, loss: losses[i/2]}), length)
	})
	t := newTable("loss", "system", "inputs", "p50", "p99", "worst")
	var bars []bar
	for i, s := range samples {
		loss, name := fmt.Sprintf("%.0f%%", 100*losses[i/2]), systems[i%2].name
		t.row(loss, name, len(s), quantile(s, .5), quantile(s, .99), quantile(s, 1))
		bars = append(bars, bar{loss + " loss", name + " p50", millis(quantile(s, .5))}, bar{loss + " loss", name + " p99", millis(quantile(s, .99))})
	}
	return t.String() + l.plot("latency", "From an input to the last other player's screen (ms)", bars)
}

// ourLatency has a coordinator and a backup that do not play, as Colyseus's server does not.
func ourLatency(n *network, length time.Duration) (samples []time.Duration) {
	members := openRoom(n, roomOptions{"tally", "hot", latencyPlayers + 2, plentyKbps})
	defer closeAll(members)
	time.Sleep(2 * time.Second)

	type input struct {
		at   time.Time
		seen int
	}
	var mu sync.Mutex
	sent, outstanding := map[int][]input{}, 0 // by seat
	ctx, stop := context.WithTimeout(context.Background(), length)
	defer stop()
	for _, m := range members[2:] {
		status := m.Status()
		own, shown := status.Me().Seat, make([]int, len(members))
		m.watch(seat.KindForeseen|node.KindFrame|node.KindConfirmed, func(node.Event) {
			m.PredictedAt(func(game games.Game, _ int, _ node.Moment) {
				mu.Lock()
				defer mu.Unlock()
				for seat, count := range game.(tally) {
					for ; seat != own && shown[seat] < count; shown[seat]++ {
						in := &sent[seat][shown[seat]]
						if in.seen++; in.seen == latencyPlayers-1 {
							samples, outstanding = append(samples, time.Since(in.at)), outstanding-1
						}
					}
				}
			})
		})
		go m.press(ctx, func() {
			mu.Lock()
			defer mu.Unlock()
			sent[own], outstanding = append(sent[own], input{at: time.Now()}), outstanding+1
		})
	}
	<-ctx.Done()
	await("the last inputs", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return outstanding == 0
	})
	return samples
}

func colyseusLatency(n *network, length time.Duration) (samples []time.Duration) {
	server := start(command("node", "colyseus/server.js", n.host(1)))
	defer server.kill()
	players := start(command("node", "colyseus/players.js", server.line(), fmt.Sprint(latencyPlayers), fmt.Sprint(length.Milliseconds())))
	defer players.kill()
	players.line()
	check(json.Unmarshal([]byte(players.line()), &samples))
	return samples
}
