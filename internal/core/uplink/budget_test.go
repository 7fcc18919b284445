package uplink

import (
	"testing"
	"time"
)

const ms = time.Millisecond

// measured returns a budget whose probe has met a link of that rate, behind a shaper that lets a burst through.
func measured(kbps, burstBytes int) (b *Budget, now time.Duration) {
	b = &Budget{}
	for ; b.Rated() == 0; now += 10 * ms {
		train, _ := b.NextTrain(now + ms)
		for car := range train.Cars {
			queued := max((car+1)*(train.Bytes+HeaderBytes)-burstBytes, 0)
			b.Arrived(now+2*ms, now+ms, car, time.Hour+time.Duration(queued)*8*ms/time.Duration(kbps))
		}
	}
	return b, now + time.Second
}

func TestAProbeFindsTheRateBehindABurst(t *testing.T) {
	for _, c := range [][3]int{{500, 0, 500}, {500, 4000, 500}, {2000, 9000, 2000}, {8000, 0, 8000}, {100_000, 0, Plenty}} {
		if b, _ := measured(c[0], c[1]); b.Rated() < c[2]*99/100 || b.Rated() > c[2]*101/100 {
			t.Errorf("%d kbit/s with a burst of %d is rated %d", c[0], c[1], b.Rated())
		}
	}
}

func TestTheLessUrgentIsDroppedFirst(t *testing.T) {
	b, now := measured(1000, 0)
	b.Take(now, Repeat, 1000) // Their sure shares are used up.
	b.Take(now, Bulk, 1000)
	for class := Bulk; class > Control; class-- {
		for b.Take(now, class, 1000) {
		}
		if !b.Take(now, class-1, 100) {
			t.Errorf("class %d is refused as soon as class %d", class-1, class)
		}
	}
}

func TestBulkIsSureOfAFifth(t *testing.T) {
	b, start := measured(1000, 0)
	bulk := 0
	for now := start; now < start+10*time.Second; now += ms {
		b.Take(now, Newest, 1000)
		if b.Take(now, Bulk, 1000) {
			bulk += 1000 + HeaderBytes
		}
	}
	if kbps := bulk * 8 / 10_000; kbps < 190 || kbps > 210 {
		t.Errorf("bulk got %d of 1,000 kbit/s", kbps)
	}
}

func TestOnlyAGrowingQueueLowersTheEstimate(t *testing.T) {
	for growth, want := range map[time.Duration]int{0: 0, 200 * ms: 400} {
		var b Budget
		for i := range time.Duration(4) {
			// 800 kbit/s goes in.
			b.Observe((i+1)*200*ms, Sample{SentAt: (i + 1) * 200 * ms, Sent: int64(i) * 20_000, Queueing: 100*ms + i*growth})
		}
		if b.Kbps() != want || !b.Congested(time.Second) {
			t.Errorf("with a growth of %v the estimate is %d", growth, b.Kbps())
		}
	}
}

func TestBulkFillsAnIdleUplinkUnderCoarseTimers(t *testing.T) {
	const timer, seconds, kbps = 16 * time.Millisecond, 10, 600
	b, sent := Budget{CapKbps: kbps}, 0
	for now := timer; now <= seconds*time.Second; now += timer {
		b.Take(now, Control, 14)
		if b.Take(now, Bulk, 1000) {
			sent += 1000
		}
	}
	if got := sent * 8 / 1000 / seconds; got < kbps*2/5 || got > kbps {
		t.Errorf("bulk got %d of %d kbit/s", got, kbps)
	}
}
