package failover

import "testing"

func TestTwoCandidatesDoNotSplitTheVote(t *testing.T) {
	e := newExplorer(t, scope{peers: 3, voters: 3})
	w := e.start()
	two, three := fresh(e.nodes[w.nodes[1]]), fresh(e.nodes[w.nodes[2]])
	deliver := func(from, to *Node) {
		for _, sent := range from.out.Packets {
			if sent.To == to.Self {
				to.Receive(Now{}, from.Self, decode(t, sent.Data))
			}
		}
	}
	two.campaign()
	three.campaign()
	deliver(three, two)
	deliver(two, three)
	deliver(three, two)
	if !two.Leading() || three.Leading() || two.Epoch() != 2 {
		t.Errorf("in epoch %d, member 2 follows %d and member 3 follows %d", two.Epoch(), two.Coordinator(), three.Coordinator())
	}
}
