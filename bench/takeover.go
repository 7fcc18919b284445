//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	takeoverPeers = 5
	// learningTime is a little over what our detector needs to trust a punctual link.
	learningTime = 11 * time.Second
)

// A cluster is five peers of some system, ours or raft, sending a frame each tick.
type cluster interface {
	leader() int // or -1
	leadersLost() int
	close()
}

type contender struct {
	name  string
	lanes int // trials at a time
	start func(*network, []*arrivals) cluster
}

type ourCluster struct {
	members []member
	stop    context.CancelFunc
}

func (c ourCluster) leader() int      { return slices.IndexFunc(c.members, member.leading) }
func (c ourCluster) leadersLost() int { return int(c.members[2].Status().Epoch) }
func (c ourCluster) close()           { c.stop(); closeAll(c.members) }

func ours(strategy string) contender {
	return contender{"Understudy " + strategy, 5, func(n *network, logs []*arrivals) cluster {
		ctx, stop := context.WithCancel(context.Background())
		c := ourCluster{openRoom(n, roomOptions{"tally", strategy, len(logs), plentyKbps}), stop}
		for i, m := range c.members {
			logs[i].follow(m)
			go m.press(ctx, nil)
		}
		if n.loss == 0 {
			time.Sleep(learningTime)
		} else {
			time.Sleep(learningTime / 4) // A lossy link is never trusted.
		}
		if lost := c.leadersLost() - 1; lost > 0 {
			log.Printf("Understudy %s: %d takeovers with nothing killed", strategy, lost)
		}
		return c
	}}
}

func raftAt(timeout time.Duration) contender {
	start := func(n *network, logs []*arrivals) cluster { return startRaft(n, timeout, logs) }
	if timeout == 0 {
		return contender{"raft, defaults", 20, start}
	}
	return contender{fmt.Sprintf("raft, %d ms timeouts", timeout.Milliseconds()), 4, start}
}

// settle starts a cluster, and gives it ten seconds to confirm ten frames.
func (c contender) settle(n *network) (running cluster, logs []*arrivals, ok bool) {
	for range takeoverPeers {
		logs = append(logs, newArrivals())
	}
	running = c.start(n, logs)
	deadline := time.Now().Add(10 * time.Second)
	await("frames", func() bool { ok = worst(logs).confirmed >= 10; return ok || time.Now().After(deadline) })
	return running, logs, ok
}

// stable reports whether four clusters all keep their leaders, with nothing killed.
func (c contender) stable(l *lab, path conditions) bool {
	var upset atomic.Bool
	inLanes(4, 4, func(int) {
		running, _, ok := c.settle(l.network(path))
		defer running.close()
		before, end := running.leadersLost(), time.Now().Add(scaled(l, 8*time.Second))
		await("the watch to end", func() bool {
			if !ok || running.leadersLost() != before {
				upset.Store(true)
			}
			return upset.Load() || time.Now().After(end)
		})
	})
	log.Printf("%s: stable %v", c.name, !upset.Load())
	return !upset.Load()
}

// raftTimeouts are those to try, in milliseconds.
var raftTimeouts = []time.Duration{5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 300, 500}

// shortestStable searches by halves, above a floor.
func shortestStable(l *lab, path conditions, floor time.Duration) (timeout time.Duration, tried []string) {
	var ladder []time.Duration
	for _, millis := range raftTimeouts {
		if millis*time.Millisecond > floor {
			ladder = append(ladder, millis*time.Millisecond)
		}
	}
	timeout = time.Second
	for len(ladder) > 0 {
		middle := (len(ladder) - 1) / 2
		stable := raftAt(ladder[middle]).stable(l, path)
		tried = append(tried, fmt.Sprintf("%d ms %s", ladder[middle].Milliseconds(), verdict(stable)))
		if stable {
			timeout, ladder = ladder[middle], ladder[:middle]
		} else {
			ladder = ladder[middle+1:]
		}
	}
	return timeout, tried
}

func verdict(stable bool) string {
	if stable {
		return "held"
	}
	return "failed"
}

// unplug cuts off the leader at a random moment, and returns the survivors' waits.
// It returns false if the cluster never got going.
func (c contender) unplug(n *network) (waits, bool) {
	running, logs, ok := c.settle(n)
	defer running.close()
	if !ok {
		return waits{}, false
	}
	time.Sleep(rand.N(5 * tick))
	var leader int
	await("a leader", func() bool { leader = running.leader(); return leader >= 0 })
	survivors := slices.Delete(logs, leader, leader+1)
	for _, a := range survivors {
		a.begin()
	}
	n.locked(func() { n.unplugged = leader + 1 })
	await(c.name+" to recover", func() bool { return worst(survivors).confirmed >= 15 })
	return worst(survivors), true
}

// trials returns each run's waits, or nil if a cluster never got going.
func (c contender) trials(l *lab, path conditions) []waits {
	all := make([]waits, scaled(l, 20))
	var failed atomic.Bool
	inLanes(len(all), c.lanes, func(run int) {
		var ok bool
		if all[run], ok = c.unplug(l.network(path)); !ok {
			failed.Store(true)
		}
	})
	if failed.Load() {
		return nil
	}
	return all
}

// tunedRaft returns raft at the best of its three shortest stable timeouts, with its trials.
// The shortest need not be the quickest, since it splits the vote more often.
func tunedRaft(l *lab, path conditions) (c contender, all []waits, tried []string) {
	// No timeout under a round trip can hold a lease.
	var timeout time.Duration
	for floor := 2 * path.delay; floor < time.Second; {
		var searched []string
		timeout, searched = shortestStable(l, path, floor)
		c, tried = raftAt(timeout), append(tried, searched...)
		if all = c.trials(l, path); all != nil {
			break
		}
		floor, tried = timeout, append(tried, fmt.Sprintf("%d ms failed to start in a later run", timeout.Milliseconds()))
	}
	next := slices.Index(raftTimeouts, timeout/time.Millisecond) + 1
	for _, longer := range raftTimeouts[next:min(next+2, len(raftTimeouts))] {
		rival := raftAt(longer * time.Millisecond)
		runs := rival.trials(l, path)
		if runs == nil {
			continue
		}
		tried = append(tried, fmt.Sprintf("%d ms confirmed after %.0f ms", longer, millis(medianConfirm(runs))))
		if medianConfirm(runs) < medianConfirm(all) {
			c, all = rival, runs
		}
	}
	return c, all, tried
}

func medianConfirm(runs []waits) time.Duration {
	var confirms []time.Duration
	for _, w := range runs {
		confirms = append(confirms, w.confirm)
	}
	return quantile(confirms, .5)
}

func takeover(l *lab) string {
	t := newTable("network", "system", "wait for a frame: median", "worst", "ticks missed", "wait for a confirmation: median", "worst")
	var bars []bar
	for _, path := range []struct {
		name string
		conditions
	}{{"LAN", lan}, {"internet", internet}} {
		tuned, tunedRuns, tried := tunedRaft(l, path.conditions)
		log.Printf("stability, %s: raft at %s", path.name, strings.Join(tried, ", "))
		for i, c := range []contender{ours("hot"), ours("reelect"), tuned, raftAt(0)} {
			runs := tunedRuns
			if c.name != tuned.name {
				runs = c.trials(l, path.conditions)
			}
			if runs == nil {
				log.Fatalf("%s confirmed nothing", c.name)
			}
			var frames, confirms []time.Duration
			missed := 0
			for _, w := range runs {
				frames, confirms, missed = append(frames, w.frame), append(confirms, w.confirm), missed+w.missed
			}
			unframed := ""
			if i < 2 { // Raft's entries have no tick to be late for.
				unframed = fmt.Sprint(missed)
			}
			t.row(path.name, c.name, quantile(frames, .5), slices.Max(frames), unframed, quantile(confirms, .5), slices.Max(confirms))
			bars = append(bars, bar{path.name, c.name, millis(quantile(frames, .5))})
		}
	}
	return t.String() + l.plot("takeover", "Longest wait for a frame when the leader is unplugged, median (ms)", bars)
}
