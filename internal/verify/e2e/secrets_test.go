package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/record/store"
)

// told has the fields of the packets of eights and punchline.
type told struct {
	Cards, Playable, Answers []string
	Ask, Card, Top, Text     string
	Stock                    int
	Hands, Choices           []int
}

func fieldsOf(e *event) (t told) {
	_ = json.Unmarshal(e.Line, &t)
	return t
}

// latest returns the last packet of an op that a peer was sent.
func (r *rig) latest(p *peer, op string) told {
	for _, e := range slices.Backward(r.all(p)) {
		if e.Op == op {
			return fieldsOf(e)
		}
	}
	return told{}
}

func (r *rig) seatAll(seats int, host ...string) []*peer {
	players := []*peer{r.add(append([]string{"host", "--players", fmt.Sprint(seats)}, host...)...)}
	for len(players) < seats {
		players = append(players, r.add("join", players[0].State().Addr))
	}
	return players
}

// playEights answers each turn as a script would, until the match ends.
func (r *rig) playEights(players []*peer) {
	r.t.Helper()
	read := map[*peer]int{}
	r.await("the hand is played out", func() (ended bool) {
		for _, p := range players {
			for _, e := range r.all(p)[read[p]:] {
				read[p]++
				ended = ended || e.Kind == "match_ended"
				switch turn := fieldsOf(e); {
				case e.Op != "MSG_TURN":
				case turn.Ask == "suit":
					p.Send(`{"op":"CMSG_SUIT","suit":"H"}`)
				case len(turn.Playable) > 0:
					p.Send(fmt.Sprintf(`{"op":"CMSG_PLAY","card":%q}`, turn.Playable[0]))
				case turn.Ask == "play-or-draw":
					p.Send(`{"op":"CMSG_DRAW"}`)
				default:
					p.Send(`{"op":"CMSG_PASS"}`)
				}
			}
		}
		return ended
	})
}

// checkDeal demands that the first hands and the first card of the pile share none, and that no peer was told another's.
func (r *rig) checkDeal(players []*peer, size int) {
	r.t.Helper()
	dealt := []string{fieldsOf(r.saw(players[0], "SMSG_TABLE")).Top}
	for _, p := range players {
		first := r.saw(p, "SMSG_HAND")
		dealt = append(dealt, fieldsOf(first).Cards...)
		for _, other := range players {
			for _, card := range fieldsOf(first).Cards {
				if other != p && r.count(other, `"`+card+`"`) > 0 {
					r.t.Errorf("%v was told of the %s of %v", other, card, p)
				}
			}
		}
	}
	if slices.Sort(dealt); len(slices.Compact(dealt)) != 1+size*len(players) {
		r.t.Errorf("the deal was %v", dealt)
	}
}

// verify runs replay --verify once the peer's last replay is whole.
func (r *rig) verify(p *peer) (said outcome) {
	r.t.Helper()
	r.saw(p, `"match_ended"`)
	p.Stop(os.Interrupt)
	return r.finish("replay", "last", "--verify", "--data-dir", p.DataDir)
}

func TestEightsGoesOnThroughATakeoverAndItsReplayIsProved(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		players := r.seatAll(3, "eights", "--hold", "2s")
		r.checkDeal(players, 5)
		players[0].Kill()
		r.playEights(players[1:])
		if said := r.verify(players[1]); said.status != 0 || !strings.Contains(said.stdout, "every shuffle was honest") {
			t.Errorf("%+v", said)
		}
	})
}

func TestOneOfTwoWhoQuitsLosesAndIsNamed(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		players := r.seatAll(2, "eights", "--hold", "2s")
		r.checkDeal(players, 7)
		quitter := r.status(players[1]).Me().Name
		players[1].Kill()
		r.saw(players[0], `"match_ended"`, `"places":[1,2]`)
		if said := r.verify(players[0]); !strings.Contains(said.stdout+said.stderr, "unproved") || !strings.Contains(said.stdout+said.stderr, quitter) {
			t.Errorf("%+v", said)
		}
	})
}

func TestAResumedSaveKeepsItsHandsOnceTwoThirdsAreBack(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		players := r.seatAll(3, "eights")
		r.checkDeal(players, 5)
		players[0].Send(`{"op":"CMSG_DRAW"}`)
		r.await("it has drawn", func() bool { return len(r.latest(players[0], "SMSG_HAND").Cards) == 6 })
		r.play(60)
		r.await("it is saved", func() bool {
			report, _ := store.ReadReport(t.Context(), store.File(filepath.Join(players[0].DataDir, "results.db")), "", 0)
			return len(report.Saved) == 1
		})
		folders := []string{r.crash(players[0]), r.crash(players[1]), r.crash(players[2])}
		host := r.addIn(folders[0], "host", "--resume")
		back := []*peer{host, r.addIn(folders[1], "join", host.State().Addr)}
		for i, p := range back {
			if hand, want := fieldsOf(r.saw(p, "SMSG_HAND")).Cards, r.latest(players[i], "SMSG_HAND").Cards; !slices.Equal(hand, want) {
				t.Errorf("%v holds %v, and held %v", p, hand, want)
			}
		}
		r.play(10)
		host.Send(`{"op":"CMSG_PASS"}`)
		r.saw(back[1], "MSG_TURN")
		back[1].Send(`{"op":"CMSG_DRAW"}`)
		r.await("the second has drawn", func() bool { return len(r.latest(back[1], "SMSG_HAND").Cards) == 6 })
	})
}

func TestPunchlineKeepsAnswersSealedAndTakesAHostsPrompts(t *testing.T) {
	prompts := filepath.Join(t.TempDir(), "prompts.txt")
	if err := os.WriteFile(prompts, []byte("\ufeff\r\n  Our own ¿prompt?  \r\n\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		players := r.seatAll(3, "punchline", "--set", "rounds=1", "--set", "result=1", "--prompts", prompts)
		watcher := r.add("join", players[0].State().Addr, "--watch")
		for i, p := range players {
			if asked := fieldsOf(r.saw(p, "SMSG_PROMPT")).Text; asked != "Our own ¿prompt?" {
				t.Errorf("the prompt is %q", asked)
			}
			if r.play(25); r.count(watcher, "my joke")+r.count(p, "my joke") > 0 {
				t.Fatal("an answer is out before all are in")
			}
			p.Send(fmt.Sprintf(`{"op":"CMSG_ANSWER","text":"my joke %d"}`, i))
		}
		answers := fieldsOf(r.saw(watcher, "SMSG_ANSWERS")).Answers
		vote := func(author int) string {
			return fmt.Sprintf(`{"op":"CMSG_VOTE","answer":%d}`, slices.Index(answers, fmt.Sprint("my joke ", author)))
		}
		watcher.Send(vote(2))
		r.saw(watcher, `"confirmed"`, "CMSG_VOTE")
		for i, author := range []int{1, 0, 0} {
			r.saw(players[i], "SMSG_BALLOT")
			players[i].Send(vote(author))
		}
		r.awaitLine(watcher, time.Time{}, `"match_ended"`, `"scores":[400,200,200]`)
		if said := r.verify(players[1]); !strings.Contains(said.stdout, "every shuffle was honest") {
			t.Errorf("%+v", said)
		}
	})
}
