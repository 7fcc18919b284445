package relay

import (
	"slices"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// A batch is a count, and then that many of: member, report.
type batch []forwarded

type forwarded struct {
	from member
	failover.Report
}

// Take implements failover.Delivery.
func (r *Relay) Take(c failover.Carrier, from member, report *failover.Report) bool {
	// Off a member's route, this one is of use only while it has frames to pass on.
	now := c.Situation()
	if hasFrames := now.Coordinator != 0 && !now.Flagging; !r.Tends(from) && (!hasFrames || !r.Trusts(r.self, from)) {
		return false
	}
	r.helpedAt[from] = now.Now
	entry := forwarded{from, failover.Report{Epoch: report.Epoch, Held: report.Held, Inputs: slices.Clone(report.Inputs)}}
	if report.Flag && report.Choice == 0 {
		entry.Flag, entry.Confirmed = true, report.Confirmed
	}
	if i := slices.IndexFunc(r.batch, func(f forwarded) bool { return f.from == from }); i >= 0 {
		r.batch[i] = entry
	} else {
		r.batch = append(r.batch, entry)
	}
	return true
}

// Flush implements failover.Delivery. It sends the batch in as few datagrams as hold it.
func (r *Relay) Flush(c failover.Carrier) {
	if len(r.batch) == 0 {
		return
	}
	now := c.Situation()
	to := []member{now.Coordinator, now.Backup}
	if c.Choice() != now.Backup {
		to = append(to, c.Choice())
	}
	r.thin(now.Tick)
	for rest := r.batch; len(rest) > 0; {
		count, size := 1, rest[0].Size()
		for ; count < len(rest) && size+rest[count].Size() <= failover.MaxFrameBytes; count++ {
			size += rest[count].Size()
		}
		c.Post(rest[:count].write, to...)
		rest = rest[count:]
	}
	r.batch = r.batch[:0]
}

// thin leaves out the inputs that a narrow uplink has no room for; their members
// send them again. In a stall they pile up, and would crowd out the repairs that
// can end it. Members take turns to go first.
func (r *Relay) thin(t failover.Tick) {
	const share = 8 // Each batch goes to as many as three members.
	if r.bytesPerTick == 0 {
		return
	}
	space := r.bytesPerTick / share
	for i := range r.batch {
		entry := &r.batch[(i+int(t))%len(r.batch)]
		kept := 0
		for ; kept < len(entry.Inputs) && space > 0; kept++ {
			space -= entry.Inputs[kept].ReportedSize()
		}
		entry.Inputs = entry.Inputs[:kept]
	}
}

func (b batch) write(w *games.Writer) {
	w.Count(len(b))
	for i := range b {
		codec.Put(w, b[i].from)
		b[i].Write(w)
	}
}

func readBatch(body *games.Reader) (batch, bool) {
	reports := codec.GetList(body, failover.MaxMembers, func(body *games.Reader) forwarded {
		f := forwarded{from: codec.Get[member](body)}
		f.Read(body)
		return f
	})
	return reports, body.End() == nil
}

// Receive implements failover.Delivery.
func (r *Relay) Receive(c failover.Carrier, via member, body *games.Reader) {
	reports, ok := readBatch(body)
	for i := 0; ok && i < len(reports); i++ {
		c.Deliver(via, reports[i].from, &reports[i].Report)
	}
}
