package e2e

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/libp2p/go-libp2p/core/crypto"
	p2ppeer "github.com/libp2p/go-libp2p/core/peer"
	p2pquic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	"github.com/multiformats/go-multiaddr"
	"github.com/multiformats/go-multistream"
	"github.com/quic-go/quic-go"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	core "github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
	"github.com/understudy/understudy/internal/net/transport"
)

// A rogue is a bare endpoint that says what it likes to one peer of the test's room.
type rogue struct {
	*transport.Endpoint
	target string
	roomID uint64
	header wire.Header
	// welcome is the first snapshot that it is sent, and heard the first frames.
	welcome    atomic.Pointer[room.State]
	checkpoint atomic.Pointer[failover.Checkpoint]
	refusal    atomic.Pointer[string]
	probed     atomic.Bool
	mu         sync.Mutex
	heard      [][]byte
}

func newRogue(r *rig, target *peer) *rogue {
	inv, err := invite.Parse(target.State().Invite)
	r.must(err)
	g := &rogue{roomID: inv.Room, header: wire.Header{Room: room.Tag(inv.Room)}}
	g.Endpoint, err = transport.Listen(transport.Config{Listen: "127.0.0.1:0", OnDatagram: g.receive, OnMessage: g.receive})
	r.must(err)
	r.t.Cleanup(func() { _ = g.Close() })
	g.target, err = g.Probe(r.t.Context(), target.State().Addr)
	r.must(err)
	return g
}

func (g *rogue) receive(_ string, packet []byte) {
	header, body, _ := wire.Split(packet)
	var decoder wire.Decoder
	switch msg, _ := decoder.Decode(header.Kind, body); m := msg.(type) {
	case *wire.Welcome:
		// Members and sessions are read even when the game is not known.
		state, _ := room.Load(m.State, func(room.GameRef) (*games.Type, error) { return nil, room.ErrNoModule })
		g.checkpoint.CompareAndSwap(nil, &m.Checkpoint)
		g.welcome.CompareAndSwap(nil, state)
	case *wire.Info:
		g.probed.Store(true)
	case *wire.Refusal:
		g.refusal.Store(&m.Code)
	case *wire.Log:
		g.mu.Lock()
		defer g.mu.Unlock()
		g.heard = append(g.heard, packet)
	}
}

// send uses a stream, since the transport would thin out a burst of datagrams.
func (g *rogue) send(m wire.Message) { g.SendMessage(g.target, wire.Encode(g.header, m)) }

// flush waits until the target has handled all that was sent.
func (g *rogue) flush(r *rig) {
	g.probed.Store(false)
	g.send(&wire.Probe{})
	r.await("the rogue's probe is answered", g.probed.Load)
}

// join sends what a true peer with no password would.
func (g *rogue) join(seed uint64) {
	applicant := wire.Applicant{Contact: wire.Contact{Key: g.Key(), Addrs: g.Addrs()}, Name: "rogue", Watch: true}
	joiner := core.Join(core.Config{Applicant: applicant, Seed: seed}, nil, 0, g.roomID, nil, []wire.Contact{{Key: g.target}})
	joiner.Advance(0)
	g.SendMessage(g.target, joiner.Output().Packets[0].Data)
}

// undisturbed demands that the room kept its tick, its coordinator and its inputs.
func (r *rig) undisturbed() {
	r.t.Helper()
	if v := r.pass(); v.Failovers > 0 {
		r.t.Errorf("%d takeovers", v.Failovers)
	}
	r.keptTicking()
}

func TestStrangersGarbageAndFloodsAreIgnored(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Peers: 3, FlagTicks: patientFlag, Args: func(int) []string { return []string{"--password=sesame"} }})
	coordinator := r.find("coordinator")
	g, source := newRogue(r, coordinator), rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	g.SendMessage(g.target, append(wire.Encode(g.header, &wire.Probe{}), make([]byte, 8<<20)...))
	for range 40 {
		for range 15 {
			junk := make([]byte, 1+random.IntN(wire.MaxDatagram-5))
			_, _ = source.Read(junk)
			g.SendDatagram(g.target, junk)
			// The same behind a sound header of any kind, in the name of any member.
			headed := append([]byte{byte(1 + random.IntN(int(wire.KindVouch))), byte(g.header.Room >> 8), byte(g.header.Room), 0, byte(random.IntN(4))}, junk...)
			g.SendDatagram(g.target, headed[:5+random.IntN(len(junk))])
			g.SendMessage(g.target, headed)
			g.join(random.Uint64())
		}
		r.play(1, coordinator)
	}
	g.flush(r)
	r.await("the joins are refused", func() bool { return g.refusal.Load() != nil })
	if code := *g.refusal.Load(); code != "password" && code != "version" || g.welcome.Load() != nil || r.count(coordinator, transport.KeyText(g.Key())) > 0 {
		t.Errorf("the stranger was answered with %q, or let in", code)
	}
	r.undisturbed()
}

func TestMemberCannotReplayOrSpeakForAnother(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Peers: 3, FlagTicks: patientFlag})
	coordinator := r.find("coordinator")
	g := newRogue(r, coordinator)
	r.await("the rogue is in", func() bool {
		g.join(1)
		return g.welcome.Load() != nil
	})
	state := g.welcome.Load()
	own, victim := state.SessionOf(room.Player, g.Key()), state.Seating()[1]
	chat := func(as *room.Session, text string) []byte {
		var w games.Writer
		w.Text(text)
		return room.Input(as.ID, games.Packet{Op: room.OpChat, Data: w.Data})
	}
	// report has a log of the rogue's own, run under any number, make that member's report.
	report := func(as wire.Member, firstSeq uint32, inputs ...[]byte) {
		at := *g.checkpoint.Load()
		at.NextInput = map[wire.Member]uint32{as: firstSeq}
		log := failover.New(failover.Config{Self: as}, at, state.Places(), failover.Now{})
		for _, input := range inputs {
			log.Submit(failover.Now{}, input)
		}
		log.Advance(failover.Now{Room: state.Tick.Due()})
		g.header.Sender = as
		g.send(&wire.Log{Message: log.Work().Messages[0].Data})
	}
	for range 25 {
		report(own.Carrier, 0, chat(victim, "rogue forged"), chat(own, "rogue honest"))
		for first := uint32(0); first < 200; first += 25 {
			report(victim.Carrier, first, slices.Repeat([][]byte{chat(victim, "rogue posing")}, 25)...)
		}
		g.mu.Lock()
		for _, packet := range g.heard {
			g.SendMessage(g.target, packet)
		}
		g.mu.Unlock()
		r.play(1, coordinator)
	}
	g.flush(r)
	r.saw(coordinator, "rogue honest")
	r.undisturbed()
	if got := r.chats(coordinator, "rogue "); len(got) != 1 {
		t.Errorf("confirmed %q", got)
	}
}

func TestBadLinesGetErrorsWhileTheRoomTicks(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Peers: 2, FlagTicks: patientFlag})
	other, p := r.Peers()[0], r.Peers()[1]
	p.Send("not json")
	p.Send(strings.Repeat("x", 100<<20))
	p.Send("\uFEFF" + `{"op":"chat","text":"next \u001b[2J"}` + "\r")
	if line := r.saw(other, `"text":"next `).Line; bytes.ContainsRune(line, 0x1b) {
		t.Errorf("an escape got out: %q", line)
	}
	r.saw(p, `"code":"too_large"`)
	if errors := r.count(p, `"event":"error"`); errors != 2 {
		t.Errorf("%d errors for 2 bad lines", errors)
	}
	if probe, err := p.Probe(t.Context()); err != nil || probe.HeapBytes > 32<<20 {
		t.Errorf("it kept the line: %+v, %v", probe, err)
	}
	r.undisturbed()

	const flood = 2000
	var lines []string
	for i := range flood {
		lines = append(lines, fmt.Sprintf(`{"op":"CHAT","text":"flood %04d"}`, i))
	}
	p.Send(strings.Join(lines, "\n"))
	r.saw(p, `"code":"rate"`)
	r.play(50)
	r.passWithDrops()
	confirmed, refused := r.chats(other, "flood "), r.count(p, `"code":"rate"`)
	if len(confirmed) < 5 || len(confirmed) > flood/2 || len(confirmed)+refused < flood {
		t.Errorf("of %d lines, %d were confirmed and %d refused", flood, len(confirmed), refused)
	}
	r.keptTicking()
}

// dialStreams opens message streams to a peer without our transport, which would end each message.
func dialStreams(r *rig, target *peer, count int) (streams []io.Writer) {
	key, _, err := crypto.GenerateEd25519Key(nil)
	r.must(err)
	manager, err := quicreuse.NewConnManager(quic.StatelessResetKey{}, quic.TokenGeneratorKey{})
	r.must(err)
	r.t.Cleanup(func() { _ = manager.Close() })
	dialer, err := p2pquic.NewTransport(key, manager, nil, nil, nil)
	r.must(err)
	id, err := p2ppeer.Decode(target.State().ID)
	r.must(err)
	at := netip.MustParseAddrPort(target.State().Addr)
	conn, err := dialer.Dial(r.t.Context(), multiaddr.StringCast(fmt.Sprintf("/ip4/%s/udp/%d/quic-v1", at.Addr(), at.Port())), id)
	r.must(err)
	r.t.Cleanup(func() { _ = conn.Close() })
	for range count {
		stream, err := conn.OpenStream(r.t.Context())
		r.must(err)
		r.must(multistream.SelectProtoOrFail("/understudy/messages/1", stream))
		streams = append(streams, stream)
	}
	return streams
}

func TestEndlessStreamLeavesTheRoomTicking(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Peers: 3, FlagTicks: patientFlag})
	coordinator := r.find("coordinator")
	streams := dialStreams(r, coordinator, 2)
	// After a session and a sequence number, one promises 256 B and stalls, and one the most that a message may have.
	_, err := streams[0].Write(append(make([]byte, 16), 0, 0, 1, 0, 'x'))
	r.must(err)
	_, err = streams[1].Write(append(make([]byte, 16), transport.MaxMessageSize>>24, 0, 0, 0))
	r.must(err)
	megabyte := make([]byte, 1<<20)
	for range 48 {
		_, err := streams[1].Write(megabyte)
		r.must(err)
		r.play(1, coordinator)
	}
	if probe, err := coordinator.Probe(t.Context()); err != nil || probe.HeapBytes > 24<<20 {
		t.Errorf("it kept the stream: %+v, %v", probe, err)
	}
	r.undisturbed()
}

func TestPasswordIsNotOnTheWire(t *testing.T) {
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
