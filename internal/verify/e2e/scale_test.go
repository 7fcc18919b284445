package e2e

import (
	"fmt"
	"testing"
	"time"
)

func TestTwentyFourPeersInThreeGroups(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		// A third of them play, which keeps this quick.
		r := w.botRig(options{Peers: 24, HostArgs: []string{"--groups", "3"}, ChatEvery: time.Second, Idle: true, Args: func(number int) []string {
			return []string{fmt.Sprint("--bot=", number%3 == 0)}
		}})
		grouped := func(members int) (now roles) {
			r.must(r.AwaitRoles(t.Context(), func(agreed roles) bool {
				now = agreed
				return len(now.Members) == members && len(now.Groups) == 3 && !now.Fork
			}))
			return now
		}
		now := grouped(24)
		for _, group := range now.Groups {
			if head := group[0]; head != now.Coordinator && head != now.Backup {
				r.find(head).Kill()
				break
			}
		}
		grouped(23)
		r.find("coordinator").Kill()
		grouped(22)
		if !r.status(r.find("coordinator")).Playing {
			t.Error("no match is under way")
		}
		r.pass()
	})
}

func relicWorld(objects string) options {
	return options{Game: "relic", Peers: 3, HostArgs: []string{"--set", "objects=" + objects}}
}

func TestJoiningAWorldOf100000Objects(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(relicWorld("100000"))
		r.play(10)
		joiner := r.add("join", r.participant().State().Addr, "--bot")
		r.play(15)
		if status := r.status(joiner); !status.Playing || status.Options["objects"] != "100000" {
			t.Errorf("it joined another world: %+v", status)
		}
		r.pass()
		r.noTickMissed()
	})
}
