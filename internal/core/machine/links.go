package machine

import (
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// FullSamples is how many round trips a link remembers.
	FullSamples = 11
	// maxLinks is when those that have not answered for linkLife are forgotten.
	maxLinks, linkLife = 1024, 10 * time.Minute
)

// A Link is what pings have shown of the way to another machine.
type Link struct {
	// Samples counts the round trips, of which the latest give Median, Least and Most.
	Samples             int
	Median, Least, Most time.Duration
}

type link struct {
	Link
	path     uplink.Path
	recent   [FullSamples]time.Duration
	pongedAt time.Duration
}

// Link returns zero for a key that has never answered.
func (m *Machine) Link(key string) Link {
	m.Guard.Lock()
	defer m.Guard.Unlock()
	if l := m.links[key]; l != nil {
		return l.Link
	}
	return Link{}
}

// Stamp returns what a ping carries.
func (m *Machine) Stamp(now time.Duration) wire.Stamp {
	defer m.Release()
	return wire.Stamp{SentAt: now, SentBytes: uint64(m.Uplink().Sent())}
}

// Probing reports whether it is worth choosing a key for NextTrain.
func (m *Machine) Probing(now time.Duration) bool {
	defer m.Release()
	return m.Uplink().Probing(now)
}

// NextTrain returns the probes to send a key now, if any are due.
func (m *Machine) NextTrain(now time.Duration, via string) (train uplink.Train, due bool) {
	defer m.Release()
	if train, due = m.Uplink().NextTrain(now); due {
		m.probedVia = via
	}
	return train, due
}

// NotePong takes the answer to a ping or a probe. Only a link that timesWell says anything of the uplink.
func (m *Machine) NotePong(now time.Duration, from string, pong *wire.Pong, timesWell bool) {
	m.Guard.Lock()
	defer m.Guard.Unlock()
	if pong.Car != 0 {
		if from == m.probedVia {
			m.budget.Arrived(now, pong.SentAt, pong.Car-1, pong.ArrivedAt)
		}
		return
	}
	l := m.linkTo(now, from)
	if timesWell {
		m.budget.Observe(now, uplink.Sample{SentAt: pong.SentAt, Sent: int64(pong.SentBytes), Queueing: l.path.Queueing(pong.SentAt, pong.ArrivedAt, now)})
	}
	l.recent[l.Samples%FullSamples], l.pongedAt = now-pong.SentAt, now
	l.Samples++
	sorted := l.recent
	known := sorted[:min(l.Samples, FullSamples)]
	slices.Sort(known)
	l.Median, l.Least, l.Most = known[(len(known)-1)/2], known[0], known[len(known)-1]
}

func (m *Machine) linkTo(now time.Duration, key string) *link {
	if m.links[key] == nil {
		if len(m.links) >= maxLinks {
			maps.DeleteFunc(m.links, func(_ string, l *link) bool { return now-l.pongedAt > linkLife })
		}
		m.links[key] = &link{}
	}
	return m.links[key]
}
