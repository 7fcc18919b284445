package main

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/understudy/understudy/games"
)

// Places and speeds are complex numbers, in millimetres from the centre spot and
// millimetres a step. Red, in the even seats, defends the left.
const (
	rate, seats              = 60, 4
	halfLength, halfWidth    = 1000, 550
	halfGoal                 = 200
	puckRadius, malletRadius = 40, 65
	puckSpeed, malletSpeed   = 50, 40 // at most; together less than the radii, so nothing tunnels
	stickSpeed               = 20
	glide, bounce            = 0.996, 0.88
)

type mallet struct {
	seated, played   bool
	at, target, push complex128
}

type game struct {
	goals          int // to win
	puck, velocity complex128
	mallets        []mallet
	score          [2]int
	wait           int // steps until the puck is in play
	hits           int
}

func newGame(setup games.Setup) (games.Game, error) {
	g := &game{goals: setup.Options.Int("goals"), mallets: make([]mallet, len(setup.Players))}
	for seat, name := range setup.Players {
		if name != "" {
			g.sit(seat)
		}
	}
	g.serve(setup.Match % 2)
	return g, nil
}

// side is -1 for Red and 1 for Blue.
func side(seat int) float64 { return float64(seat%2*2 - 1) }

func (g *game) sit(seat int) {
	home := complex(side(seat)*float64(800-seat/2*250), 0)
	g.mallets[seat] = mallet{seated: true, played: true, at: home, target: home}
}

func (g *game) serve(team int) { g.puck, g.velocity, g.wait = complex(side(team)*250, 0), 0, rate }

func (g *game) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		g.handle(in)
	}
	g.puck, g.velocity = g.puck+g.velocity, g.velocity*glide
	g.wait = max(g.wait-1, 0)
	var present [2]bool
	for seat := range g.mallets {
		if m := &g.mallets[seat]; m.seated {
			present[seat%2] = true
			g.strike(m.at, m.move(seat))
		}
	}
	g.rebound()
	if x := real(g.puck); math.Abs(x) > halfLength+puckRadius {
		conceded := min(max(int(x), 0), 1)
		g.score[1-conceded]++
		out.Send(games.Everyone, games.NewPacket(opGoal, 1-conceded))
		g.serve(conceded)
	}
	for team, goals := range g.score {
		if g.goals > 0 && goals >= g.goals {
			out.Result = g.result(team, fmt.Sprintf("%d to %d", goals, g.score[1-team]))
		} else if present[team] && !present[1-team] {
			out.Result = g.result(team, "the other team left")
		}
	}
}

func (g *game) handle(in games.Input) {
	m, r := &g.mallets[in.Seat], games.Reader{Data: in.Data}
	given := complex(float64(r.Int()), float64(r.Int()))
	switch valid := r.End() == nil; {
	case in.Op == games.OpSeated:
		g.sit(in.Seat)
	case in.Op == games.OpLeft:
		m.seated = false
	case in.Op == games.OpAway:
		m.push = 0
	case in.Op == opAim && valid:
		m.target, m.push = given, 0
	case in.Op == opPush && valid:
		m.target, m.push = m.at, limit(given/100, 1)*stickSpeed
	}
}

// move takes a mallet towards its target, within its own half, and returns its velocity.
func (m *mallet) move(seat int) complex128 {
	target := m.target + m.push
	depth := min(max(real(target)*side(seat), malletRadius/2), halfLength-malletRadius)
	m.target = complex(depth*side(seat), within(imag(target), halfWidth-malletRadius))
	velocity := limit((m.target-m.at)/2, malletSpeed)
	m.at += velocity
	return velocity
}

// strike bounces the puck off a mallet, which is too heavy to notice.
func (g *game) strike(from, velocity complex128) {
	const reach = puckRadius + malletRadius
	apart := g.puck - (from + velocity)
	if g.wait > 0 || cmplx.Abs(apart) >= reach {
		return
	}
	normal := cmplx.Rect(1, cmplx.Phase(apart))
	g.puck = from + velocity + normal*reach
	if closing := real((velocity - g.velocity) * cmplx.Conj(normal)); closing > 0 {
		g.velocity = limit(g.velocity+normal*complex((1+bounce)*closing, 0), puckSpeed)
		g.hits++
	}
}

// rebound keeps the puck off the rails, but for the mouths of the goals.
func (g *game) rebound() {
	x, y, dx, dy := real(g.puck), imag(g.puck), real(g.velocity), imag(g.velocity)
	if rail := within(y, halfWidth-puckRadius); rail != y {
		y, dy = rail, math.Copysign(dy*bounce, -y)
	}
	if rail := within(x, halfLength-puckRadius); rail != x && math.Abs(y) > halfGoal {
		x, dx = rail, math.Copysign(dx*bounce, -x)
	}
	g.puck, g.velocity = complex(x, y), complex(dx, dy)
}

func (g *game) result(winner int, reason string) *games.Result {
	result := &games.Result{Places: make([]int, len(g.mallets)), Scores: make([]int, len(g.mallets)), Reason: reason}
	for seat, m := range g.mallets {
		if m.played {
			result.Places[seat], result.Scores[seat] = 1+(seat+winner)%2, g.score[seat%2]
		}
	}
	return result
}

func within(x, most float64) float64 { return min(max(x, -most), most) }

func limit(v complex128, most float64) complex128 {
	return v * complex(most/max(cmplx.Abs(v), most), 0)
}

func (g *game) Save(w *games.Writer) {
	put := func(vectors ...complex128) {
		for _, v := range vectors {
			w.Uint64(math.Float64bits(real(v)))
			w.Uint64(math.Float64bits(imag(v)))
		}
	}
	put(g.puck, g.velocity)
	for _, m := range g.mallets {
		w.Bool(m.seated)
		w.Bool(m.played)
		put(m.at, m.target, m.push)
	}
	for _, n := range [...]int{g.score[0], g.score[1], g.wait, g.hits} {
		w.Int(n)
	}
}

func (g *game) Load(r *games.Reader) error {
	get := func() complex128 {
		v := complex(math.Float64frombits(r.Uint64()), math.Float64frombits(r.Uint64()))
		if cmplx.IsNaN(v) || cmplx.Abs(v) > math.MaxUint32 {
			r.Fail()
		}
		return v
	}
	g.puck, g.velocity = get(), get()
	for seat := range g.mallets {
		g.mallets[seat] = mallet{r.Bool(), r.Bool(), get(), get(), get()}
	}
	g.score, g.wait, g.hits = [2]int{r.Int(), r.Int()}, r.Int(), r.Int()
	return r.Err()
}
