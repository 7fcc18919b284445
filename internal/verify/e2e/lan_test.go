package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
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

func hostBomber(args ...string) []string {
	return append([]string{"host", "bomber", "--set=rounds=0", "--bot"}, args...)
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

func TestJoinFindsTheRoomWithNoAddress(t *testing.T) {
	for name, open := range discoveries {
		t.Run(name, func(t *testing.T) {
			lab, r := newLab(t)
			lan := lab.LAN()
			open(r, lab, lan)
			r.addOn(lan.Host(), "join", "--bot")
			r.settle(2)
			r.play(10)
			r.pass()
		})
	}
}

func TestRoomsListsAllButThePrivate(t *testing.T) {
	lab, r := newLab(t)
	lan := lab.LAN()
	shared, looker := lan.Host(), lan.Host()
	r.addOn(shared, hostBomber("--room", "attic")...)
	r.addOn(shared, hostBomber("--room", "the \x1b[2Jcellar", "--password", "sesame")...)
	secret := r.addOn(lan.Host(), hostBomber("--room", "vault", "--private")...)

	var names []string
	for line := range strings.Lines(finish(t, looker.Command(*binary, "rooms", "--json")).stdout) {
		var room struct {
			Name, Game string
			Password   bool
		}
		r.must(json.Unmarshal([]byte(line), &room))
		names = append(names, fmt.Sprint(room))
	}
	if got, want := strings.Join(names, " "), "{attic bomber false} {the ␛[2Jcellar bomber true}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	finish(t, looker.Command(*binary, "join", "--json")).failed(t, 1, "2 rooms were found")
	stranger := finish(t, looker.Command(*binary, "join", "--json", secret.State().Addr, "--password", "guess"))
	if stranger.failed(t, 1, "password"); strings.Contains(stranger.stdout, "vault") || strings.Contains(stranger.stdout, secret.State().ID) {
		t.Errorf("a stranger learnt %s", stranger.stdout)
	}
	if room := r.status(r.addOn(looker, "join", secret.State().Invite)).Room; room != "vault" {
		t.Errorf("the invite led to %q", room)
	}
	if room := r.status(r.addOn(looker, "join", "Attic")).Room; room != "attic" {
		t.Errorf("the name led to %q", room)
	}
}

// lanRoom opens a room with one bot on each of n new machines.
func lanRoom(r *rig, lan *netlab.LAN, n int, args ...string) (hosts []*netlab.Host) {
	for i := range n {
		hosts = append(hosts, lan.Host())
		if i == 0 {
			r.addOn(hosts[0], hostBomber(append(args, fmt.Sprint("--players=", n))...)...)
		} else {
			r.addOn(hosts[i], "join", hosts[0].IP, "--bot")
		}
	}
	r.settle(n)
	r.Begin()
	return hosts
}

func TestMinorityForksAndYields(t *testing.T) {
	lab, r := newLab(t)
	hosts := lanRoom(r, lab.LAN(), 5, "--grace=2500ms")
	two, three := r.Peers()[:2], r.Peers()[2:]
	lab.Partition(hosts[:2], hosts[2:])
	r.await("the two say that they are cut off", func() bool { return r.status(two[0]).CutOff && r.status(two[1]).CutOff })
	r.await("they share a fork", func() bool {
		a, b := two[0].State().Roles, two[1].State().Roles
		return a.Fork && b.Fork && len(a.Members) == 2 && len(b.Members) == 2
	})
	r.play(15)
	lab.Heal(hosts...)
	r.settle(5)
	for _, p := range two {
		r.saw(p, `"event":"reset"`)
	}
	for _, p := range three {
		if r.count(p, `"fork":true`)+r.count(p, `"event":"reset"`)+r.count(p, `"event":"error"`) > 0 {
			t.Errorf("%v of the majority was disturbed", p)
		}
	}
	r.play(10)
	r.passWithDrops()
}

func TestFullFramesCrossANarrowLink(t *testing.T) {
	lab, r := newLab(t)
	lan := lab.LAN()
	wide, narrow := lan.Host(), lan.Host()
	narrow.Link().SetMTU(1280)
	peers := []*peer{r.addOn(wide, hostBomber("--players=2")...), r.addOn(narrow, "join", wide.IP, "--bot")}
	r.settle(2)
	const lines = 30
	filler := strings.Repeat("x", 470) // Two fill a frame.
	for i := range lines {
		for _, p := range peers {
			p.Send(fmt.Sprintf(`{"op":"CHAT","text":"%s %d"}`, filler, i))
		}
	}
	r.await("every line is confirmed", func() bool { return len(r.chats(peers[1], filler)) == 2*lines })
	r.awaitPaths("direct", peers...)
	r.pass()
}

// chats returns the lines with a prefix that a peer has confirmed.
func (r *rig) chats(p *peer, prefix string) (lines []string) {
	for _, e := range r.all(p) {
		for _, in := range e.Inputs {
			if text, _ := in.Text.(string); strings.HasPrefix(text, prefix) {
				lines = append(lines, text)
			}
		}
	}
	return lines
}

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
