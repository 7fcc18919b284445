// Package contest decides who claimed an object first, when claims reach the
// arbiter after different delays.
//
// First, Fixed and Predict are the methods compared by Fujikawa, Itoh, Shimojo
// and Miyahara in "Synchronization Issues on Networked Virtual Environments of
// Large-Scale Multiparty Applications". Times and distances are integers in
// any one unit each.
package contest

// A Method is a way to decide.
type Method uint8

const (
	// First gives the object to the first claim received.
	First Method = iota
	// Fixed waits out the longest delay, and gives it to the first claim made.
	Fixed
	// Predict shortens that wait by the claimant's chance of winning.
	Predict
	// Reach waits just until no rival could have been earlier.
	Reach
)

// Methods returns the names of the methods, in order.
func Methods() []string { return []string{"first", "fixed", "predict", "reach"} }

// A Claim says that someone reached the object.
type Claim struct {
	Who int
	// Made is when they did, and Received when their arbiter heard of it.
	Made, Received int64
}

// Before reports whether c deserves the object more than other does. Who
// breaks a tie, since Received would favour the nearer player.
func (c Claim) Before(other Claim) bool {
	return c.Made < other.Made || c.Made == other.Made && c.Who < other.Who
}

// A Rival is what an arbiter knows of someone who might claim, or has.
type Rival struct {
	Who int
	// Remote rivals send their claims to another Server.
	Remote bool
	// MaxDelay and Delay95 are the maximum and the 95th percentile of the time
	// that a claim takes to reach the rival's own arbiter.
	MaxDelay, Delay95 int64
	// Distance is from the object, and Interested whether the rival's area of
	// interest touches it. Predict reads these.
	Distance   int64
	Interested bool
	// Earliest is the earliest Made that a claim not yet received could have,
	// or Never. Reach reads it.
	Earliest int64
}

// Never is a time after all others.
const Never int64 = 1 << 62

// A Contest is one arbiter's state for one object. The zero value has had no
// claim. A game saves all its fields.
type Contest struct {
	Claimed bool
	// Leader wins unless a better claim arrives in time.
	Leader Claim
	// Deadline ends the wait, under every method but Reach.
	Deadline int64
}

// Add takes a claim. The rivals include the claimant.
func (c *Contest) Add(m Method, claim Claim, rivals []Rival) {
	better := claim.Before(c.Leader)
	if m == First && claim.Received != c.Leader.Received {
		better = claim.Received < c.Leader.Received
	}
	if c.Claimed && !better {
		return
	}
	*c = Contest{Claimed: true, Leader: claim, Deadline: claim.Received}
	switch m {
	case Fixed:
		for _, r := range rivals {
			c.Deadline = max(c.Deadline, claim.Made+r.MaxDelay)
		}
	case Predict:
		c.Deadline += predictedWait(claim, rivals)
	}
}

// Decided reports whether the Leader has won. Add every claim received by now
// before asking.
func (c *Contest) Decided(m Method, now int64, rivals []Rival) bool {
	if !c.Claimed || m != Reach {
		return c.Claimed && now >= c.Deadline
	}
	for _, r := range rivals {
		if r.Who != c.Leader.Who && r.Earliest <= c.Leader.Made {
			return false
		}
	}
	return true
}
