package main

import (
	"math/cmplx"

	"github.com/understudy/understudy/games"
)

// botReach is how far ahead of its mallet a bot aims, which keeps it slower than a hand.
const botReach = 55

// A bot shoots when the puck is in its half and it is its team's nearest, and otherwise guards the goal.
type bot struct {
	seat   int
	random games.Rand
}

func (b *bot) Act(observation []games.Packet) []games.Packet {
	r := &games.Reader{Data: observation[0].Data}
	// The table is turned so that the bot's own goal is on the right.
	turn := complex(side(b.seat), 0)
	place := func() complex128 { return turn * complex(float64(r.Int()), float64(r.Int())) }
	puck, velocity := place(), place()
	r.Int() // The score does not change how it plays.
	r.Int()
	var own complex128
	partner := cmplx.Inf()
	for range r.Count(seats) {
		if seat, at := r.Int(), place(); seat == b.seat {
			own = at
		} else if seat%2 == b.seat%2 {
			partner = at
		}
	}
	target := complex(halfLength-2*malletRadius, within(imag(puck)/3, halfGoal))
	if soon := puck + 3*velocity; real(soon) > -puckRadius && cmplx.Abs(puck-own) <= cmplx.Abs(puck-partner) {
		target = b.attack(own, soon)
	}
	target = turn * (own + limit(target-own, botReach))
	return []games.Packet{games.NewPacket(opAim, int(real(target)), int(imag(target)))}
}

// attack gets behind the puck, and then drives through it. An unsteady hand frees one that is stuck.
func (b *bot) attack(own, puck complex128) complex128 {
	shake := complex(float64(b.random.Below(81)-40), float64(b.random.Below(81)-40))
	fromGoal := cmplx.Rect(1, cmplx.Phase(puck+halfLength))
	behind := puck + fromGoal*(puckRadius+2*malletRadius)
	isBehind := real((own-puck)*cmplx.Conj(fromGoal)) > 0.7*cmplx.Abs(own-puck)
	if noRoom := real(behind) > halfLength-malletRadius; isBehind || noRoom {
		return puck + shake
	}
	if cmplx.Abs(own-puck) < 3*malletRadius && real(own) < real(puck) {
		return behind + complex(0, within(1e3*(imag(own-puck)+0.5), 4*malletRadius)) // Round it, not through it.
	}
	return behind + shake
}
