package failover

import (
	"testing"
	"time"
)

const ms = time.Millisecond

// watched is a detector that has seen a run of frames, and its clock.
type watched struct {
	detector
	now  time.Duration
	tick Tick
}

func watch(flagTicks int) *watched { return &watched{detector: newDetector(flagTicks, 0)} }

// frames delivers those of a span on time, but for every nth, which is lost.
func (w *watched) frames(span time.Duration, loseEvery Tick) *watched {
	for end := w.now + span; w.now < end || loseEvery != 0 && w.tick%loseEvery == 0; {
		w.now, w.tick = w.now+tick, w.tick+1
		if loseEvery == 0 || w.tick%loseEvery != 0 {
			w.noteFrame(w.now, w.tick, w.tick == 1)
		}
	}
	return w
}

// silence returns how long it takes to conclude, and how often it asked first.
func (w *watched) silence(onAsk func()) (took time.Duration, asks int) {
	for start := w.now; ; {
		verdict, wait := w.judge(w.now, 0)
		if verdict == upstreamGone {
			return w.now - start, asks
		}
		if verdict == askUpstream {
			asks++
			onAsk()
		}
		w.now += wait
	}
}

func TestTheVerdictFollowsTheLink(t *testing.T) {
	for name, c := range map[string]struct {
		link *watched
		want time.Duration
		asks bool
	}{
		"punctual":                 {watch(0).frames(11*time.Second, 0), 58 * ms, true},
		"not known for long":       {watch(0).frames(5*time.Second, 0), 122 * ms, true},
		"5% loss":                  {watch(0).frames(time.Minute, 20), 122 * ms, true},
		"33% loss":                 {watch(0).frames(time.Minute, 3), 282 * ms, true},
		"lossy five minutes ago":   {watch(0).frames(time.Minute, 20).frames(5*time.Minute, 0), 122 * ms, true},
		"lossy a long time ago":    {watch(0).frames(time.Minute, 20).frames(11*time.Minute, 0), 58 * ms, true},
		"paper A's rule, one tick": {watch(1).frames(time.Minute, 0), 42 * ms, false},
	} {
		if took, asks := c.link.silence(func() {}); took != c.want || (asks > 1) != c.asks {
			t.Errorf("%s: it concluded after %v and %d questions; want %v", name, took, asks, c.want)
		}
	}
}

func TestAnAnswerPutsOffTheVerdict(t *testing.T) {
	w := watch(0).frames(time.Minute, 0)
	if took, _ := w.silence(w.noteAnswer); took != 122*ms {
		t.Errorf("it concluded after %v", took)
	}
}

func TestAPauseOfOurOwnIsAskedAbout(t *testing.T) {
	w := watch(0).frames(time.Minute, 0)
	if verdict, _ := w.judge(w.now+90*ms, 0); verdict != askUpstream {
		t.Errorf("on waking after 90 ms the verdict is %d", verdict)
	}
}
