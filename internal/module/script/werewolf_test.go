package script_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/verify/sim"
)

func TestWerewolf(t *testing.T) {
	if testing.Short() {
		t.Skip("a script is slow under the race detector")
	}
	kind := load(t, "examples/werewolf")
	if err := gametest.Check(kind, gametest.Options{Matches: 2, Ticks: 30, Seats: 6}); err != nil {
		t.Error(err)
	}

	const seats = 6
	w := sim.New(1, kind)
	w.Seats = true
	host := w.Add("p0", 0).Host(sim.Room{Game: kind.Name, Seats: seats}, sim.Role{})
	for i := 1; i < seats; i++ {
		w.Add(fmt.Sprint("p", i), 0).Join(sim.Role{}, host.Machine)
	}
	formOf := func(p *sim.Process) *games.Form {
		scene, _ := p.Seat.Confirmed()
		return scene.View().Form
	}
	w.Run(3 * time.Second)
	roles := map[string]string{}
	for _, p := range w.Running() {
		roles[p.Machine.Name] = formOf(p).Lines[0].Text
	}
	var wolves []string
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		if strings.Contains(roles[name], "werewolf") {
			wolves = append(wolves, name)
		}
	}
	if len(wolves) != 2 || roles[wolves[0]] != "You are a werewolf, with "+wolves[1]+"." || roles[wolves[1]] != "You are a werewolf, with "+wolves[0]+"." {
		t.Fatalf("the roles are %q", roles)
	}

	// Whatever its role, each sends one move of one size, and is shown as many secrets.
	sent, chosen := map[int][]int{}, map[string]string{}
	w.OnApplied = func(p *sim.Process, applied *room.Applied) {
		for _, in := range applied.Accepted {
			if p == host {
				sent[in.Seat] = append(sent[in.Seat], len(in.Data))
			}
		}
	}
	for _, p := range w.Running() {
		choice := formOf(p).Items()[0]
		if chosen[p.Machine.Name] = choice.Label; p.Input(choice.Send) != nil {
			t.Fatal("a choice was refused")
		}
		if p == host {
			if w.Run(time.Second); !strings.Contains(fmt.Sprint(formOf(p).Lines), "You picked "+choice.Label) {
				t.Errorf("after picking %s, it is told %v", choice.Label, formOf(p).Lines)
			}
		}
	}
	w.Run(4 * time.Second)
	for seat, p := range w.Running() {
		if len(sent[seat]) != 1 || sent[seat][0] != sent[0][0] || p.SecretsRead() != host.SecretsRead() {
			t.Errorf("%s sent %v, and read %d secrets to the host's %d", p.Machine.Name, sent[seat], p.SecretsRead(), host.SecretsRead())
		}
		name, told := p.Machine.Name, fmt.Sprint(formOf(p).Lines)
		vision := chosen[name] + map[bool]string{true: " is a werewolf", false: " is not a werewolf"}[slices.Contains(wolves, chosen[name])]
		if strings.Contains(told, vision) != strings.Contains(roles[name], "seer") || formOf(p).Heading != "Day 1" {
			t.Errorf("%q is told %s under %q", roles[name], told, formOf(p).Heading)
		}
		if !strings.Contains(told, chosen[wolves[0]]+" was eaten") && !strings.Contains(told, chosen[wolves[1]]+" was eaten") {
			t.Errorf("the wolves chose among %v, and the news is %s", chosen, told)
		}
	}
	if w.Err() != nil {
		t.Error(w.Err())
	}
}
