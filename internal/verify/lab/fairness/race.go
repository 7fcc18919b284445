package fairness

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
)

const (
	servers       = 2
	users         = 20
	width, height = 320, 240
	stepsPerTurn  = 5
)

func serverOf(user int) int { return user % servers }

// A race is everything that the users do in one run. Nothing that a server
// decides changes it, so it is drawn up before any server hears of it.
type race struct {
	setting
	seed      uint64
	meanDelay [users]int64
	// known is each user's last report before begin, which all servers hold.
	known      [users]message
	begin, end int64
	// arrivals are the users' messages from then on, as they reach a server.
	arrivals []event

	first     contest.Claim // By true time.
	contested bool
}

// jitter varies a delay by up to 10%.
func jitter(random *games.Rand, mean int64) int64 {
	return mean*9/10 + int64(random.Below(int(mean/5)+1))
}

func longest(mean int64) int64 { return mean * 11 / 10 }

func distance(v contest.Vector) int64 { return max(v.X, -v.X) + max(v.Y, -v.Y) }

// A walker's position is relative to the object.
type walker struct {
	random   games.Rand
	at, last contest.Vector // Now, and at the last report.
	now      int64
	steps    int
}

// step moves one unit: 70% towards the object, 12% to each side, 6% back.
func (w *walker) step(took int64) {
	w.now += took
	w.steps++
	ahead := contest.Vector{X: -min(max(w.at.X, -1), 1)}
	if max(w.at.Y, -w.at.Y) > max(w.at.X, -w.at.X) {
		ahead = contest.Vector{Y: -min(max(w.at.Y, -1), 1)}
	}
	switch roll := w.random.Below(100); {
	case roll < 6:
		ahead = contest.Vector{X: -ahead.X, Y: -ahead.Y}
	case roll < 18:
		ahead = contest.Vector{X: -ahead.Y, Y: ahead.X}
	case roll < 30:
		ahead = contest.Vector{X: ahead.Y, Y: -ahead.X}
	}
	w.at = contest.Vector{X: w.at.X + ahead.X, Y: w.at.Y + ahead.Y}
}

func newRace(s setting, seed uint64) *race {
	r := &race{setting: s, seed: seed, first: contest.Claim{Made: contest.Never}}
	random := games.Rand(seed)
	var walkers [users]walker
	for user := range walkers {
		w := &walkers[user]
		w.random = games.Rand(random.Uint64())
		for w.at == (contest.Vector{}) {
			w.at = contest.Vector{X: int64(w.random.Below(width) - width/2), Y: int64(w.random.Below(height) - height/2)}
		}
		// Users' turns are not in step with one another.
		w.last, w.now = w.at, int64(random.Below(int(s.turn)))
		r.meanDelay[user] = s.nearest + int64(random.Below(int(s.farthest-s.nearest)+1))
	}
	r.findFirst(walkers)
	path := longest(s.farthest) + longest(s.link)
	r.begin, r.end = r.first.Made-path-s.turn, r.first.Made+path
	if s.lossPct > 0 {
		r.end += 4 * s.turn // For repeats.
	}
	r.arrivals = make([]event, 0, users*((r.end-r.begin)/s.turn+2))
	for user, w := range walkers {
		r.script(user, w, &random)
	}
	return r
}

func (r *race) findFirst(walkers [users]walker) {
	second, pace := contest.Never, r.turn/stepsPerTurn
	for user, w := range walkers {
		for w.at != (contest.Vector{}) && w.now+distance(w.at)*pace <= r.first.Made+r.turn/2 {
			w.step(pace)
		}
		switch {
		case w.at != contest.Vector{}:
		case w.now < r.first.Made:
			second, r.first = r.first.Made, contest.Claim{Who: user, Made: w.now}
		default:
			second = min(second, w.now)
		}
	}
	r.contested = second-r.first.Made <= r.turn/2
}

// script adds a user's messages: a report each turn and, from its arrival on,
// its claim each turn.
func (r *race) script(user int, w walker, random *games.Rand) {
	offset := int64(random.Below(int(2*r.clockError)+1)) - r.clockError
	send := func(at int64, m message) {
		if arrives := at + jitter(random, r.meanDelay[user]); random.Below(100) >= r.lossPct {
			r.arrivals = append(r.arrivals, event{at: arrives, to: serverOf(user), message: m})
		}
	}
	r.known[user] = message{user: user, stamp: w.now + offset, position: w.at}
	for w.now < r.end && w.at != (contest.Vector{}) {
		if w.step(r.turn / stepsPerTurn); w.steps%stepsPerTurn != 0 || w.at == (contest.Vector{}) {
			continue
		}
		velocity := contest.Vector{X: w.at.X - w.last.X, Y: w.at.Y - w.last.Y}
		m := message{kind: report, user: user, stamp: w.now + offset, position: w.at, velocity: velocity}
		if w.last = w.at; w.now < r.begin {
			r.known[user] = m
		} else {
			send(w.now, m)
		}
	}
	for at := w.now; at < r.end; at += r.turn {
		send(at, message{kind: claim, user: user, stamp: w.now + offset})
	}
}
