package failover

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns an error if the node has broken one of its own invariants,
// which only a bug here can cause. A simulation should call it after every step.
func (n *Node) Check() error {
	l := &n.log
	switch {
	case l.base > l.applied || l.applied > l.confirmed || l.confirmed > n.matched || n.matched > l.last():
		return fmt.Errorf("want base %d <= applied %d <= confirmed %d <= matched %d <= last %d", l.base, l.applied, l.confirmed, n.matched, l.last())
	case l.end().epoch > n.epoch:
		return fmt.Errorf("the log ends in epoch %d, after the node's %d", l.end().epoch, n.epoch)
	case (n.role == leading) != (n.coordinator == n.cfg.Self):
		return fmt.Errorf("the role is %d, and the coordinator %d", n.role, n.coordinator)
	case n.role == leading && (n.matched != l.last() || n.flagging):
		return errors.New("the coordinator doubts its own log")
	case n.role == standing && (n.votedFor != n.cfg.Self || n.coordinator != 0):
		return errors.New("a candidate has not voted for itself, or knows of a winner")
	case !slices.IsSorted(l.voters):
		return errors.New("the voters are out of order")
	case len(n.self.inbox) > MaxPending || len(n.early) > maxEarly+maxRun || len(l.frames) > maxKept+2*history+maxRun:
		return fmt.Errorf("%d inputs, %d early frames and %d frames are held", len(n.self.inbox), len(n.early), len(l.frames))
	}
	return nil
}
