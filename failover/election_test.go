package failover

import "testing"

func TestTwoCandidatesDoNotSplitTheVote(t *testing.T) {
	e := newExplorer(t, scope{peers: 3, voters: 3})
	w := e.start()
	two, three := fresh(e.nodes[w.nodes[1]]), fresh(e.nodes[w.nodes[2]])
	deliver := func(from, to *Node) {
		for _, sent := range from.work.Messages {
			if sent.To == to.cfg.Self {
				to.Receive(Now{}, from.cfg.Self, sent.Data)
			}
		}
	}
	two.becomeCandidate()
	three.becomeCandidate()
	deliver(three, two)
	deliver(two, three)
	deliver(three, two)
	if !two.Status().Leading || three.Status().Leading || two.epoch != 2 {
		t.Errorf("in epoch %d, member 2 follows %d and member 3 follows %d", two.epoch, two.coordinator, three.coordinator)
	}
}
