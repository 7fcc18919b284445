package e2e

import (
	"encoding/json"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/transport"
)

// futurePeer answers every packet as a later release would answer a probe.
func futurePeer(r *rig) string {
	var self atomic.Pointer[transport.Endpoint]
	e, err := transport.Listen(transport.Config{Listen: "127.0.0.1:0", OnDatagram: func(from string, _ []byte) {
		self.Load().SendDatagram(from, wire.Encode(wire.Header{}, &wire.Info{Version: wire.Version + 1}))
	}})
	r.must(err)
	self.Store(e)
	r.t.Cleanup(func() { _ = e.Close() })
	return e.Addr()
}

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

// refusals opens a full room with a password, and lists ways to be turned down.
func refusals(t testing.TB) (*rig, []refusal) {
	r := botRig(t, options{Peers: 2, FlagTicks: patientFlag, HostArgs: []string{"--max-members=2"}, Args: func(int) []string {
		return []string{"--password=sesame"}
	}})
	addr, invite := r.Peers()[1].State().Addr, r.Peers()[0].State().Invite
	return r, []refusal{
		{"wrong-password", []string{"join", addr, "--password=barley"}, 1, "password", "wrong password"},
		{"no-password", []string{"join", addr}, 1, "password", "--password"},
		{"invite-with-no-password", []string{"join", invite}, 1, "password", "needs a password"},
		{"full-room", []string{"join", addr, "--password=sesame"}, 1, "full", "full"},
		{"unknown-game", []string{"host", "chess"}, 2, "game", `unknown game "chess"`},
		{"port-in-use", []string{"host", "gomoku", "--listen", addr}, 1, "failed", "port in use"},
		{"dead-address", []string{"join", deadAddress(r)}, 1, "unreachable", "address"},
		{"page-address", []string{"join", "http://" + addr + "/"}, 1, "unreachable", "browser, or join 127.0.0.1"},
		{"other-version", []string{"join", futurePeer(r)}, 1, "version", "protocol version"},
		{"cut-invite", []string{"join", invite[:len(invite)-9]}, 1, "invite", "invite"},
	}
}

func (c refusal) check(t testing.TB) {
	t.Helper()
	got := finish(t, command(t, onLoopback(c.args...)...))
	got.failed(t, c.status, c.cause)
	var e event
	if err := json.Unmarshal([]byte(got.stdout), &e); err != nil || e.Kind != "error" || e.Code != c.code || !strings.Contains(e.Message, c.cause) {
		t.Errorf("%s: want one error event with code %s, got %s", c.name, c.code, got.stdout)
	}
}

func TestRefusalsAreOneLineAndDisturbNobody(t *testing.T) {
	t.Parallel()
	onTime(t, func() bool {
		r, cases := refusals(t)
		defer r.Close()
		before := r.settle(2)
		for _, c := range cases {
			c.check(t)
		}
		if r.pass(); r.settle(2).Epoch != before.Epoch {
			t.Error("the roles changed")
		}
		return r.noFrameMissed()
	})
}

func BenchmarkRefusals(b *testing.B) {
	_, cases := refusals(b)
	measure(b, func(got figures) {
		for _, c := range cases {
			start := time.Now()
			c.check(b)
			got.add(c.name, time.Since(start))
		}
	})
}
