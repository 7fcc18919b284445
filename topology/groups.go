package topology

import (
	"cmp"
	"slices"
)

// groupCount returns how many groups a room needs, given how many it has. The
// coordinator serves the heads and each head its group, so the load is least
// with about √members of them.
func groupCount(members, links, current int) int {
	fits := members-1 <= links
	if current > 0 {
		fits = members-1 <= links*3/4
	}
	if fits || members < 8 {
		return 0
	}
	count := 2
	for count*count < members {
		count++
	}
	return max(count, current) // Shrinking would gain little and move everyone.
}

// regroup returns count groups or fewer, each with its head first and its
// deputy second. peers is in rank order. A move costs a round trip, so members
// stay where they are unless starting afresh brings many nearer to their heads.
func regroup(groups [][]uint32, peers []Peer, count int) [][]uint32 {
	if count == 0 {
		return nil
	}
	byID := make(map[uint32]*Peer, len(peers))
	for i, p := range peers {
		if !p.Absent && p.Site != 0 {
			byID[p.ID] = &peers[i]
		}
	}
	strays := func(groups [][]uint32) (n int) {
		for _, group := range groups {
			for _, id := range group {
				if byID[id].Site != byID[group[0]].Site {
					n++
				}
			}
		}
		return n
	}
	next := fill(groups, peers, byID, count)
	if now := strays(next); now > len(byID)/32 {
		if fresh := fill(nil, peers, byID, count); strays(fresh) < now-len(byID)/32 {
			return fresh
		}
	}
	return next
}

// fill drops those who have gone from the groups, and puts newcomers with those nearest to them.
func fill(groups [][]uint32, peers []Peer, byID map[uint32]*Peer, count int) [][]uint32 {
	size := (len(byID) + count - 1) / count
	most := size + (size+7)/8
	next := make([][]uint32, count)
	placed := make(map[uint32]bool, len(peers))
	for i, group := range groups[:min(len(groups), count)] {
		for _, id := range group {
			if _, present := byID[id]; present && len(next[i]) < most {
				next[i], placed[id] = append(next[i], id), true
			}
		}
	}
	waiting := slices.DeleteFunc(slices.Clone(peers), func(p Peer) bool { return byID[p.ID] == nil || placed[p.ID] })
	slices.SortStableFunc(waiting, func(a, b Peer) int { return cmp.Compare(a.Site, b.Site) })
	for _, p := range waiting {
		i := bestGroup(next, byID, p, size, most)
		next[i] = append(next[i], p.ID)
	}
	// The best-ranked members have work enough, or will after a takeover.
	unfit := func(id uint32) int {
		if byID[id].Stalled || slices.ContainsFunc(peers[:min(contested, len(peers))], func(p Peer) bool { return p.ID == id }) {
			return 1
		}
		return 0
	}
	for _, group := range next {
		slices.SortStableFunc(group, func(a, b uint32) int { return unfit(a) - unfit(b) })
	}
	return slices.DeleteFunc(next, func(group []uint32) bool { return len(group) == 0 })
}

// bestGroup prefers a group of the same site with space, then an empty one,
// then one of the same site with a little more, then the smallest.
func bestGroup(groups [][]uint32, byID map[uint32]*Peer, p Peer, size, most int) int {
	best, bestCost := 0, 0
	for i, group := range groups {
		near := len(group) > 0 && byID[group[0]].Site == p.Site
		cost := 3
		switch {
		case near && len(group) < size:
			cost = 0
		case len(group) == 0:
			cost = 1
		case near && len(group) < most:
			cost = 2
		}
		if cost = cost<<16 + len(group); i == 0 || cost < bestCost {
			best, bestCost = i, cost
		}
	}
	return best
}
