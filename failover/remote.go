package failover

import (
	"cmp"
	"slices"
	"time"
)

// remote is what a node knows of one member, itself included.
type remote struct {
	Place
	Path
	shortest time.Duration // the least round trip measured

	next   uint32  // its first input that is not yet applied
	inbox  []Input // by Seq, none below next
	cursor uint32  // scratch space for gather

	// When each of these last happened.
	heard     time.Duration // it sent us anything
	spared    time.Duration // a spare frame of its making came, by any path
	reported  time.Duration // its report came, by any path
	direct    time.Duration // its report came straight from it
	answered  time.Duration // we sent it a status
	flaggedUs time.Duration // it flagged, and named us
	// flagSent is when we first sent it our current flag.
	flagSent time.Duration

	declines  bool // its last status said that it does not forward for us
	wantsHelp bool // its last direct report asked us to forward
	declined  bool // and we would not

	held       Tick // in the current epoch
	repairedTo Tick
	repairAt   time.Duration // before this, repairs up to repairedTo may be on their way

	punctuality punctuality
}

// newRemote gives a newcomer the benefit of the doubt for VoterSilence.
func newRemote(now time.Duration) *remote {
	return &remote{
		reported: now, direct: now,
		heard: never, spared: never, answered: never, flaggedUs: never, flagSent: never,
	}
}

// member returns its number, or 0 for nil.
func (r *remote) member() Member {
	if r == nil {
		return 0
	}
	return r.Member
}

// keep files the inputs that are new. A wrong clock must not park an input, and
// all after it, for long, so none may ask for a tick past latest.
func (r *remote) keep(inputs []Input, latest Tick) (anyNew bool) {
	for _, in := range inputs {
		if in.Seq < r.next || in.Seq-r.next >= MaxPending {
			continue
		}
		i, found := slices.BinarySearchFunc(r.inbox, in.Seq, func(other Input, seq uint32) int { return cmp.Compare(other.Seq, seq) })
		if !found {
			in.Member, in.Tick = r.Member, min(in.Tick, latest)
			r.inbox, anyNew = slices.Insert(r.inbox, i, in), true
		}
	}
	return anyNew
}

func (r *remote) advanceTo(next uint32) {
	r.next = next
	done := 0
	for done < len(r.inbox) && r.inbox[done].Seq < next {
		done++
	}
	r.inbox = slices.Delete(r.inbox, 0, done)
}

// punctuality is how well a member keeps up, as the coordinator sees it tick by tick.
type punctuality struct {
	reports int     // since the last tick
	missed  float64 // the share of ticks with no timely report, smoothed
}

// tick counts a tick as missed if no report came, or if they come from far behind.
func (p *punctuality) tick(farBehind bool) {
	// Jitter moves a report into the next tick, which is no fault.
	missed := 1.0
	if p.reports > 0 && !farBehind {
		missed = 0
	}
	p.reports = min(max(p.reports-1, 0), 1)
	p.missed += (missed - p.missed) / 32
}

// lagging is out of reach of random loss, even at 30%.
func (p *punctuality) lagging() bool { return p.missed > 0.55 }
