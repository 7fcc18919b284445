//go:build lab

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestJoinFindsTheRoomOnAnAwkwardLAN(t *testing.T) {
	for _, name := range []string{"dead-end-interface", "link-up-later"} {
		t.Run(name, func(t *testing.T) { joinWithNoAddress(t, name) })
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
	for line := range strings.Lines(finish(t, looker.Command(binary(), "rooms", "--json")).stdout) {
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
	finish(t, looker.Command(binary(), "join", "--json")).failed(t, 1, "2 rooms were found")
	stranger := finish(t, looker.Command(binary(), "join", "--json", secret.State().Addr, "--password", "guess"))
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
