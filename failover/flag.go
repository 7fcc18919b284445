package failover

import (
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// watch is what a member knows of the coordinator's health.
type watch struct {
	progressAt time.Duration // the last new frame from upstream, or the last vote
	liveAt     time.Duration // the last confirmation known of
	appliedAt  time.Duration // the last confirmation here
	headAt     time.Duration // the last frame from the group's head
	deafAt     time.Duration // the coordinator said that it does not hear us

	upstreamTick wire.Tick     // the newest frame from upstream
	lastTransit  time.Duration // from a frame's tick to its arrival
	transit      time.Duration // the same, smoothed
	jitter       time.Duration // as in RFC 3550
	loss         float64       // the share of frame datagrams lost, smoothed

	flagging bool
	flagAt   time.Duration
}

// Jitter returns the variation in the delay of frames.
func (n *Node) Jitter() time.Duration { return n.jitter }

// Loss returns the share of the coordinator's datagrams lost lately.
func (n *Node) Loss() float64 { return n.loss }

// noteFrame updates the measures with the last frame of an official message.
func (n *Node) noteFrame(from *remote, t wire.Tick) {
	if transit := min(max(n.now.Room-t.Due(), 0), Window*tick); t > n.newest {
		// One stall must not pass for lasting jitter or delay.
		n.jitter += (min((transit-n.lastTransit).Abs(), tick) - n.jitter) / 16
		n.transit += min(transit-n.transit, 2*tick) / 8
		n.lastTransit = transit
	}
	if from.Member == n.self.Head {
		n.headAt = n.now.Ran
	}
	upstream := from.Member == n.coordinator || from.Member == n.self.Head
	if !upstream || t <= n.upstreamTick && n.newest != 0 {
		return
	}
	if n.newest != 0 {
		for range min(t-n.upstreamTick-1, 8) {
			n.loss += (1 - n.loss) / 128
		}
		n.loss -= n.loss / 128
	}
	n.upstreamTick, n.progressAt, n.flagging = t, n.now.Ran, false
}

func (n *Node) flagAfter() time.Duration {
	return time.Duration(n.FlagTicks)*tick + 4*n.jitter + slack/2
}

func (n *Node) watchCoordinator() time.Duration {
	if n.flagging {
		return tick
	}
	if left := n.flagAfter() - n.since(n.progressAt); left > 0 {
		return left
	}
	n.flagging, n.flagAt, n.reportNow = true, n.now.Ran, true
	for _, r := range n.ranked {
		r.asked = never
	}
	return tick
}

// eligible reports whether a member could succeed the coordinator.
func (n *Node) eligible(r *remote) bool {
	missing := n.coordinator
	if missing == 0 {
		missing = n.deposed
	}
	return r.Member != missing && n.log.voters.has(r.Member)
}

// stillHeard reports whether a member may be alive, for all that we know.
func (n *Node) stillHeard(r *remote) bool {
	switch {
	case r == n.self:
		return true
	case n.strategy == Hot && r.Member == n.Backup() && n.self.Deputy == 0 && r.heard != never:
		return n.since(r.heard) < max(n.flagAfter()-tick, tick+slack) // It speaks on every tick.
	default:
		return r.asked == never || n.since(max(r.asked, r.heard)) < r.rtt+4*n.jitter+tick+tick/2
	}
}

// choice returns the best-ranked member still heard.
func (n *Node) choice() wire.Member {
	for _, r := range n.ranked {
		if n.eligible(r) && n.stillHeard(r) {
			return r.Member
		}
	}
	return 0
}

func (n *Node) fillFlag(choice wire.Member) {
	n.report.Flag, n.report.Forward, n.report.Choice, n.report.Confirmed = true, true, choice, n.log.confirmed
}

// sendFlags reports down the roster until three members may have heard. Those
// given up on are still told now and then, in case they return.
func (n *Node) sendFlags() {
	n.fillFlag(n.choice())
	data := n.out.Encode(&n.report)
	hearers := 0
	for _, r := range n.ranked {
		own := r.Member == n.coordinator || r.Member == n.self.Head || r.Member == n.self.Deputy || r.Member == n.report.Choice
		if r == n.self || hearers >= forwarders && !own {
			continue
		}
		heard := n.stillHeard(r)
		if heard {
			hearers++
		}
		if r.asked == never {
			r.asked = n.now.Ran
		}
		if heard || n.since(r.asked) < VoterSilence || (uint32(n.reportTick)+uint32(r.Member))%4 == 0 {
			n.out.SendEncoded(r.Member, data)
		}
	}
}
