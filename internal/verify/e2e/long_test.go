package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/verify/cluster"
)

var long = flag.Duration("long", 0, "how long each Long benchmark runs (default: they are skipped)")

// longOptions print the timeline as it happens, and keep no events.
func longOptions(b *testing.B) options {
	if *long == 0 {
		b.Skip("give -long a duration")
	}
	return options{OnEvent: func(*peer, *event) {}, OnNote: func(note cluster.Note) { fmt.Println(note) }}
}

func reportVerdict(b *testing.B, v cluster.Verdict) {
	fmt.Println(v)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(v.Failovers), "takeovers")
	b.ReportMetric(v.LongestGap, "longest-gap-ms")
}

// Each packet takes from 0 to 40 ms, and one in twenty is lost.
func BenchmarkLongLoss(b *testing.B) {
	opts := longOptions(b)
	opts.Peers, opts.Faults = 5, cluster.Faults{Delay: 20 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
	r := botRig(b, opts)
	r.Run(b.Context(), nil, *long)
	v := r.pass()
	if reportVerdict(b, v); v.Failovers > 0 {
		b.Errorf("%d takeovers", v.Failovers)
	}
}

func BenchmarkLongRelay(b *testing.B) {
	opts := longOptions(b)
	internet := netlab.New(b).Internet()
	r := newRig(b, opts, cluster.New)
	peers := throughRelay(r, internet)
	r.Begin()
	r.Run(b.Context(), nil, *long)
	r.awaitPaths("relayed", peers...)
	reportVerdict(b, r.pass())
}

func throughRelay(r *rig, internet *netlab.LAN) []*peer {
	relay, _ := startRelay(internet.Host())
	host := r.addOn(internet.NAT(netlab.PortRandomising).Host(), "host", "bomber", "--players=2", "--set=rounds=0", "--bot", "--relay", relay)
	guest := r.addOn(internet.NAT(netlab.PortRandomising).Host(), "join", host.State().Invite, "--bot")
	r.settle(2)
	r.awaitPaths("relayed", host, guest)
	return []*peer{host, guest}
}

// Two peers stay throughout. Every five seconds another joins and the oldest of
// the rest is killed or leaves; every minute the coordinator freezes.
func BenchmarkLongChurn(b *testing.B) {
	needsSignals(b)
	opts := longOptions(b)
	opts.Peers, opts.Players, opts.HostArgs = 4, 6, []string{"--hold=3s", "--bots=2"}
	r := botRig(b, opts)
	stayers := r.Peers()[:2]
	var goroutines, heap []float64
	for round := 1; r.Elapsed() < *long; round++ {
		r.add("join", stayers[round%2].State().Addr, "--bot")
		r.play(50)
		r.Running()[2].Stop([]os.Signal{os.Kill, os.Interrupt}[round%2])
		r.settle(4)
		if round%12 == 0 {
			frozen := r.find("coordinator")
			r.must(frozen.Pause())
			r.settle(3)
			r.must(frozen.Resume())
			r.settle(4)
		}
		r.Run(b.Context(), nil, time.Duration(round)*5*time.Second)
		var most cluster.Probe
		for _, p := range stayers {
			probe, err := p.Probe(b.Context())
			r.must(err)
			most.Goroutines, most.HeapBytes = max(most.Goroutines, probe.Goroutines), max(most.HeapBytes, probe.HeapBytes)
		}
		goroutines, heap = append(goroutines, float64(most.Goroutines)), append(heap, float64(most.HeapBytes)/1e6)
		if round%12 == 0 {
			fmt.Printf("SAMPLE %v: %d goroutines, %.2f MB live\n", r.Elapsed().Round(time.Second), most.Goroutines, heap[len(heap)-1])
		}
	}
	reportVerdict(b, r.pass())
	for unit, samples := range map[string][]float64{"goroutines": goroutines, "heap-MB": heap} {
		quarter := max(len(samples)/4, 1)
		early, late := median(samples[quarter-1:2*quarter-1]), median(samples[len(samples)-quarter:])
		b.ReportMetric(early, unit+"-2nd-quarter")
		b.ReportMetric(late, unit+"-4th-quarter")
		if late > 1.2*early {
			b.Errorf("%s grew from %.1f to %.1f", unit, early, late)
		}
	}
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
