//go:build lab

package e2e

import (
	"bufio"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// capture returns the lines that tcpdump prints of a lab host's packets from now on.
func (r *rig) capture(h *netlab.Host, flags ...string) *bufio.Scanner {
	if _, err := exec.LookPath("tcpdump"); err != nil && os.Getenv("CI") != "true" {
		r.t.Skip("tcpdump is not installed")
	}
	tcpdump := h.Command("tcpdump", append(flags, "-lnq", "--immediate-mode", "-s", "2048", "-B", "16384", "-i", "any", "tcp or udp")...)
	packets, err := tcpdump.StdoutPipe()
	r.must(err)
	tcpdump.Stderr = tcpdump.Stdout
	r.must(tcpdump.Start())
	limit := time.AfterFunc(2*cluster.Patience, func() { _ = tcpdump.Process.Kill() })
	r.t.Cleanup(func() {
		limit.Stop()
		_ = tcpdump.Process.Kill()
		_ = tcpdump.Wait()
	})
	lines := bufio.NewScanner(packets)
	for lines.Scan() && !strings.Contains(lines.Text(), "listening on") {
	}
	return lines
}

func TestStrictNATsPlayThroughTheRelay(t *testing.T) {
	lab, r := newLab(t)
	peers := throughRelay(r, lab.Internet())
	r.play(50)
	r.awaitPaths("relayed", peers...)
	r.pass()
}

func TestTwelveBehindOneNATAndOneWithNoUDP(t *testing.T) {
	internet := netlab.New(t).Internet()
	r := emptyRig(t)
	addr, _ := startRelay(internet.Host())
	host := r.addOn(internet.NAT(netlab.PortPreserving).Host(), hostBomber("--players=14", "--relay", addr)...)
	dorm, office := internet.NAT(netlab.PortPreserving), internet.NAT(netlab.PortPreserving).Host()
	office.FilterOutput("meta l4proto udp drop")
	join := []string{"join", host.State().Invite, "--bot"}
	for range 12 {
		r.launch(cluster.Spec{Args: join, Command: dorm.Host().Command})
	}
	r.addOn(office, join...)
	for _, p := range r.Peers() {
		r.ready(p)
	}
	r.settle(14)
	r.play(10)
	r.pass()
}

func TestPeerWhoseAddressChangesKeepsItsSeat(t *testing.T) {
	lab, r := newLab(t)
	moveHouse(r, lab.Internet())
}

func TestInviteOutlivesItsAuthorAndTheOwnerRemoves(t *testing.T) {
	lab, r := newLab(t)
	internet := lab.Internet()
	home := func() *netlab.Host { return internet.NAT(netlab.PortPreserving).Host() }
	addr, _ := startRelay(internet.Host())
	author := r.addOn(home(), hostBomber("--private", "--relay", addr)...)
	heir := r.addOn(home(), "join", author.State().Invite, "--bot")
	r.settle(2)
	invite := r.status(author).Invite
	author.Stop(os.Interrupt)
	r.settle(1)

	mangled := `"` + strings.ToUpper(invite[:50]) + "\n " + invite[50:] + `"`
	lateHome := home()
	late := r.addOn(lateHome, "join", mangled, "--bot")
	r.settle(2)
	late.Send(fmt.Sprintf(`{"op":"REMOVE","peer":%q}`, heir.State().ID))
	r.saw(late, `"event":"error"`, "owner")
	late.MayEnd()
	heir.Send(fmt.Sprintf(`{"op":"REMOVE","peer":%q}`, late.State().ID))
	r.saw(late, `"code":"removed"`)
	r.await("it has ended", func() bool { return late.State().Ended })
	finish(t, lateHome.Command(binary(), "join", "--json", "--data-dir", late.DataDir, invite)).failed(t, 1, "removed")
	r.settle(1)
	r.pass()
}

func TestDoctorNamesTheCause(t *testing.T) {
	lab, r := newLab(t)
	lan := lab.LAN()
	here, there := lan.Host(), lan.Host()
	r.addOn(there, hostBomber()...)
	if healthy := finish(t, here.Command(binary(), "doctor", there.IP)); healthy.status != 0 {
		t.Errorf("on a healthy LAN: %+v", healthy)
	}
	here.FilterInput("udp dport 5353 drop")
	blocked := finish(t, here.Command(binary(), "doctor", there.IP))
	if blocked.failed(t, 1, "FAIL"); !regexp.MustCompile(`FAIL +multicast`).MatchString(blocked.stdout) {
		t.Errorf("with multicast blocked: %s", blocked.stdout)
	}
}

func TestNothingIsSentBeyondTheLAN(t *testing.T) {
	lab, r := newLab(t)
	internet := lab.Internet()
	home, far := internet.NAT(netlab.PortPreserving), internet.Host()
	lines := r.capture(home.Router)

	a, b := home.Host(), home.Host()
	r.addOn(a, hostBomber()...)
	r.addOn(b, "join", "--bot")
	r.play(50)
	r.pass()
	r.Peers()[0].Stop(os.Interrupt)
	// A join that names a far address ends the capture, and shows that it can see one.
	b.Start(binary(), "join", "--json", far.IP)

	// The router is the way out, so all that reaches it counts but multicast.
	destination := regexp.MustCompile(`> (\S+)\.\d+: `)
	for lines.Scan() {
		match := destination.FindStringSubmatch(lines.Text())
		if match == nil {
			continue
		}
		switch to := netip.MustParseAddr(match[1]); {
		case to.String() == far.IP:
			return
		case !to.IsLinkLocalMulticast() && to.String() != a.IP && to.String() != b.IP:
			t.Errorf("sent beyond the LAN: %s", lines.Text())
		}
	}
	t.Error("the capture missed a packet that did leave")
}

func TestPacketsAreEncrypted(t *testing.T) {
	const password, chat, last = "open-sesame-4747", "for members only", "the last packet"
	lab, r := newLab(t)
	lan := lab.LAN()
	a, b := lan.Host(), lan.Host()
	packets := r.capture(a, "-A")
	host := r.addOn(a, hostBomber("--password", password)...)
	r.addOn(b, "join", a.IP, "--password", password).Send(`{"op":"CHAT","text":"` + chat + `"}`)
	r.addOn(b, "join", host.State().Invite, "--password", password)
	r.saw(host, chat)
	// Plain text ends the capture, and shows that it can be seen.
	b.Run("bash", "-c", "echo "+last+" >/dev/udp/"+a.IP+"/9")

	joining := 0
	for packets.Scan() {
		switch line := packets.Text(); {
		case strings.Contains(line, password) || strings.Contains(line, chat):
			t.Errorf("in the clear: %s", line)
		case strings.Contains(line, "> "+a.IP+".4747:"):
			joining++
		case strings.Contains(line, last) && joining > 0:
			return
		}
	}
	t.Errorf("the capture missed the plain text, or the joins: it has %d of their packets", joining)
}

func TestAJoinerFetchesAWorldThroughNarrowUplinks(t *testing.T) {
	t.Parallel()
	h := newHomes(t, 3, 1000, "relic", "--set=objects=20000", "--set=time=0")
	h.join()
	if status := h.status(h.Peers()[3]); !status.Playing || status.Fork {
		t.Errorf("it is not in the match: %+v", status)
	}
	h.pass()
}
