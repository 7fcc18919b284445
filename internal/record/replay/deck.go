package replay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/understudy/understudy/games"
)

// TicksPerSecond is the pace of a match.
const TicksPerSecond = 1000 / games.TickMillis

const slowest, fastest = 0.25, 64

// A Deck is a Player with a viewer's controls.
type Deck struct {
	*Player
	Paused bool
	Speed  float64
	// Seat is whose screen is shown, or games.Watcher.
	Seat int
	// Jumps counts seeks, across which nothing should glide or sound.
	Jumps int

	at   time.Time
	owed float64 // ticks
}

// NewDeck starts playing at normal speed.
func NewDeck(p *Player) *Deck { return &Deck{Player: p, Speed: 1, Seat: games.Watcher} }

// Advance plays up to a moment. A game too slow for the speed falls behind rather than piling up.
func (d *Deck) Advance(now time.Time) error {
	if !d.Paused && !d.at.IsZero() {
		d.owed += min(now.Sub(d.at).Seconds(), 0.25) * d.Speed * TicksPerSecond
	}
	ticks := int(d.owed)
	d.at, d.owed = now, d.owed-float64(ticks)
	err := d.Seek(d.Tick() + ticks)
	d.Paused = d.Paused || d.Tick() == d.LastTick
	return err
}

// Jump seeks. An error shows in the next Advance.
func (d *Deck) Jump(tick int) {
	_ = d.Seek(tick)
	d.Jumps++
}

// Do carries out a control by its name, and ignores any other word.
func (d *Deck) Do(control string) {
	switch control {
	case "pause":
		if d.Paused = !d.Paused; d.Tick() == d.LastTick {
			d.Jump(d.FirstTick)
		}
	case "faster":
		d.Speed = min(d.Speed*2, fastest)
	case "slower":
		d.Speed = max(d.Speed/2, slowest)
	case "back":
		d.Jump(d.Tick() - 5*TicksPerSecond)
	case "forward":
		d.Jump(d.Tick() + 5*TicksPerSecond)
	case "previous":
		d.Paused = true
		d.Jump(d.moveBefore())
	case "next":
		d.Paused = true
		d.Jump(d.moveAfter())
	case "seat":
		played := d.SeatedAt(d.LastTick)
		for d.Seat++; d.Seat < len(played) && played[d.Seat] == ""; {
			d.Seat++
		}
		if d.Seat >= len(d.Players) {
			d.Seat = games.Watcher
		}
	}
}

func (s Step) hasMove() bool {
	for _, in := range s.Inputs {
		if in.Op >= games.FirstOpcode {
			return true
		}
	}
	return false
}

func (d *Deck) moveBefore() int {
	tick := d.FirstTick
	for _, s := range d.Steps {
		if s.Tick < d.Tick() && s.hasMove() {
			tick = s.Tick
		}
	}
	return tick
}

func (d *Deck) moveAfter() int {
	for _, s := range d.Steps {
		if s.Tick > d.Tick() && s.hasMove() {
			return s.Tick
		}
	}
	return d.LastTick
}

// A Position is where a deck's controls stand.
type Position struct {
	Tick   int     `json:"tick"`
	Paused bool    `json:"paused"`
	Speed  float64 `json:"speed"`
	Seat   int     `json:"seat"`
}

// Position returns what Restore needs.
func (d *Deck) Position() Position { return Position{d.Tick(), d.Paused, d.Speed, d.Seat} }

// Restore goes back to a position, or as near as the replay allows.
func (d *Deck) Restore(p Position) {
	d.Paused, d.Speed, d.Seat = p.Paused, min(max(p.Speed, slowest), fastest), min(max(p.Seat, games.Watcher), len(d.Players)-1)
	d.Jump(p.Tick)
}

// Viewpoint names whose screen is shown.
func (d *Deck) Viewpoint() string {
	if d.Seat == games.Watcher {
		return "a watcher"
	}
	return cmp.Or(d.SeatedAt(d.Tick())[d.Seat], d.SeatedAt(d.LastTick)[d.Seat])
}

// Ending says in words why the recording stops.
func (r *Replay) Ending() string {
	switch {
	case r.Damage != nil:
		return "the file is damaged from here on"
	case r.End == nil:
		return "the file is cut short here"
	case r.Void:
		return r.End.Outcome + " (void: its fork has yielded)"
	}
	return r.End.Outcome
}

// Clock writes ticks as minutes and seconds.
func Clock(ticks int) string {
	seconds := ticks / TicksPerSecond
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
