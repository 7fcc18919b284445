//go:build lab

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// dealAfresh ends the match that began as the last player joined, and starts one in the settled room.
func (r *rig) dealAfresh(players []*peer) (started *event) {
	r.t.Helper()
	r.settle(len(players))
	r.saw(players[0], `"match_started"`)
	players[0].Send(`{"op":"END"}`)
	for _, p := range players {
		r.saw(p, `"match_ended"`)
	}
	r.play(5)
	r.mu.Lock()
	clear(r.events)
	r.mu.Unlock()
	for _, p := range players {
		p.Send(`{"op":"READY"}`)
	}
	return r.saw(players[0], `"match_started"`)
}

// A deal takes some 20 ticks: hellos, seeds, three passes of five ticks each, and the shares.
func TestTheCoordinatorIsKilledAtEachStageOfADeal(t *testing.T) {
	for stage, ticks := range map[string]uint32{"hellos": 0, "seeds": 2, "first pass": 5, "second pass": 10, "third pass": 14, "shares": 17} {
		t.Run(stage, func(t *testing.T) {
			t.Parallel()
			r := emptyRig(t)
			players := r.seatAll(5, "eights", "--hold", "1s", "--set", "cards=3")
			r.dealAfresh(players)
			victim := r.find("coordinator")
			r.play(ticks, victim)
			victim.Kill()
			players = slices.DeleteFunc(players, func(p *peer) bool { return p == victim })
			r.checkDeal(players, 3)
			r.playEights(players)
			r.checkAllCards(players)
			if said := r.verify(players[0]); !strings.Contains(said.stdout, "every shuffle was honest") {
				t.Errorf("%+v", said)
			}
		})
	}
}

// checkAllCards demands that the pile, the hands and the stock make 52, with no card twice.
func (r *rig) checkAllCards(players []*peer) {
	r.t.Helper()
	var seen []string
	for _, p := range players {
		r.saw(p, `"match_ended"`)
		seen = append(seen, r.latest(p, "SMSG_HAND").Cards...)
	}
	var pile []string
	last := told{}
	for _, e := range r.all(players[0]) {
		switch now := fieldsOf(e); {
		case e.Op == "SMSG_PLAYED":
			pile = append(pile, now.Card)
		case e.Op != "SMSG_TABLE":
		case last.Top == "", last.Stock == 0 && now.Stock > 0: // The pile is new, or has become the stock.
			pile, last = []string{now.Top}, now
		default:
			last = now
		}
	}
	seen = slices.Sorted(slices.Values(append(seen, pile...)))
	if count := len(seen); len(slices.Compact(seen)) != count || count+last.Stock != 52 {
		r.t.Errorf("with %d in the stock, there are %d cards: %v", last.Stock, count, seen)
	}
}

// BenchmarkDeal times eight from the start of a match until all have their hands, and a card's confirmation beside a stone's.
func BenchmarkDeal(b *testing.B) {
	measure(b, func(got figures) {
		r := emptyRig(b)
		players := r.seatAll(8, "eights")
		r.play(50)
		r.Begin()
		started := r.dealAfresh(players)
		var dealt, gap time.Duration
		for _, p := range players {
			dealt = max(dealt, r.saw(p, "SMSG_HAND").At.Sub(started.At))
			gap = max(gap, p.State().FrameGap)
		}
		got.add("dealt", dealt)
		got.add("frame-gap", gap)
		for i := 1; i <= 8; i++ { // The second match begins with seat 1.
			p := players[i%8]
			if playable := fieldsOf(r.saw(p, "MSG_TURN")).Playable; len(playable) > 0 && p != players[0] {
				got.add("card", r.timeToConfirm(p, "CMSG_PLAY", fmt.Sprintf(`"card":%q`, playable[0])))
				break
			}
			p.Send(`{"op":"CMSG_DRAW"}`)
			p.Send(`{"op":"CMSG_PASS"}`)
		}
		r.Close()

		r = emptyRig(b)
		defer r.Close()
		pair := r.seatAll(2, "gomoku")
		for range 6 {
			r.add("join", pair[0].State().Addr, "--watch")
		}
		r.play(50)
		pair[0].Send(`{"op":"CMSG_TURN","x":0,"y":0}`)
		r.saw(pair[1], "MSG_TURN")
		got.add("stone", r.timeToConfirm(pair[1], "CMSG_TURN", `"x":1,"y":1`))
	})
}

// timeToConfirm sends a move just after a tick, so that all are timed from the same moment in one.
func (r *rig) timeToConfirm(p *peer, op, fields string) time.Duration {
	r.play(10, p)
	sent := time.Now()
	p.Send(fmt.Sprintf(`{"op":%q,%s}`, op, fields))
	return r.awaitLine(p, sent, `"confirmed"`, op).At.Sub(sent)
}
