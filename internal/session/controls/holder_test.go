package controls

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/relic"
)

// walk strikes a key at these milliseconds, for relic's walker, which takes five ticks to a cell.
// It returns the cells covered, and the longest stop on the way in ticks.
func walk(t *testing.T, strikes []int, phase int, step bool) (cells, longestStop int) {
	t.Helper()
	game, key := openRoad(t)
	at := func() int { v := game.View(0); return v.Sprites[len(v.Sprites)-1].X }
	var h Holder
	var inputs []games.Input
	start, last, stop := at(), at(), 0
	for ms := range 4000 {
		now, packets := time.Unix(1000, 0).Add(time.Duration(ms)*time.Millisecond), []games.Packet(nil)
		if slices.Contains(strikes, ms) {
			packets = h.Strike(key, now, step)
		} else if ms%20 == phase%20 { // as often as the screen looks
			packets = h.Expire(now)
		}
		for _, p := range packets {
			inputs = append(inputs, games.Input{Packet: p})
		}
		if ms%games.TickMillis != phase {
			continue
		}
		game.Step(inputs, &games.Output{})
		if inputs, stop = nil, stop+1; at() != last {
			last, longestStop, stop = at(), max(longestStop, stop-1), 0
		}
	}
	return (last - start) / games.SubCells, longestStop
}

func openRoad(t *testing.T) (games.Game, games.Key) {
	options, _ := relic.Type().Resolve(map[string]string{"size": "64", "objects": "16"})
	for seed := range uint64(100) {
		game, err := relic.Type().New(games.Setup{Players: []string{"ann"}, Options: options, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		v := game.View(0)
		ahead := v.Cells[len(v.Cells)/2:][:v.Width/2]
		if len(v.Sprites) == 1 && !slices.ContainsFunc(ahead, func(c games.Cell) bool { return c.Art != "grass" }) {
			key, _ := Find(&v, "right")
			return game, key
		}
	}
	t.Fatal("no seed has an open road")
	return nil, games.Key{}
}

func held(delay, every, until int) []int {
	strikes := []int{0}
	for ms := delay; ms < until; ms += every {
		strikes = append(strikes, ms)
	}
	return strikes
}

func TestWalkingWithNoReleases(t *testing.T) {
	for _, c := range []struct {
		name            string
		strikes         []int
		step            bool
		least, most     int
		longestStopping int
	}{
		{"a tap", []int{0}, false, 2, 2, 0},
		{"a tap with shift", []int{0}, true, 1, 1, 0},
		{"later taps are one cell each", []int{0, 700, 1400}, false, 4, 4, 13},
		{"held, 250 ms and 30 a second", held(250, 33, 1500), false, 8, 9, 0},
		{"held, 500 ms and 30 a second", held(500, 33, 1500), false, 7, 8, 3},
		{"held, 500 ms and 12 a second", held(500, 83, 1500), false, 7, 8, 3},
		{"held, 660 ms and 25 a second", held(660, 40, 1500), false, 6, 8, 7},
	} {
		for phase := 0; phase < games.TickMillis; phase += 3 {
			if cells, stop := walk(t, c.strikes, phase, c.step); cells < c.least || cells > c.most || stop > c.longestStopping {
				t.Fatalf("%s, phase %d: %d cells, and a stop of %d ticks", c.name, phase, cells, stop)
			}
		}
	}
}

func TestTheOlderKeyTakesOver(t *testing.T) {
	key := func(name string, press, release games.Opcode) games.Key {
		return games.Key{Name: name, Press: games.Packet{Op: press}, Release: games.Packet{Op: release}}
	}
	up, left, shield := key("up", 1, 9), key("left", 2, 9), key("s", 3, 8)
	var h Holder
	var sent []games.Opcode
	for _, p := range slices.Concat(
		h.Down(up), h.Down(up), h.Down(left), h.Down(shield), h.Up("left"), h.Down(left), h.Up("up"), h.Up("up"), h.ReleaseAll(),
	) {
		sent = append(sent, p.Op)
	}
	if got := fmt.Sprint(sent); got != "[1 2 3 1 2 8 9]" {
		t.Errorf("sent %s", got)
	}
}
