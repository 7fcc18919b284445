//go:build unix

package pool

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/node"
)

// BenchmarkRooms serves rooms of four, with replays and saves, for a second an
// iteration. The players share the process, so the processor time includes theirs.
func BenchmarkRooms(b *testing.B) {
	for _, rooms := range []int{20, 60, 200} {
		b.Run(fmt.Sprint(rooms), func(b *testing.B) { benchmarkRooms(b, rooms) })
	}
}

func benchmarkRooms(b *testing.B, rooms int) {
	var mu sync.Mutex
	var lateness []time.Duration
	dir := b.TempDir()
	kept := archive.New(archive.Config{Dir: dir, Source: store.File(filepath.Join(dir, "results.db")), ReplayBytes: archive.DefaultReplayBytes})
	b.Cleanup(kept.Close)
	r := newRig(b, node.Config{Hooks: node.Hooks{Journal: func(r *node.Room) node.Journal { return kept.Journal(r) }, OnTick: func(late time.Duration) {
		mu.Lock()
		defer mu.Unlock()
		lateness = append(lateness, late)
	}}}, rooms)
	empty := r.heap()
	var players []*node.Room
	for range rooms / 10 {
		players = append(players, r.join(slices.Repeat([]string{"bomber"}, 40)...)...)
	}
	pace := time.NewTicker(10 * time.Millisecond)
	defer pace.Stop()
	random, move := games.Rand(1), bomber.Type().Inputs[0].Code
	second := func() { // Each player turns four times.
		for step := range 100 {
			<-pace.C
			for i := step % 25; i < len(players); i += 25 {
				_ = players[i].Send(games.NewPacket(move, int(random.Uint64()%5)))
			}
		}
	}
	second()
	second()
	mu.Lock()
	lateness = nil
	mu.Unlock()
	before := processorTime()
	for b.Loop() {
		second()
	}
	b.ReportMetric((processorTime()-before).Seconds()*1000/b.Elapsed().Seconds()/float64(rooms), "cpu-ms/room/s")
	mu.Lock()
	slices.Sort(lateness)
	onTime, _ := slices.BinarySearch(lateness, 5*time.Millisecond)
	b.ReportMetric(100*float64(onTime)/float64(len(lateness)), "%-within-5ms")
	b.ReportMetric(lateness[len(lateness)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(len(lateness))/b.Elapsed().Seconds()/float64(rooms), "ticks/room/s")
	lateness = nil
	mu.Unlock()
	// Unplugged, the players leave the server's rooms as they were, and its heap can be weighed alone.
	for _, p := range players {
		r.Unplug(p.Node().Addr())
	}
	leave(players)
	clear(players)
	b.ReportMetric(float64(r.heap()-empty)/1000/float64(len(r.server.Rooms())), "heap-kB/room")
}

// heap waits until closed nodes have let go. A room has no goroutine of its own.
func (r *rig) heap() int64 {
	r.await("only the server runs", func() bool { return runtime.NumGoroutine() < 12 })
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties sync.Pools.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
