package uplink

import "time"

// fullPercent of the uplink, taken by play, leaves what rooms need when their players are busier.
const fullPercent = 70

// load counts the bytes of play in this second and the last.
type load struct {
	second        time.Duration
	current, last int
}

func (l *load) add(now time.Duration, bytes int) {
	if passed := now - l.second; passed >= time.Second {
		if l.last = l.current; passed >= 2*time.Second {
			l.last = 0
		}
		l.second, l.current = now.Truncate(time.Second), 0
	}
	l.current += bytes
}

// Full reports whether play takes so much of the uplink that it should carry no more rooms.
func (b *Budget) Full(now time.Duration) bool {
	b.load.add(now, 0)
	return b.Kbps() != 0 && max(b.load.last, b.load.current)*8/1000 > b.Kbps()*fullPercent/100
}
