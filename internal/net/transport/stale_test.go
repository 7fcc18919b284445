package transport

import (
	"slices"
	"testing"
	"time"
)

func TestAStaleDatagramIsDroppedUnlessItWaitedForItsPath(t *testing.T) {
	const now = 10 * time.Second
	for born, want := range map[time.Duration][]string{0: {"200ms", "40ms"}, now: {"1s", "300ms", "200ms", "40ms"}} {
		p := &path{r: &remote{}, born: born}
		p.r.current = p
		for _, age := range []time.Duration{3000, 1000, 300, 200, 40} {
			age *= time.Millisecond
			p.r.queue.push(now-age, []byte(age.String()))
		}
		var sent []string
		for d := p.nextDatagram(now); d != nil; d = p.nextDatagram(now) {
			sent = append(sent, string(d))
		}
		if !slices.Equal(sent, want) {
			t.Errorf("a path that opened at %v sent those aged %v", born, sent)
		}
	}
}
