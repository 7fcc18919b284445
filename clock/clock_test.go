package clock

import (
	"testing"
	"time"

	"github.com/understudy/understudy/games"
)

const ms = time.Millisecond

func TestNeverGoesBack(t *testing.T) {
	random := games.Rand(1)
	c, local, last := Start(0, time.Hour), time.Duration(0), time.Duration(0)
	for range 100_000 {
		local += time.Duration(random.Below(int(20 * ms)))
		if random.Below(10) == 0 {
			c.Add(local, Sample{Offset: time.Hour + time.Duration(random.Below(2000)-1000)*ms, RoundTrip: time.Duration(random.Below(100)) * ms})
		}
		now := c.Now(local)
		if now < last {
			t.Fatalf("it went from %v to %v", last, now)
		}
		last = now
	}
}

func TestTrustsTheQuickestSample(t *testing.T) {
	c := Start(0, 0)
	c.Add(0, Sample{Offset: 100 * ms, RoundTrip: 2 * ms})
	c.Add(time.Second, Sample{Offset: 130 * ms, RoundTrip: 80 * ms})
	if now := c.Now(2 * time.Second); now != 2100*ms {
		t.Errorf("it reads %v", now)
	}
	// A sample that the old ones cannot explain wins, and the clock slews back to it.
	c.Add(2*time.Second, Sample{Offset: 90 * ms, RoundTrip: 4 * ms})
	if soon, later := c.Now(2020*ms), c.Now(3*time.Second); soon != 2119*ms || later != 3090*ms {
		t.Errorf("it reads %v and then %v", soon, later)
	}
}

func TestSkipLeavesOutAStall(t *testing.T) {
	c := Start(0, time.Second)
	c.Skip(time.Hour)
	if now := c.Now(time.Hour + 40*ms); now != 1040*ms {
		t.Errorf("it reads %v", now)
	}
}

func TestQueryMeasuresOffsetAndRoundTrip(t *testing.T) {
	local, answers := 7*time.Hour, make(chan []byte, 2)
	sample, err := Query(func() time.Duration { return local }, func(request []byte) {
		answers <- make([]byte, packetBytes) // A stale answer comes first.
		answers <- Answer(request, time.Minute)
		local += 30 * ms
	}, answers)
	want := time.Minute - 7*time.Hour - 15*ms
	if err != nil || (sample.Offset-want).Abs() > time.Microsecond || (sample.RoundTrip-30*ms).Abs() > time.Microsecond {
		t.Errorf("got %+v, %v; want an offset of %v", sample, err, want)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(append([]byte{0x23}, make([]byte, packetBytes-1)...))
	f.Fuzz(func(t *testing.T, request []byte) {
		if answer := Answer(request, time.Second); answer != nil && len(answer) != len(request) {
			t.Errorf("%d bytes answer %d", len(answer), len(request))
		}
	})
}
