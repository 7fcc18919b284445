package relay

import (
	"cmp"

	"github.com/understudy/understudy/failover"
)

const (
	// shelterTime is how long a member with no frames trusts its group alone.
	shelterTime = 15 * tick
	// longStall is as long as a coordinator goes on logging frames that are not confirmed.
	longStall = 30 * tick
	// turns is how many members share a chore that would swamp the top if all did it at once.
	turns = 8
)

func (r *Relay) hasTurn(t failover.Tick) bool { return (uint32(r.self)+uint32(t))%turns == 0 }

// Up implements failover.Delivery.
func (r *Relay) Up(c failover.Carrier, report *failover.Report) bool {
	now, own := c.Situation(), r.routes[r.self]
	// No frame can take inputs until a long stall ends, and in a narrow room they would crowd out the repairs that end it.
	if len(r.routes) > 0 && r.bytesPerTick > 0 && now.Unapplied > longStall && !r.hasTurn(now.Tick) {
		report.Inputs = nil
	}
	hasHead := own.head != 0 && !now.Leading && now.Backup != r.self
	switch {
	case report.Ask:
		report.Forward = own.head != 0
		c.Send(cmp.Or(own.head, now.Coordinator), report)
	case now.Flagging:
		return hasHead && r.flagOnRoute(c, now, report)
	case now.Deaf:
		report.Forward = true
		for _, m := range r.top {
			if m != now.Coordinator {
				c.Send(m, report)
			}
		}
		c.Send(now.Coordinator, report)
	case hasHead:
		r.reportToHead(c, now, report)
	case len(r.batch) > 0:
		r.batch = append(r.batch, forwarded{r.self, *report}) // It saves a packet.
		c.Send(own.deputy, report)
	default:
		c.Send(own.deputy, report)
		return false
	}
	return true
}

func (r *Relay) reportToHead(c failover.Carrier, now failover.Situation, report *failover.Report) {
	own := r.routes[r.self]
	c.Send(cmp.Or(own.deputy, now.Backup), report)
	report.Forward = true
	c.Send(own.head, report)
	if own.head != now.Coordinator && now.FrameLate {
		c.Send(cmp.Or(own.deputy, now.Coordinator), report)
	}
}

// flagOnRoute sends a flag by way of the head or deputy, if either is of use. If every
// member of a large room turned to the top at once, that alone would fill the uplinks there.
func (r *Relay) flagOnRoute(c failover.Carrier, now failover.Situation, flag *failover.Report) bool {
	own := r.routes[r.self]
	// A head may answer and yet be of no use, so in the end members take turns to go past it.
	goesPast := now.Waiting > shelterTime+2*now.AskingAll && r.hasTurn(now.Tick)
	// One that declines goes by another roster than ours. One that only lacks frames is asking for them.
	if goesPast || c.Declines(own.head) || !c.Heard(own.head) && !c.Heard(own.deputy) {
		return false
	}
	flag.Choice = 0 // That is left to whoever forwards it.
	c.Send(own.head, flag)
	if c.Heard(own.head) {
		flag.Flag, flag.Forward = false, false // Two forwarders would double the load.
	}
	c.Send(cmp.Or(own.deputy, now.Backup), flag)
	return true
}
