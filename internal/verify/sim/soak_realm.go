package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/room"
)

// SoakRealm plays one random world of regions, whose objects and players are counted at every step and in
// every save. Faults that come one at a time must leave it playing; others may freeze regions, and no more.
// Either way it is then resumed from its last save.
func SoakRealm(seed uint64) *Realm {
	w := New(seed, relic.Type())
	shape := []games.Regions{{Columns: 2, Rows: 1}, {Columns: 2, Rows: 2}, {Columns: 3, Rows: 1}}[w.Below(3)]
	settings := room.Settings{Strategy: room.Strategies[max(w.Below(6)-3, 0)], Groups: []int{0, 0, 2}[w.Below(3)]}
	r := w.NewRealm(Room{Settings: settings, Game: "relic", Seats: []int{4, 16}[w.Below(2)], Options: map[string]string{"size": "48", "objects": "2048"}}, shape)
	r.Counting, w.Jitter = true, w.Between(0, 5*time.Millisecond)
	if w.Chance(0.5) {
		w.Loss, w.Duplicate, w.Reorder = 0.02, 0.01, 0.01
	}
	for range min(4+w.Below(4), shape.Count()*r.Plan.Seats*3/4) {
		m := r.AddSettler(w.Between(time.Millisecond, 25*time.Millisecond))
		m.Drift = w.Below(200) - 100
	}
	r.SettleAll()
	r.demand("everyone plays, under three stewards", r.Sound)
	gentle := w.Chance(0.5)
	for range 4 {
		if r.strike(gentle); gentle {
			r.demand("the world recovers", r.Sound)
		}
		w.Run(w.Between(0, 2*time.Second))
	}
	w.Heal()
	if saves := r.Saves; gentle {
		r.demandOneChat()
		r.demand("the world is saved", func() bool { return r.Saves > saves })
	} else {
		w.Run(5 * time.Second)
	}
	for _, s := range r.Settlers() {
		s.Crash()
	}
	w.Run(time.Second) // What was on its way is of the last world, which a real one would tell by its id.
	r.SettleAll()
	r.demand("the saved world is played again", r.Sound)
	return r
}

// SettleAll has the first machine open the world, and the others join it.
func (r *Realm) SettleAll() {
	r.Settle(r.Machines[0], Role{}, nil)
	for _, m := range r.Machines[1:] {
		r.Run(r.Between(0, 200*time.Millisecond))
		r.Settle(m, Role{}, r.Machines[0])
	}
}

func (r *Realm) demand(what string, done func() bool) {
	if !r.RunUntil(40*time.Second, done) {
		for _, s := range r.Settlers() {
			if s.Player != nil {
				r.Logf("%s: %q", s, s.Player.Trouble())
			}
		}
		r.Failf("it is not so that %s", what)
	}
}

// isCrowdedOut reports whether a player is told that its region is full, and others do have all the seats of one that it is in.
func (r *Realm) isCrowdedOut(s *Settler) bool {
	seated := map[int]int{}
	for _, other := range r.Settlers() {
		if other.Playing() {
			region, _ := other.Player.Region()
			if seated[region]++; seated[region] == r.Plan.Seats && s.Rooms[region] != nil {
				return strings.Contains(s.Player.Trouble(), "full")
			}
		}
	}
	return false
}

// Sound reports whether every player has a seat if there is one, and every room that anyone is in has only running voters, and enough to lose one.
func (r *Realm) Sound() bool {
	running := r.Settlers()
	for _, s := range running {
		if s.Player != nil && !s.Playing() && !r.isCrowdedOut(s) {
			return false
		}
		for region, m := range s.Rooms {
			if m.State() == nil || m.Stalled() > time.Second/4 || len(running) >= 3 && len(m.State().Voters) < 3 {
				return false
			}
			for _, id := range m.State().Voters {
				voter := m.State().Member(id)
				if other := r.byKey[voter.Key].Settler; other == nil || other.Rooms[region] == nil || other.Rooms[region].Self() != id {
					return false
				}
			}
		}
	}
	return true
}

// strike makes one fault. A gentle one costs no room its majority.
func (r *Realm) strike(gentle bool) {
	running := r.Settlers()
	if len(running) < 2 {
		return
	}
	victim := running[r.Below(len(running))]
	if leaders := slices.DeleteFunc(slices.Clone(running), func(s *Settler) bool { return !s.leads() }); len(leaders) > 0 && r.Chance(0.6) {
		victim = leaders[r.Below(len(leaders))]
	}
	m := victim.Machine
	switch r.Below(3) {
	case 0:
		side := []*Machine{m}
		if other := running[r.Below(len(running))]; !gentle {
			side = append(side, other.Machine)
		}
		r.Logf("%s is cut off, in a side of %d", victim, len(side))
		r.Partition(side...)
		r.Run(r.Between(time.Second/2, 14*time.Second))
		r.Heal()
		return
	case 1:
		victim.Quit()
		r.demand("a leaver is done", func() bool { return m.Settler == nil })
	default:
		victim.Crash()
	}
	r.Run(r.Between(0, 3*time.Second))
	if others := r.Settlers(); len(others) > 0 {
		r.Settle(m, Role{}, others[r.Below(len(others))].Machine)
	}
}

func (s *Settler) leads() bool {
	for _, m := range s.Rooms {
		if m.State() != nil && m.Leading() {
			return true
		}
	}
	return false
}

// demandOneChat has each say a line, which all must hear once, and in one order.
func (r *Realm) demandOneChat() {
	running := r.Settlers()
	for i, s := range running {
		s.Heard = nil
		_ = s.Say(s.String(), fmt.Sprint("line ", i)) // It is then not heard.
	}
	r.demand("all hear the same chat", func() bool {
		return !slices.ContainsFunc(running, func(s *Settler) bool { return len(s.Heard) != len(running) || !slices.Equal(s.Heard, running[0].Heard) })
	})
}
