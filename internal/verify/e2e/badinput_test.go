package e2e

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/machine"
	core "github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/internal/verify/cluster"
	"github.com/understudy/understudy/internal/verify/memnet"
)

// A rogue is a bare endpoint that says what it likes to one peer of the test's room.
type rogue struct {
	*memnet.Port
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
	g.Port = r.world.port(g.receive)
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

func (g *rogue) send(m wire.Message) { g.SendMessage(g.target, wire.Encode(g.header, m)) }

// flush waits until the target has handled all that was sent.
func (g *rogue) flush(r *rig) {
	g.probed.Store(false)
	g.send(&wire.Probe{})
	r.await("the rogue's probe is answered", g.probed.Load)
}

// join sends what a true peer with no password would.
func (g *rogue) join(seed uint64) {
	applicant := wire.Applicant{Contact: wire.Contact{Key: g.Key()}, Name: "rogue", Watch: true}
	joiner := core.Join(core.Config{Machine: machine.New(machine.Config{Key: g.Key()}), Applicant: applicant, Seed: seed}, nil, 0, g.roomID, nil, []wire.Contact{{Key: g.target}})
	joiner.Advance(0)
	g.SendMessage(g.target, joiner.Output().Packets[0].Data)
}

func (g *rogue) enter(r *rig) {
	r.await("the rogue is in", func() bool {
		g.join(1)
		return g.welcome.Load() != nil
	})
}

func everyKind() (kinds []wire.Kind) {
	for kind := range byte(255) {
		if header, _, err := wire.Split([]byte{kind, 0, 0, 0, 0}); err == nil {
			kinds = append(kinds, header.Kind)
		}
	}
	return kinds
}

func TestStrangersGarbageAndFloodsAreIgnored(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 3, Args: func(int) []string { return []string{"--password=sesame"} }})
		coordinator := r.find("coordinator")
		g, source := newRogue(r, coordinator), rand.NewChaCha8([32]byte{})
		random := rand.New(source)
		g.SendMessage(g.target, append(wire.Encode(g.header, &wire.Probe{}), make([]byte, 8<<20)...))
		for range 40 {
			for _, kind := range everyKind() {
				junk := make([]byte, 1+random.IntN(wire.MaxDatagram-5))
				_, _ = source.Read(junk)
				g.SendDatagram(g.target, junk)
				// The same behind a sound header of each kind, in the name of any member.
				headed := append([]byte{byte(kind), byte(g.header.Room >> 8), byte(g.header.Room), 0, byte(random.IntN(4))}, junk...)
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
	})
}

func TestMemberCannotReplayOrSpeakForAnother(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 3})
		coordinator := r.find("coordinator")
		g := newRogue(r, coordinator)
		g.enter(r)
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
	})
}

func TestBadLinesGetErrorsWhileTheRoomTicks(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 2})
		other, p := r.Peers()[0], r.Peers()[1]
		p.Send("not json")
		p.Send(strings.Repeat("x", 10*jsonio.MaxLine))
		p.Send("\uFEFF" + `{"op":"chat","text":"next \u001b[2J"}` + "\r")
		if line := r.saw(other, `"text":"next `).Line; bytes.ContainsRune(line, 0x1b) {
			t.Errorf("an escape got out: %q", line)
		}
		r.saw(p, `"code":"too_large"`)
		if errors := r.count(p, `"event":"error"`); errors != 2 {
			t.Errorf("%d errors for 2 bad lines", errors)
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
		r.noTickMissed()
	})
}

func TestOnlyAMembersSignalIsPassedOn(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 2})
		other := newRogue(r, r.Peers()[1])
		g, sent := newRogue(r, r.Peers()[0]), w.record()
		passedOn := func() int {
			g.SendMessage(g.target, channel.Seal(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), wire.Signal{To: other.target, SDP: "an offer"}))
			r.play(5)
			return len(sent.where(func(p taped) bool {
				return p.from == r.Peers()[0].State().ID && bytes.Contains(p.data, []byte("an offer"))
			}))
		}
		if passedOn() != 0 {
			t.Error("a stranger's was")
		}
		g.enter(r)
		if passedOn() != 1 {
			t.Error("a member's was not")
		}
	})
}

func TestAStrangerCannotPassOffAMembersObjects(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		const moved, movedInBase64 = "moved!", "bW92ZWQh"
		r := w.emptyRig()
		ann := r.add("host", "state")
		bo := r.add("join", ann.State().Addr)
		ann.Send(`{"op":"SET","id":"ball","data":"AQID"}`)
		r.saw(bo, `"objects"`, "AQID")
		r.play(25)

		// Ann's packets do not reach Bo, but a stranger's copies of them do.
		g, sent := newRogue(r, bo), w.record()
		ann.SetFaults(cluster.Faults{Block: []string{bo.State().ID}})
		ann.Send(`{"op":"SET","id":"ball","data":"` + movedInBase64 + `"}`)
		var copies []taped
		r.await("Ann sends the ball", func() bool {
			copies = sent.where(func(p taped) bool {
				return wire.Kind(p.data[0]) == wire.KindObjects && bytes.Contains(p.data, []byte(moved))
			})
			return len(copies) > 0
		})
		g.SendMessage(g.target, copies[0].data)
		g.flush(r)
		if time.Sleep(2 * wire.TickPeriod); r.count(bo, movedInBase64) > 0 {
			t.Error("Bo believed the stranger")
		}
		ann.SetFaults(cluster.Faults{})
		r.saw(bo, `"objects"`, movedInBase64)
	})
}

// The tape has packets as their receiver reads them, who may only pose as a member.
func TestPasswordIsNotOnTheWire(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		const password, chat = "open-sesame-4747", "for members only"
		r, sent := w.emptyRig(), w.record()
		host := r.add(hostBomber("--password", password)...)
		r.add("join", host.State().Addr, "--password", password).Send(`{"op":"CHAT","text":"` + chat + `"}`)
		r.add("join", host.State().Invite, "--password", password)
		r.saw(host, chat)
		inv, err := invite.Parse(host.State().Invite)
		r.must(err)
		if len(sent.holding(chat)) == 0 {
			t.Fatal("the tape shows no plain text")
		}
		for name, secret := range map[string]string{"password": password, "key made of the password": setup.Secret(password, inv.Room)} {
			for _, p := range sent.holding(secret) {
				t.Fatalf("a packet of kind %d has the %s", p.data[0], name)
			}
		}
	})
}
