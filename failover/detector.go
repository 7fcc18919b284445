package failover

import "time"

// A detector decides when an upstream has gone, from the times at which its
// frames come. It learns the link. On one that has been punctual it asks as soon
// as a frame is overdue, and concludes when that goes unanswered. On any other
// it asks too, but waits for more lost frames than chance would explain.
type detector struct {
	fixed time.Duration // unless 0, the silence to conclude from, whatever the link

	frameAt   time.Duration // when the last new frame came
	frameTick Tick
	skipping  Tick // how many ticks the upstream has said that it may skip next

	lastDelay time.Duration // from a frame's tick to its arrival
	delay     time.Duration // the same, smoothed
	jitter    time.Duration // as in RFC 3550
	loss      float64       // the share of frames lost, smoothed

	// waryUntil ends the distrust that follows a late frame, and wariness is how long the next lasts.
	waryUntil, wariness time.Duration

	// These are of the present silence.
	asks                  int
	firstAskAt, lastAskAt time.Duration
	answered              bool
}

const (
	// usualTicks of silence depose a coordinator. With one, 5% loss would do so
	// dozens of times in ten minutes.
	usualTicks = 3
	mostTicks  = 10
	// falseAlarm is the most that chance alone may explain a silence.
	falseAlarm = 0.001

	// punctual is how late a frame may be on a link that is trusted.
	punctual = 8 * time.Millisecond
	// timerSlip is how late one is there before it is asked for, which costs only a packet.
	timerSlip = 2 * time.Millisecond
	// answerTime is how long a punctual upstream has to answer, besides the round trip.
	answerTime = 16 * time.Millisecond

	// A link is trusted once it has been punctual for firstWariness, and each late frame doubles that.
	firstWariness, mostWariness = 10 * time.Second, 10 * time.Minute
)

type verdict uint8

const (
	keepWaiting verdict = iota
	askUpstream
	upstreamGone
)

func newDetector(flagTicks int, now time.Duration) detector {
	return detector{fixed: time.Duration(flagTicks) * tick, frameAt: now, waryUntil: now + firstWariness, wariness: firstWariness}
}

// restart counts the silence from now, for a new upstream or after a snapshot.
// The first frame may take a while, so there is no quick verdict before it.
func (d *detector) restart(now time.Duration) {
	d.frameAt, d.asks, d.answered = now, 0, false
	d.waryUntil = max(d.waryUntil, now+firstWariness)
}

// noteDelay takes the time from a frame's tick to its first arrival.
func (d *detector) noteDelay(delay time.Duration) {
	// One stall must not pass for lasting jitter or delay.
	delay = min(max(delay, 0), 2*maxLead)
	d.jitter += (min((delay-d.lastDelay).Abs(), tick) - d.jitter) / 16
	d.delay += min(delay-d.delay, 2*tick) / 8
	d.lastDelay = delay
}

// noteFrame takes a frame from upstream, and reports whether it is a new one.
func (d *detector) noteFrame(now time.Duration, t Tick, firstOfEpoch bool) bool {
	if !firstOfEpoch {
		if t <= d.frameTick {
			return false
		}
		for range min(max(t-d.frameTick-1, d.skipping)-d.skipping, 8) {
			d.loss += (1 - d.loss) / 128
		}
		d.loss -= d.loss / 128
		if now-d.frameAt > tick+d.skipping.Due()+punctual {
			d.wariness = min(2*d.wariness, mostWariness)
			d.waryUntil = now + d.wariness
		}
	}
	d.frameTick, d.frameAt, d.asks, d.answered = t, now, 0, false
	return true
}

// noteRepair takes missing frames from upstream. They are progress too: an
// election now would only start the catching up again.
func (d *detector) noteRepair(now time.Duration) { d.frameAt, d.asks = now, 0 }

// noteAnswer takes a sign of life that is no frame.
func (d *detector) noteAnswer() { d.answered = true }

// usualDelay is the timer of the paper on failover: by so long after its tick, a frame should be here.
func (d *detector) usualDelay() time.Duration { return d.delay + 4*d.jitter + slack/2 }

// patience is the silence that ends in a verdict on any link.
func (d *detector) patience() time.Duration {
	silence := d.fixed
	if silence == 0 {
		silence = usualTicks * tick
		for chance := d.loss * d.loss * d.loss; chance > falseAlarm && silence < mostTicks*tick; chance *= d.loss {
			silence += tick
		}
	}
	return silence + 2*d.skipping.Due() + 4*d.jitter + slack/2
}

// judge returns what to do now, and how long until that may change.
func (d *detector) judge(now, roundTrip time.Duration) (verdict, time.Duration) {
	left := d.frameAt + d.patience() - now
	trusted := now >= d.waryUntil && !d.answered
	// The wait runs from the question, so a pause of this machine's own deposes no one.
	if trusted && d.asks > 0 && d.fixed == 0 {
		left = min(left, d.firstAskAt+roundTrip+answerTime-now)
	}
	if left <= 0 {
		return upstreamGone, tick
	}
	if d.fixed != 0 {
		return keepWaiting, left
	}
	overdue, again := punctual, tick
	if trusted {
		overdue, again = timerSlip, answerTime/2 // One lost packet must not decide it.
	}
	askAt := d.frameAt + tick + d.skipping.Due() + max(overdue, 4*d.jitter)
	if d.asks > 0 {
		askAt = d.lastAskAt + again
	}
	if now < askAt {
		return keepWaiting, min(left, askAt-now)
	}
	if d.asks == 0 {
		d.firstAskAt = now
	}
	d.asks, d.lastAskAt = d.asks+1, now
	return askUpstream, min(left, again)
}
