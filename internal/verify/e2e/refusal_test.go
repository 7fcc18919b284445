package e2e

import (
	"encoding/json"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/verify/memnet"
)

// laterRelease is how a peer of another version answers a probe.
func laterRelease() []byte { return wire.Encode(wire.Header{}, &wire.Info{Version: wire.Version + 1}) }

// deadAddress is held by the test, and never answers.
func deadAddress(r *rig) string {
	for {
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		r.must(err)
		r.t.Cleanup(func() { _ = udp.Close() })
		if tcp, err := net.Listen("tcp", udp.LocalAddr().String()); err == nil {
			r.t.Cleanup(func() { _ = tcp.Close() })
			return tcp.Addr().String()
		}
	}
}

type refusal struct {
	name   string
	args   []string
	status int
	code   string
	cause  string
}

func fullRoomWithAPassword() options {
	return options{Peers: 2, HostArgs: []string{"--max-members=2"}, Args: func(int) []string { return []string{"--password=sesame"} }}
}

// roomRefusals are the ways to be turned down by a fullRoomWithAPassword, whatever the network.
func roomRefusals(r *rig) []refusal {
	addr, invite := r.Peers()[1].State().Addr, r.Peers()[0].State().Invite
	return []refusal{
		{"wrong-password", []string{"join", addr, "--password=barley"}, 1, "password", "wrong password"},
		{"no-password", []string{"join", addr}, 1, "password", "--password"},
		{"invite-with-no-password", []string{"join", invite}, 1, "password", "needs a password"},
		{"full-room", []string{"join", addr, "--password=sesame"}, 1, "full", "full"},
		{"unknown-game", []string{"host", "chess"}, 2, "game", `unknown game "chess"`},
		{"page-address", []string{"join", "http://" + addr + "/"}, 1, "unreachable", "browser, or join 127.0.0.1"},
		{"cut-invite", []string{"join", invite[:len(invite)-9]}, 1, "invite", "invite"},
	}
}

// socketRefusals need real sockets.
func socketRefusals(r *rig) []refusal {
	return []refusal{
		{"port-in-use", []string{"host", "gomoku", "--listen", r.Peers()[0].State().Addr}, 1, "failed", "port in use"},
		{"dead-address", []string{"join", deadAddress(r)}, 1, "unreachable", "address"},
	}
}

func (c refusal) check(r *rig) {
	t := r.t
	t.Helper()
	got := r.finish(onLoopback(c.args...)...)
	got.failed(t, c.status, c.cause)
	var e event
	if err := json.Unmarshal([]byte(got.stdout), &e); err != nil || e.Kind != "error" || e.Code != c.code || !strings.Contains(e.Message, c.cause) {
		t.Errorf("%s: want one error event with code %s, got %s", c.name, c.code, got.stdout)
	}
}

func TestRefusalsAreOneLineAndDisturbNobody(t *testing.T) {
	virtually(t, func(_ *testing.T, w *world) {
		r := w.botRig(fullRoomWithAPassword())
		var future *memnet.Port
		future = w.port(func(from string, _ []byte) { future.SendDatagram(from, laterRelease()) })
		for _, c := range append(roomRefusals(r), refusal{"other-version", []string{"join", future.Addr()}, 1, "version", "protocol version"}) {
			c.check(r)
		}
		r.settle(2)
		r.undisturbed()
	})
}

func BenchmarkRefusals(b *testing.B) {
	r := botRig(b, fullRoomWithAPassword())
	cases := append(roomRefusals(r), socketRefusals(r)...)
	measure(b, func(got figures) {
		for _, c := range cases {
			start := time.Now()
			c.check(r)
			got.add(c.name, time.Since(start))
		}
	})
}
