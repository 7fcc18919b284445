// Package gametest checks that a game keeps the promises of package games, on
// which failover and rollback depend. Call [Check] from a test.
package gametest

import (
	"cmp"
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
)

// Options shape a check. The zero value is a good start.
type Options struct {
	// Seed chooses the inputs. The same seed finds the same failure.
	Seed uint64
	// Matches is how many to play; default 4.
	Matches int
	// Ticks is the most that each lasts; default 500.
	Ticks int
	// Seats is the number in each; by default it varies, up to 8.
	Seats int
	// Set gives game options, as --set does.
	Set map[string]string
}

// A Failure is a promise that a game broke.
type Failure struct {
	// Match and Tick count from 0. Tick is the first at which it showed.
	Match, Tick int
	// Problem says what went wrong, and what to look for.
	Problem string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("match %d, tick %d: %s", f.Match, f.Tick, f.Problem)
}

// Check plays matches of random, hostile and bots' inputs on several copies of
// a game. It checks that the copies agree, also through Save and Load, through
// rollback, and when one is viewed and observed; that packets have the fields
// declared; and that no input or damaged snapshot causes a panic. What goes
// wrong in play is returned as a [*Failure].
//
// A game with secrets gets a plain dealer, which is slow in every other match and now and then
// deals again. No seat's view or observation may depend on a secret that it was not shown.
//
// A loaded game must equal the original in every field. Tag one on which no
// outcome depends, such as a buffer, with `understudy:"cache"`.
//
// A game that has a Close method is closed when it is no longer needed.
func Check(t *games.Type, o Options) error {
	if err := checkType(t); err != nil {
		return err
	}
	options, err := t.Resolve(o.Set)
	if err != nil {
		return err
	}
	if o.Seats != 0 && (o.Seats < t.MinSeats || o.Seats > t.MaxSeats) {
		return fmt.Errorf("%s cannot have %d seats; use %d to %d", t.Name, o.Seats, t.MinSeats, t.MaxSeats)
	}
	random := games.Rand(o.Seed)
	for n := range cmp.Or(o.Matches, 4) {
		seats := cmp.Or(o.Seats, t.MinSeats+random.Below(max(min(t.MaxSeats, 8)-t.MinSeats, 0)+1))
		setup := games.Setup{Players: make([]string, seats), Options: options, Seed: random.Uint64(), Match: n}
		for seat := range seats {
			if seat < t.MinSeats || random.Below(4) > 0 {
				setup.Players[seat] = fmt.Sprint("player ", seat)
			}
		}
		m := match{rules: t, kind: dealer.Plain(t, 1+n%2*slowestDealer), setup: setup, random: games.Rand(random.Uint64())}
		if problem := m.play(cmp.Or(o.Ticks, 500)); problem != nil {
			return &Failure{Match: n, Tick: m.tick, Problem: problem.Error()}
		}
	}
	return nil
}
