package uplink

import (
	"slices"
	"time"
)

// A probe sends trains of packets back to back. The narrowest link spaces them
// out evenly, and the spacing gives its rate. Each train is longer than the
// last, in case a shaper lets a burst through, and the first that is spaced out
// ends the probe. So it queues play behind it for a tick or so, at most.
type probe struct {
	dueAt    time.Duration // for the next train
	done     bool          // no limit was found, so there is no cause to look again
	train    int           // index into trains
	tries    int           // of this train
	sentAt   time.Duration // 0 unless one is on its way
	arrivals [longestTrain]time.Duration
	suspect  int // what the last try found, in kbit/s
}

// A Train is Cars packets of Bytes each.
type Train struct{ Cars, Bytes int }

const (
	longestTrain = 14
	// lastCars are those whose spacing is read: a burst allowance is spent by then.
	lastCars      = 4
	mostTries     = 3
	betweenTrains = 120 * time.Millisecond
	trainPatience = 1500 * time.Millisecond
	reprobe       = 30 * time.Second
	// leastGap is the spacing that can be told from a busy receiver's.
	leastGap = time.Millisecond
)

var trains = [...]Train{{4, 300}, {4, 1000}, {7, 1000}, {10, 1000}, {longestTrain, 1000}}

// Probing reports whether NextTrain may have something to do.
func (b *Budget) Probing(now time.Duration) bool { return !b.probe.done && now >= b.probe.dueAt }

// NextTrain returns the train to send now, back to back, if one is due. Its
// receiver says when each car arrived: give that to Arrived.
func (b *Budget) NextTrain(now time.Duration) (Train, bool) {
	p := &b.probe
	if p.sentAt != 0 && now-p.sentAt > trainPatience {
		b.conclude(now, 0, false)
	}
	if !b.Probing(now) || p.sentAt != 0 || b.queue.standing(now) {
		return Train{}, false
	}
	p.sentAt, p.arrivals = now, [longestTrain]time.Duration{}
	return trains[p.train], true
}

// Arrived takes the time, on the receiver's clock, at which a car of the train sent at sentAt came.
func (b *Budget) Arrived(now, sentAt time.Duration, car int, at time.Duration) {
	p, train := &b.probe, trains[b.probe.train]
	if p.sentAt == 0 || (sentAt-p.sentAt).Abs() > time.Microsecond || car < 0 || car >= train.Cars {
		return
	}
	p.arrivals[car] = at
	tail := p.arrivals[train.Cars-lastCars : train.Cars]
	if slices.Contains(tail, 0) {
		return
	}
	var gaps [lastCars - 1]time.Duration
	for i := range gaps {
		gaps[i] = tail[i+1] - tail[i]
	}
	least, most := slices.Min(gaps[:]), slices.Max(gaps[:])
	if even := least >= leastGap && most < least*3/2; even {
		perCar := (tail[lastCars-1] - tail[0]) / time.Duration(len(gaps))
		b.conclude(now, int(time.Duration(train.Bytes+HeaderBytes)*8*time.Millisecond/perCar), true)
	} else {
		// Spaced out, but unevenly: the allowance ran out midway, or there is jitter.
		b.conclude(now, 0, most < leastGap)
	}
}

// conclude ends a train, which found a rate, or found none, or was not clear.
// A rate is believed when two trains in a row agree on it.
func (b *Budget) conclude(now time.Duration, kbps int, isClear bool) {
	p := &b.probe
	agrees := kbps != 0 && max(kbps, p.suspect) < min(kbps, p.suspect)*5/4
	p.sentAt, p.dueAt, p.suspect = 0, now+betweenTrains, kbps
	p.tries++
	passedFreely := isClear && kbps == 0
	switch {
	case agrees:
		b.limitKbps, b.probed = max(kbps, leastKbps), true
		*p = probe{dueAt: now + reprobe}
	case !passedFreely && p.tries < mostTries:
	case p.train+1 < len(trains) && b.affords(trains[p.train+1]):
		p.train, p.tries = p.train+1, 0
	default:
		b.limitKbps, b.probed = 0, true
		*p = probe{done: true}
	}
}

// affords reports whether a train would keep the capped uplink busy only briefly.
func (b *Budget) affords(train Train) bool {
	const longest = 40 // milliseconds
	return b.CapKbps == 0 || train.Cars*(train.Bytes+HeaderBytes)*8/b.CapKbps <= longest
}
