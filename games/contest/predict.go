package contest

import "math/bits"

// A Vector is a position or a direction.
type Vector struct{ X, Y int64 }

func (v Vector) squared() int64 { return v.X*v.X + v.Y*v.Y }

// Length returns the Euclidean length, rounded down.
func (v Vector) Length() int64 {
	n := v.squared()
	if n == 0 {
		return 0
	}
	root := int64(1) << ((bits.Len64(uint64(n)) + 1) / 2)
	for next := (root + n/root) / 2; next < root; next = (root + n/root) / 2 {
		root = next
	}
	return root
}

// Interested reports whether an area of interest touches an object, which lies
// at offset from someone who moves by velocity in a turn. The area surrounds
// the next turn's position: the full radius within 45° of the heading, half of
// it up to 90°, and a quarter behind. What does not move has no area.
func Interested(offset, velocity Vector, radius int64) bool {
	if velocity == (Vector{}) {
		return offset == Vector{}
	}
	ahead := Vector{offset.X - velocity.X, offset.Y - velocity.Y}
	along := ahead.X*velocity.X + ahead.Y*velocity.Y
	across := ahead.X*velocity.Y - ahead.Y*velocity.X
	shrink := int64(1)
	if along < 0 {
		shrink = 4
	} else if along < max(across, -across) {
		shrink = 2
	}
	return ahead.squared()*shrink*shrink <= radius*radius
}

// predictedWait is (max Dmax − DC) × (1 − P), where P is the claimant's share
// of the inverse distances of all who are interested.
func predictedWait(claim Claim, rivals []Rival) int64 {
	const scale = 1 << 24
	var slowest, all, others int64
	for _, r := range rivals {
		if !r.Interested && r.Who != claim.Who {
			continue
		}
		weight := scale / max(r.Distance, 1)
		all += weight
		if r.Who != claim.Who {
			others += weight
		}
		slowest = max(slowest, r.Delay95)
	}
	return max(0, slowest-(claim.Received-claim.Made)) * others / max(all, 1)
}
