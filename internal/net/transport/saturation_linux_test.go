package transport

import (
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
)

// floodedPair is a peer that offers 1.1 Mbit/s to another, over an uplink of 250 kbit/s.
func floodedPair(t testing.TB, lab *netlab.Lab, before ...string) (a, b labPeer) {
	lan := lab.LAN()
	narrow := lan.Host()
	a, b = startOn(t, narrow, "{}"), startOn(t, lan.Host(), "{}")
	a.talkTo(b)
	flows(t, "at first", a, b)
	for _, command := range before {
		a.Send(command)
	}
	narrow.Link().Throttle(250, 50*time.Millisecond)
	a.Send("flood " + b.id)
	return a, b
}

// agesUnderFlood returns the sorted ages of so many datagrams, after the first second's.
func agesUnderFlood(t testing.TB, lab *netlab.Lab, count int) []time.Duration {
	const settling = 25
	a, b := floodedPair(t, lab)
	eventually(t, "the flood has lasted", func() bool { return len(b.from(a).Ages) >= settling+count })
	return slices.Sorted(slices.Values(b.from(a).Ages[settling:]))
}

func BenchmarkSaturatedPath(b *testing.B) {
	ages := agesUnderFlood(b, netlab.New(b), 250)
	b.ReportMetric(float64(ages[len(ages)/2].Milliseconds()), "median-age-ms")
	b.ReportMetric(float64(ages[len(ages)-1].Milliseconds()), "worst-age-ms")
}
