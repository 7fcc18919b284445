package failover

import "slices"

// Forwarding serves two ends: a group's head stands between its members and
// the coordinator, and so does a well-ranked peer for one that cannot reach it.

const (
	// forwarders is how many members, from the top of the roster, may forward for
	// anyone. They could be coordinator, so they are trusted no further for it.
	forwarders = 3
	// helpTime is how long one request to forward is served.
	helpTime = 8 * tick
)

func (n *Node) topOfRoster() []*remote { return n.ranked[:min(forwarders, len(n.ranked))] }

func (r *remote) routesVia(m Member) bool { return m == r.Head || m == r.Deputy }

// mayForward reports whether via is trusted to stand between a member and the coordinator.
func (n *Node) mayForward(via Member, member *remote) bool {
	return member.routesVia(via) || slices.ContainsFunc(n.topOfRoster(), func(r *remote) bool { return r.Member == via })
}

// canForward reports whether this node should. Off a member's route, it is of
// use only while it has frames to pass on.
func (n *Node) canForward(member *remote) bool {
	hasFrames := n.coordinator != 0 && !n.flagging
	return member.routesVia(n.cfg.Self) || hasFrames && n.mayForward(n.cfg.Self, member)
}

func (n *Node) addToBatch(r *remote, m *report) {
	entry := forwarded{r.Member, report{epoch: m.epoch, held: m.held, inputs: slices.Clone(m.inputs)}}
	if m.flag && m.choice == 0 {
		entry.flag, entry.confirmed = true, m.confirmed
	}
	if i := slices.IndexFunc(n.batch.reports, func(f forwarded) bool { return f.member == r.Member }); i >= 0 {
		n.batch.reports[i] = entry
	} else {
		n.batch.reports = append(n.batch.reports, entry)
	}
}

// thinBatch leaves out the inputs that a narrow uplink has no room for; their
// members send them again. In a stall they pile up, and would crowd out the
// repairs that can end it. Members take turns to go first.
func (n *Node) thinBatch() {
	const share = 8 // Each batch goes to as many as three members.
	if n.bytesPerTick == 0 {
		return
	}
	space, reports := n.bytesPerTick/share, n.batch.reports
	for i := range reports {
		entry := &reports[(i+int(n.reportTick))%len(reports)]
		kept := 0
		for ; kept < len(entry.inputs) && space > 0; kept++ {
			space -= len(entry.inputs[kept].Data) + pendingOverhead
		}
		entry.inputs = entry.inputs[:kept]
	}
}

// sendBatch passes the forwarded reports up, in as few datagrams as hold them.
func (n *Node) sendBatch() {
	n.thinBatch()
	all := n.batch.reports
	for rest := all; len(rest) > 0; {
		count, size := 1, rest[0].size()
		for count < len(rest) && size+rest[count].size() <= MaxFrameBytes {
			size += rest[count].size()
			count++
		}
		n.batch.reports, rest = rest[:count], rest[count:]
		data := n.encode(&n.batch)
		n.post(n.coordinator, Control, data)
		n.post(n.backup.member(), Control, data)
		if choice := n.report.choice; choice != n.backup.member() {
			n.post(choice, Control, data)
		}
	}
	n.batch.reports = all[:0]
}

func (n *Node) onBatch(via *remote, m *batch) {
	for i := range m.reports {
		r, entry := n.remotes[m.reports[i].member], &m.reports[i].report
		if r == via {
			n.onReport(r, entry)
		} else if r != nil && r != n.self && n.mayForward(via.Member, r) {
			n.takeReport(r, entry)
			if entry.flag {
				n.takeFlag(r, entry, n.flagIsFresh(via))
			}
		}
	}
}

// urgencyFor gives a member that has gone round its head only what the uplink
// can spare. Serving all such in full would delay the heads, and bring more of them.
func (n *Node) urgencyFor(r *remote) Urgency {
	if r.Head != 0 && !r.routesVia(n.cfg.Self) {
		return Repeat
	}
	return Newest
}

// repeatOfficial passes fresh frames to those who asked lately.
func (n *Node) repeatOfficial(fresh Tick) {
	cache := frameCache{fresh: fresh}
	for _, r := range n.ranked {
		if n.since(r.helped) <= helpTime {
			n.sendNewest(r, n.urgencyFor(r), &cache)
		}
	}
}

// repeatSpare passes a backup's frame to the group whose deputy this is, which
// keeps its screens moving when it loses its head or the coordinator.
func (n *Node) repeatSpare(maker Member, run []Frame) {
	if !n.grouped {
		return
	}
	n.frames = frames{source: spare, epoch: n.epoch, maker: maker, confirmed: n.log.applied, run: run}
	data := n.encode(&n.frames)
	for _, r := range n.ranked {
		if r.Deputy == n.cfg.Self && n.since(r.direct) <= VoterSilence {
			n.post(r.Member, Newest, data)
		}
	}
}
