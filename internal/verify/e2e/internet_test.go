package e2e

import (
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
)

func TestThreeHomesGoDirectAndOutliveRelayAndHost(t *testing.T) {
	lab, r := newLab(t)
	internet := lab.Internet()
	addr, relay := startRelay(internet.Host())
	host := r.addOn(internet.NAT(netlab.PortPreserving).Host(), hostBomber("--players=3", "--relay", addr)...)
	for range 2 {
		r.addOn(internet.NAT(netlab.PortPreserving).Host(), "join", host.State().Invite, "--bot")
	}
	r.settle(3)
	r.awaitPaths("direct", r.Peers()...)
	relay.Kill()
	r.play(10)
	r.find("coordinator").Kill()
	r.settle(2)
	r.pass()
}

// moveHouse moves a player to another NAT, and returns how long it was until
// the host confirmed what that player said next.
func moveHouse(r *rig, internet *netlab.LAN) time.Duration {
	addr, _ := startRelay(internet.Host())
	host := r.addOn(internet.NAT(netlab.PortPreserving).Host(), hostBomber("--players=3", "--relay", addr)...)
	laptop, cafe := internet.NAT(netlab.PortPreserving).Host(), internet.NAT(netlab.PortPreserving)
	r.addOn(internet.NAT(netlab.PortPreserving).Host(), "join", host.State().Invite, "--bot")
	mover := r.addOn(laptop, "join", host.State().Invite, "--bot")
	r.settle(3)
	r.awaitPaths("direct", r.Peers()...)
	seat := r.seatOf(mover)
	laptop.Link().Down()
	start := time.Now()
	laptop.Join(cafe.LAN)
	mover.Send(`{"op":"CHAT","text":"moved"}`)
	r.saw(host, `"text":"moved"`)
	took := r.saw(mover, `"text":"moved"`).At.Sub(start)
	if r.settle(3); r.seatOf(mover) != seat {
		r.t.Error("it lost its seat")
	}
	r.pass()
	return took
}

func BenchmarkAddressChange(b *testing.B) {
	measure(b, func(got figures) {
		lab, r := netlab.New(b), emptyRig(b)
		defer r.Close()
		got.add("playing-again", moveHouse(r, lab.Internet()))
	})
}
