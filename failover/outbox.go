package failover

import "github.com/understudy/understudy/games"

// outbox collects the driver's work in memory that it reuses, so that a steady
// tick allocates nothing.
type outbox struct {
	work   Work
	prefix []byte
	buffer games.Writer
	// Messages are built here.
	frames   frames
	report   Report
	spareRun [1]Frame
}

// Work returns what the node has for its driver so far.
func (n *Node) Work() *Work { return &n.work }

// Done says that the work has been carried out.
func (n *Node) Done() {
	clear(n.work.Messages)
	n.work = Work{Messages: n.work.Messages[:0], Arrivals: n.work.Arrivals[:0]}
	n.buffer.Data = n.buffer.Data[:0]
}

// encode returns a message's bytes, which are valid until Done.
func (o *outbox) encode(m message) []byte {
	start := len(o.buffer.Data)
	o.buffer.Data = append(append(o.buffer.Data, o.prefix...), byte(m.kind()))
	m.write(&o.buffer)
	return o.buffer.Data[start:len(o.buffer.Data):len(o.buffer.Data)]
}

// post sends what encode returned, so that a broadcast is encoded once.
func (n *Node) post(to Member, urgency Urgency, data []byte) {
	if to != 0 && to != n.cfg.Self {
		n.work.Messages = append(n.work.Messages, Message{To: to, Urgency: urgency, Data: data})
	}
}

// send sends a control message.
func (n *Node) send(to Member, m message) {
	if to != 0 && to != n.cfg.Self {
		n.post(to, Control, n.encode(m))
	}
}

func (o *outbox) arrived(t Tick, maker Member) {
	o.work.Arrivals = append(o.work.Arrivals, Arrival{Tick: t, From: maker})
}
