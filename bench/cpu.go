//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

const loopback = "127.0.0.1"

// serve is a coordinator in a process of its own. It prints where to join it.
func serve(kind string, peers int) {
	if kind == "bare UDP" {
		serveUDP(peers - 1)
	}
	host := enter(roomOptions{"tally", "hot", peers, plentyKbps}, 1, loopback, "")
	fmt.Println(host.Invite())
	await("the others", func() bool { return host.Summary().Members == peers })
	check(host.Send(games.Packet{Op: room.OpReady}))
	if prefix := os.Getenv("BENCH_PROFILE"); prefix != "" {
		time.Sleep(3 * time.Second)
		check(pprof.StartCPUProfile(must(os.Create(fmt.Sprintf("%s%d.prof", prefix, peers)))))
		time.Sleep(3 * time.Second)
		pprof.StopCPUProfile()
	}
	<-host.Done()
}

// joinStar keeps participants from pinging one another. That is no work of the
// coordinator's, and thousands of handshakes would crowd it off a small machine.
func joinStar(o roomOptions, invite string) []member {
	members := make([]member, o.peers-1)
	members[0] = enter(o, 2, loopback, invite)
	leaders := []string{members[0].Summary().Coordinator, members[0].endpoint.Key()}
	inLanes(o.peers-2, 8, func(i int) { members[i+1] = enter(o, i+3, loopback, invite, leaders...) })
	return members
}

func cpu(l *lab) string {
	systems := []string{"Understudy", "bare UDP", "Colyseus"}
	t := newTable("peers", systems[0], systems[1], systems[2], "over bare UDP", "over Colyseus")
	var bars []bar
	for _, peers := range []int{8, 32, 128} {
		cells, costs := []any{peers}, []time.Duration{}
		for _, system := range systems {
			cost := cpuPerTick(system, peers, scaled(l, 4*time.Second))
			log.Printf("%s, %d peers: %v", system, peers, cost)
			cells, costs = append(cells, cost), append(costs, cost)
			bars = append(bars, bar{fmt.Sprint(peers, " peers"), system, millis(cost)})
		}
		t.row(append(cells, fmt.Sprintf("%.2f×", float64(costs[0])/float64(costs[1])), fmt.Sprintf("%.2f×", float64(costs[0])/float64(costs[2])))...)
	}
	return t.String() + l.plot("cpu", "The coordinator's CPU time for one tick (ms)", bars)
}

func cpuPerTick(system string, peers int, length time.Duration) time.Duration {
	cmd := command(must(os.Executable()), "-server", system, "-peers", fmt.Sprint(peers))
	if system == "Colyseus" {
		cmd = command("node", "colyseus/server.js", loopback)
	}
	server := start(cmd)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	defer server.kill()
	addr, warmUp := server.line(), time.Second/2
	var members []member
	switch system {
	case "bare UDP":
		inLanes(peers-1, 1, func(int) { dialUDP(ctx, addr) })
	case "Colyseus":
		players := start(command("node", "colyseus/players.js", addr, fmt.Sprint(peers-1), "60000"))
		defer players.kill()
		players.line()
		warmUp = 2 * time.Second // For its compiler.
	default:
		members = joinStar(roomOptions{"tally", "hot", peers, plentyKbps}, addr)
		defer closeAll(members)
		startMatch(members, peers)
		for _, m := range members {
			go m.press(ctx, nil)
		}
		warmUp = 2 * time.Second // For the first measures of round trips.
	}
	time.Sleep(warmUp)
	began, before := time.Now(), server.cpuTime()
	time.Sleep(length)
	cost := (server.cpuTime() - before) * tick / time.Since(began)
	if len(members) > 0 && members[0].Status().Epoch != 1 {
		log.Fatal("the measured process stopped coordinating; the machine is too busy")
	}
	return cost
}
