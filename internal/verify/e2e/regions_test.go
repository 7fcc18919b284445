package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/verify/cluster"
)

func TestAWorldOutlivesTheCoordinatorOfItsBusiestRegion(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Game: "relic", Regions: "2x2", Peers: 6, Hot: true, HostArgs: []string{"--set=size=48", "--set=seed=1"}})
		r.Run(t.Context(), []cluster.Step{{Who: "coordinator", At: 3 * time.Second}}, 8*time.Second)
		if v := r.pass(); v.Crossings == 0 || v.Failovers == 0 || v.TicksMissed > 0 || v.Objects == 0 || v.Players != 6 {
			t.Errorf("the verdict:\n%v", v)
		}
	})
}

// A standing is where a player of relic is, and its score.
type standing struct{ X, Y, Score int }

func (r *rig) standing(p *peer) standing {
	r.t.Helper()
	var seen struct {
		Observation []struct {
			Seat    int
			Players []struct {
				standing
				Seat int
			}
		}
	}
	for range 100 { // Its seat is taken a tick before the game has it.
		since := time.Now()
		p.Send(`{"op":"OBSERVATION"}`)
		r.must(json.Unmarshal(r.awaitLine(p, since, `"event":"observation"`).Line, &seen))
		for _, update := range seen.Observation {
			for _, player := range update.Players {
				if player.Seat == update.Seat && player.Seat >= 0 {
					return player.standing
				}
			}
		}
		time.Sleep(oneWay)
	}
	r.t.Fatalf("%v does not see itself", p)
	return standing{}
}

// earn has a bot play until it has points, and then comes back as a person who stands still.
func (r *rig) earn(args ...string) (*peer, standing) {
	r.t.Helper()
	bot := r.add(append(args, "--bot")...)
	r.saw(bot, "SMSG_VERDICT", `"won":true`)
	bot.Stop(os.Interrupt)
	p := r.comeBack(bot, args...)
	was := r.standing(p)
	if was.Score == 0 {
		r.t.Fatal("a player who quit came back with no points")
	}
	return p, was
}

func (r *rig) comeBack(p *peer, args ...string) *peer {
	r.t.Helper()
	return r.ready(r.launch(cluster.Spec{Args: args, DataDir: p.DataDir, Number: p.Number}))
}

func (w *world) quietRig() *rig {
	return w.own(newRig(w.t, options{StandIn: w.standIn, ChatEvery: -1}, cluster.New))
}

func TestAWorldIsResumedAfterAllHaveLeft(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.quietRig()
		host := r.add("host", "relic", "--regions=2x2", "--private")
		if got := r.finish("join", host.State().Addr, "--json"); got.status == 0 {
			t.Error("a private world let in a peer with no invite")
		}
		p, was := r.earn("join", host.State().Invite)
		p.Send(`{"op":"CHAT","text":"far and wide"}`)
		r.saw(host, `"event":"chat"`, "far and wide")
		p.Send(`{"op":"PAUSE"}`)
		r.saw(p, "cannot be paused")
		r.await("the leaderboard has the player", func() bool {
			leaders := r.status(host).World.Leaders
			return len(leaders) == 1 && leaders[0].Name == p.String() && leaders[0].Points == was.Score
		})
		// The host goes first, so the save that counts is the other's.
		host.Stop(os.Interrupt)
		late := r.add("join", r.status(p).Invite)
		late.Stop(os.Interrupt)
		p.Stop(os.Interrupt)
		again := r.comeBack(p, "host", "--resume")
		if now, status := r.standing(again), r.status(again); now != was || status.Region == nil || !status.Locked || !strings.Contains(status.Fragile, "would not outlive") {
			t.Errorf("it left as %+v, and is back as %+v, with the status %+v", was, now, status.Status)
		}
	})
}

func TestAServerReopensAWorldThatHasEmptied(t *testing.T) {
	for _, flag := range []string{"--regions=2x2", "--set=time=0"} {
		t.Run(flag, func(t *testing.T) {
			virtually(t, func(t *testing.T, w *world) {
				r, dir := w.quietRig(), t.TempDir()
				serve := func() (*standIn, string) {
					server := w.start([]string{"serve", "relic", flag, "--json", "--listen=127.0.0.1:0", "--data-dir", dir}, os.Stderr)
					var ready struct{ Addr string }
					r.must(json.NewDecoder(server).Decode(&ready))
					return server, ready.Addr
				}
				server, addr := serve()
				p, was := r.earn("join", addr)
				if time.Sleep(15 * time.Second); r.status(p).Peers[0].Name != "server" {
					t.Errorf("the server has left its only player: %+v", r.status(p).Peers)
				}
				for _, restart := range []bool{false, true} {
					p.Stop(os.Interrupt)
					if time.Sleep(15 * time.Second); restart {
						server.stop()
						server.Wait()
						server, addr = serve()
					}
					if p = r.comeBack(p, "join", addr); r.standing(p) != was {
						t.Errorf("restart: %v; it left as %+v, and is back as %+v", restart, was, r.standing(p))
					}
				}
			})
		})
	}
}

func TestAWorldThatCannotBeIsRefusedInWords(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		for want, args := range map[string][]string{
			"COLUMNSxROWS": {"relic", "--regions=4"}, "from 1 to 32": {"relic", "--regions=33x1"}, "cannot be played as a world": {"gomoku", "--regions=2x2"},
			"judged by reach": {"relic", "--regions=2x2", "--set=arbiter=first"}, "cannot be over 256": {"relic", "--regions=2x2", "--set=size=300"},
			"never ends": {"relic", "--regions=2x2", "--set=time=60"},
		} {
			if got := w.finish(slices.Concat([]string{"host", "--json"}, args)...); got.status != 2 || !strings.Contains(got.stderr, want) {
				t.Errorf("%v ends as %+v", args, got)
			}
		}
	})
}
