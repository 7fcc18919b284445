package browser

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/wire"
)

// A switchboard stands in for the pages' WebRTC. A description is the name of its end.
type switchboard struct {
	meshes  []*mesh
	wires   map[end]end
	later   []func()
	blocked bool // no more links open
	got     map[*mesh][][]byte
	failed  int
}

type end struct{ page, link int }

func (b *switchboard) connect(x, y end) {
	b.wires[x], b.wires[y] = y, x
	for _, e := range []end{x, y} {
		b.meshes[e.page].onNews(e.link, &news{Opened: true})
	}
}

// newSwitchboard returns pages that each have a link to the first.
func newSwitchboard(pages int) *switchboard {
	b := &switchboard{wires: map[end]end{}, got: map[*mesh][][]byte{}}
	for i := range pages {
		private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{byte(i)}, ed25519.SeedSize))
		m := &mesh{private: private, key: channel.KeyOf(private), rand: games.Rand(i), wantedAt: map[string]time.Duration{}}
		m.call, m.failed = func([]byte) {}, func(string) { b.failed++ }
		m.deliver = func(_ string, packet []byte) { b.got[m] = append(b.got[m], packet) }
		m.page = func(kind Kind, link int, data []byte) {
			data = slices.Clone(data)
			b.later = append(b.later, func() { b.carry(end{i, link}, kind, data) })
		}
		b.meshes = append(b.meshes, m)
		if first := b.meshes[0]; i > 0 {
			m.origin = first.key
			b.connect(end{0, first.dial(m.key, 0, "").id}, end{i, m.dial(first.key, 0, "").id})
		}
	}
	return b
}

func (b *switchboard) carry(from end, kind Kind, data []byte) {
	var o order
	switch to, wired := b.wires[from]; {
	case kind != Control && wired:
		b.meshes[to.page].receive(kind, to.link, data)
	case kind != Control || json.Unmarshal(data, &o) != nil:
	case o.Open != nil:
		b.meshes[from.page].onNews(from.link, &news{Described: fmt.Sprint(from.page, from.link)})
	case o.Accept != "" && !b.blocked:
		_, _ = fmt.Sscan(o.Accept, &to.page, &to.link)
		b.connect(from, to)
	}
}

// run has the second and third pages send each other a packet on every tick.
func (b *switchboard) run(span time.Duration, packet []byte) {
	for range span / wire.TickPeriod {
		b.meshes[1].send(b.meshes[2].key, packet)
		b.meshes[2].send(b.meshes[1].key, packet)
		for _, m := range b.meshes {
			m.local, m.ran = m.local+wire.TickPeriod, m.ran+wire.TickPeriod
			m.advance(func(string) bool { return true })
		}
		for ; len(b.later) > 0; b.later = b.later[1:] {
			b.later[0]()
		}
	}
}

func TestPagesThatOfferAtOnceGetOneLinkAndMendIt(t *testing.T) {
	long := wire.Encode(wire.Header{}, &wire.Log{Message: bytes.Repeat([]byte("frame"), 10_000)})
	b := newSwitchboard(3)
	for range 2 {
		b.run(deadAfter+200*time.Millisecond, long)
		for _, m := range b.meshes[1:] {
			if len(m.links) != 2 || len(b.got[m]) == 0 || !bytes.Equal(b.got[m][0], long) {
				t.Fatalf("a page has %d links, and got %d packets", len(m.links), len(b.got[m]))
			}
		}
		clear(b.got)
		for from, to := range b.wires {
			if from.page != 0 && to.page != 0 {
				delete(b.wires, from)
			}
		}
	}
	if b.failed != 0 {
		t.Errorf("%d links were said to have failed", b.failed)
	}
}

func TestBothEndsLearnThatALinkCannotOpen(t *testing.T) {
	b := newSwitchboard(3)
	b.blocked = true
	if b.run(openTime+200*time.Millisecond, []byte{1}); b.failed != 2 {
		t.Errorf("%d ends gave up", b.failed)
	}
}

func FuzzHandle(f *testing.F) {
	for _, seed := range []string{`{"described":"v=0"}`, `{"opened":true}`, `{"reply":{"signal":"AAAA","seen_as":"10.0.0.2"}}`, `{"request":{"do":"key"}}`, "\xff"} {
		f.Add(uint8(Control), uint8(1), []byte(seed))
		f.Add(uint8(Control), uint8(0), []byte(seed))
		f.Add(uint8(Piece), uint8(1), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, kind, link uint8, data []byte) {
		c := New(Config{Page: func(_ Kind, _ int, said []byte) {
			if bytes.Contains(said, []byte("the game failed")) {
				t.Errorf("it panicked: %s", said)
			}
		}})
		c.Handle(0, Control, 0, []byte(`{"start":{"guest":"g"}}`))
		c.Handle(time.Second, Kind(kind), int(link), data)
	})
}
