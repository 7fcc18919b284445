package failover

import (
	"slices"

	"github.com/understudy/understudy/internal/core/wire"
)

// Forwarding serves two ends: a group's head stands between its members and
// the coordinator, and so does a well-ranked peer for one that cannot reach it.

// forwarders is how many members, from the top of the roster, may forward for
// anyone. They could be coordinator, so they are trusted no further for it.
const forwarders = 3

// mayForward reports whether via is trusted to stand between a member and the
// coordinator.
func (n *Node) mayForward(via wire.Member, member *remote) bool {
	if via == member.Head || via == member.Deputy {
		return true
	}
	for _, r := range n.ranked[:min(forwarders, len(n.ranked))] {
		if r.Member == via {
			return true
		}
	}
	return false
}

func (n *Node) canForward(member *remote) bool {
	ownGroup := member.Head == n.Self || member.Deputy == n.Self
	return n.narrow && ownGroup || n.coordinator != 0 && !n.flagging && n.mayForward(n.Self, member)
}

func (n *Node) addToBatch(member wire.Member, m *wire.Report) {
	entry := wire.Forwarded{Member: member, Report: wire.Report{Epoch: m.Epoch, Held: m.Held, Inputs: slices.Clone(m.Inputs)}}
	if n.narrow && m.Flag {
		entry.Flag, entry.Confirmed = true, m.Confirmed
	}
	for i := range n.batch.Reports {
		if n.batch.Reports[i].Member == member {
			n.batch.Reports[i] = entry
			return
		}
	}
	n.batch.Reports = append(n.batch.Reports, entry)
}

func (n *Node) sendBatch(backup wire.Member) {
	all := n.batch.Reports
	for rest := all; len(rest) > 0; {
		count, size := 1, rest[0].Size()
		for count < len(rest) && size+rest[count].Size() <= wire.MaxFrameBytes {
			size += rest[count].Size()
			count++
		}
		n.batch.Reports, rest = rest[:count], rest[count:]
		n.sendTo(n.coordinator, &n.batch)
		n.sendTo(backup, &n.batch)
		if choice := n.report.Choice; n.narrow && choice != backup {
			n.sendTo(choice, &n.batch)
		}
	}
	n.batch.Reports = all[:0]
}

func (n *Node) onBatch(via *remote, m *wire.Batch) {
	for i := range m.Reports {
		r := n.remotes[m.Reports[i].Member]
		if r == via {
			n.onReport(r, &m.Reports[i].Report)
		} else if r != nil && r != n.self && n.mayForward(via.Member, r) {
			n.takeReport(r, &m.Reports[i].Report)
			if n.narrow {
				n.takeFlag(r, &m.Reports[i].Report, n.since(via.flagged) <= 2*tick)
			}
		}
	}
}

// repeatOfficial passes the newest frames to those who asked lately.
func (n *Node) repeatOfficial() {
	var cache frameCache
	for _, r := range n.ranked {
		if n.since(r.forwardedAt) <= 8*tick {
			n.sendNewest(r, &cache)
		}
	}
}

// repeatSpare passes a backup's frame to the group whose deputy this is, which
// keeps its screens moving when it loses its head or the coordinator.
func (n *Node) repeatSpare(maker wire.Member, run []wire.Frame) {
	if !n.grouped {
		return
	}
	n.frames = wire.Frames{Source: wire.Spare, Epoch: n.epoch, Maker: maker, Confirmed: n.log.applied, Run: run}
	data := n.out.Encode(&n.frames)
	for _, r := range n.ranked {
		if r.Deputy == n.Self && n.since(r.direct) <= VoterSilence {
			n.out.SendEncoded(r.Member, data)
		}
	}
}
