package e2e

import (
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// newLab comes before the rig, so that the peers end before their namespaces do.
func newLab(t *testing.T) (*netlab.Lab, *rig) {
	t.Parallel()
	lab := netlab.New(t)
	return lab, emptyRig(t)
}

// discoveries each open a room on a LAN that has no default route.
var discoveries = map[string]func(*rig, *netlab.Lab, *netlab.LAN){
	"plain": func(r *rig, _ *netlab.Lab, lan *netlab.LAN) { r.addOn(lan.Host(), hostBomber()...) },
	"dead-end-interface": func(r *rig, lab *netlab.Lab, lan *netlab.LAN) {
		h := lab.LAN().Host()
		h.Join(lan)
		r.addOn(h, hostBomber()...)
	},
	"link-up-later": func(r *rig, _ *netlab.Lab, lan *netlab.LAN) {
		h := lan.Host()
		h.Link().Down()
		r.play(10, r.addOn(h, hostBomber()...))
		h.Link().Up()
	},
}

func joinWithNoAddress(t *testing.T, discovery string) {
	lab, r := newLab(t)
	lan := lab.LAN()
	discoveries[discovery](r, lab, lan)
	r.addOn(lan.Host(), "join", "--bot")
	r.settle(2)
	r.play(10)
	r.pass()
}

func TestJoinFindsTheRoomWithNoAddress(t *testing.T) { joinWithNoAddress(t, "plain") }

func BenchmarkDiscovery(b *testing.B) {
	for name, open := range discoveries {
		b.Run(name, func(b *testing.B) {
			measure(b, func(got figures) {
				lab, r := netlab.New(b), emptyRig(b)
				defer r.Close()
				lan := lab.LAN()
				joiner := lan.Host()
				open(r, lab, lan)
				start := time.Now()
				r.ready(r.launch(cluster.Spec{Args: []string{"join"}, Command: joiner.Command}))
				got.add("found-and-in", time.Since(start))
			})
		})
	}
}
