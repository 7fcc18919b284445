package topology

import "cmp"

// MaxGroups limits the groups of a room.
const MaxGroups = 32

const (
	// plentyKbps stands in for an uplink that is unknown.
	plentyKbps = 10_000
	// linkBytes is what a tick costs on one link before any input: the
	// datagram's headers and ours, and its share of the pings.
	linkBytes = 70
	// playerBytes is one player's share of a frame, at four inputs a second.
	playerBytes = 2
	// leaders are the coordinator and the backup, which are behind no head.
	leaders = 2
)

// Needs is what a room asks of its routes.
type Needs struct {
	// Players is how many seats send inputs.
	Players int
	// Groups is how many groups to form, where 1 is none. Default: as the
	// coordinator's uplink needs.
	Groups int
}

// A Grouping is the part of an arrangement that depends on the last one, since
// members stay where they are. Its zero value is a flat room.
type Grouping struct {
	// Groups lists the members of each, its head first and its deputy second.
	Groups [][]uint32
	// Count is how many groups there is room for.
	Count int
}

// Arrange returns the grouping that should follow the last. peers is in rank order.
func Arrange(last Grouping, peers []Peer, needs Needs) Grouping {
	count := min(needs.Groups, MaxGroups)
	if count == 1 || len(peers) == 0 {
		return Grouping{}
	}
	if count <= 0 {
		count = groupCount(present(peers), links(peers[0].UplinkKbps, needs.Players), last.Count)
	}
	return Grouping{Groups: regroup(last.Groups, peers, count), Count: count}
}

// A Route is how one member gets its frames. With neither field set, it gets
// them straight from the coordinator and the backup.
type Route struct {
	// Head repeats the coordinator's frames to it, and Deputy the backup's.
	Head, Deputy uint32
}

// Routes is how a room's frames travel.
type Routes struct {
	// ByMember has the route of each member that has a head or a deputy.
	ByMember map[uint32]Route
	// FrameBytes is how large a frame the coordinator and the heads can send on every tick, or 0 for any.
	FrameBytes int
	// HotBackup says that the backup's uplink can carry a frame of its own on every tick.
	HotBackup bool
}

// Routes returns how frames travel under the grouping. peers is in rank order.
func (g Grouping) Routes(peers []Peer, needs Needs) Routes {
	routes := Routes{ByMember: map[uint32]Route{}, HotBackup: true}
	if len(peers) < leaders {
		return routes
	}
	for _, group := range g.Groups {
		if len(group) < 2 {
			continue
		}
		head, deputy := group[0], group[1]
		for _, id := range group {
			routes.ByMember[id] = Route{Head: head, Deputy: deputy}
		}
		routes.ByMember[head], routes.ByMember[deputy] = Route{Deputy: deputy}, Route{Head: head}
	}
	for _, leader := range peers[:leaders] {
		delete(routes.ByMember, leader.ID)
	}
	fanOut := len(g.Groups) + leaders
	if len(g.Groups) == 0 {
		fanOut = max(present(peers)-1, 1)
		routes.HotBackup = links(peers[1].UplinkKbps, needs.Players) >= fanOut
	}
	fanOuts := map[uint32]int{peers[0].ID: fanOut}
	for _, group := range g.Groups {
		if len(group) > 1 && group[0] != peers[0].ID {
			fanOuts[group[0]] = len(group) + 1 // Its members, and a batch for each leader.
		}
	}
	for _, p := range peers {
		if links := fanOuts[p.ID]; links > 0 && p.UplinkKbps != 0 && p.UplinkKbps < plentyKbps {
			// It is never less than the players usually need.
			most := max(bytesPerTick(p.UplinkKbps)/links-linkBytes, needs.Players*playerBytes*5/8, 64)
			routes.FrameBytes = min(cmp.Or(routes.FrameBytes, most), most)
		}
	}
	return routes
}

func bytesPerTick(uplinkKbps int) int { return min(cmp.Or(uplinkKbps, plentyKbps), 1_000_000) * 5 }

// links returns how many members an uplink can send every frame to.
func links(uplinkKbps, players int) int {
	return bytesPerTick(uplinkKbps) / (linkBytes + playerBytes*players)
}

func present(peers []Peer) (n int) {
	for _, p := range peers {
		if !p.Absent {
			n++
		}
	}
	return n
}
