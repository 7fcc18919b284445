package failover

import (
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// makeSpares sends the backup's frames. A successor sends them too, under any
// strategy, so that a planned handover costs no frame.
func (n *Node) makeSpares() time.Duration {
	if !n.succeeding && n.Backup() != n.Self {
		return tick
	}
	hot := n.succeeding || n.strategy == Hot
	var wait time.Duration
	if !hot {
		// Paper A's timer: the coordinator's frame should be here by then.
		wait = n.transit + 4*n.jitter + slack/2
	}
	due := wire.TickAt(n.now.Room - wait)
	n.spareTick = max(n.spareTick, due-min(due, repeats+1), n.log.applied)
	for n.spareTick < due {
		n.spareTick++
		if n.spareTick <= n.log.applied+Window && (hot || n.spareTick > n.newest) {
			n.sendSpare(n.spareTick)
		}
	}
	return (due + 1).Due() + wait - n.now.Room
}

func (n *Node) sendSpare(t wire.Tick) {
	n.spare[0] = wire.Frame{Tick: t, Epoch: n.epoch}
	if known := n.Speculative(t); known != nil {
		n.spare[0].Inputs = known.Inputs
	} else {
		n.spare[0].Inputs = n.gather(t)
		n.early.put(earlyFrame{Frame: n.spare[0]})
		n.out.Arrivals = append(n.out.Arrivals, Arrival{t, n.Self})
	}
	n.frames = wire.Frames{Source: wire.Spare, Epoch: n.epoch, Confirmed: n.log.applied, Run: n.spare[:]}
	data := n.out.Encode(&n.frames)
	for _, r := range n.ranked {
		listening := n.since(r.direct) <= VoterSilence && (r.Deputy == 0 || r.forwarding) || n.succeeding && r.Deputy == 0
		if r != n.self && r.Member != n.coordinator && listening {
			n.out.SendEncoded(r.Member, data)
		}
	}
}

// onSpare shows a backup's frame, of whatever epoch: it binds no one.
func (n *Node) onSpare(from *remote, maker wire.Member, m *wire.Frames) {
	if n.Leading() || from.Member != n.Backup() && !n.mayForward(from.Member, n.self) {
		return
	}
	for _, f := range m.Run {
		if f.Tick > n.log.last() && f.Tick <= n.log.last()+maxEarly && n.early.find(f.Tick) == nil {
			n.show(&f, maker)
			n.early.put(earlyFrame{Frame: f})
		}
	}
	if m.Maker == 0 && m.Epoch <= n.epoch {
		n.repeatSpare(maker, m.Run)
	}
}
