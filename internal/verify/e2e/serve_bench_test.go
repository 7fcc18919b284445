package e2e

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/node"
)

// BenchmarkServe has a real server keep 25 rooms of four on loopback, for a
// second an iteration. Every figure is the server's own, from its metrics.
func BenchmarkServe(b *testing.B) {
	const rooms = 25
	r := emptyRig(b)
	server, _ := r.serve("bomber", "--players=4", "--set=rounds=0")
	read := func() map[string]float64 {
		values := map[string]float64{}
		for line := range strings.Lines(get(b, server.Metrics)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			values[name], _ = strconv.ParseFloat(value, 64)
		}
		return values
	}
	empty := read()
	var players []*node.Room
	for range 4 * rooms {
		n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{bomber.Type()}})
		r.must(err)
		b.Cleanup(func() { go n.Close() })
		room, err := n.Join(b.Context(), server.Addr, node.Player{})
		r.must(err)
		players = append(players, room)
	}
	pace := time.NewTicker(10 * time.Millisecond)
	defer pace.Stop()
	random, move := games.Rand(1), bomber.Type().Inputs[0].Code
	before := read()
	for b.Loop() { // Each player turns four times.
		for step := range 100 {
			<-pace.C
			for i := step % 25; i < len(players); i += 25 {
				_ = players[i].Send(games.NewPacket(move, int(random.Uint64()%5)))
			}
		}
	}
	after := read()
	if after["understudy_rooms"] != rooms {
		b.Fatalf("there are %v rooms", after["understudy_rooms"])
	}
	rise := func(name string) float64 { return after[name] - before[name] }
	const lateness, resident = "understudy_tick_lateness_seconds", "process_resident_memory_bytes"
	b.ReportMetric(100*rise(lateness+`_bucket{le="0.005"}`)/rise(lateness+"_count"), "%-within-5ms")
	b.ReportMetric(rise(lateness+"_count")/b.Elapsed().Seconds()/rooms, "ticks/room/s")
	b.ReportMetric(1000*rise("process_cpu_seconds_total")/b.Elapsed().Seconds()/rooms, "cpu-ms/room/s")
	b.ReportMetric((after[resident]-empty[resident])/1000/rooms, "resident-kB/room")
}
