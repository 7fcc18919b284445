package arena

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/net/transport"
)

// silenceLimit is how long a remote player waits on an arena that says nothing.
const silenceLimit = 20 * time.Second

// An Offer is this machine's player, in an arena on another.
type Offer struct {
	Arena, Listen, Password string
	Game                    *games.Type
	Player                  contestant.Spec
	// Seats is the most copies of the program that the arena may run at once.
	Seats  int
	Notify func(string)
}

// Run plays until the tournament is over or ctx ends.
func (o Offer) Run(ctx context.Context) error {
	var arenaKey sync.Map
	notes := make(chan note, 4*MaxConcurrency)
	endpoint, err := listen(o.Listen, func(_ *transport.Endpoint, from string, n note) {
		if _, ok := arenaKey.Load(from); ok && len(notes) < cap(notes) {
			notes <- n
		}
	})
	if err != nil {
		return err
	}
	defer endpoint.Close()
	key, err := endpoint.Probe(ctx, o.Arena)
	if err != nil {
		return err
	}
	arenaKey.Store(key, true)
	ctx, cancel := context.WithCancel(ctx)
	var playing sync.WaitGroup
	defer playing.Wait()
	defer cancel()

	hello := note{
		Type: "hello", Name: o.Player.Name, Proof: proof(secretFor(o.Password, key), endpoint.Key()),
		Game: o.Game.Name, Rules: o.Game.Rules, Seats: o.Seats,
		Build: hashFiles(slices.DeleteFunc(o.Player.Files(), func(f contestant.File) bool { return !f.IsCode })...),
	}
	send(endpoint, key, hello)
	seats, heardAt, welcomed := map[uint64]chan note{}, time.Now(), false
	for beat := time.Tick(helloEvery); ; {
		var n note
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-beat:
			if silence := time.Since(heardAt); silence > silenceLimit || !welcomed && silence > silenceLimit/4+helloEvery {
				return fmt.Errorf("no arena at %s has a place for %s; check the address, and that nobody else has that name", o.Arena, o.Player.Name)
			}
			send(endpoint, key, hello)
			continue
		case n = <-notes:
		}
		reply := func(answer contestant.Answer, err error) {
			r := note{Type: "answer", Seat: n.Seat, Answer: &answer, Late: errors.Is(err, subprocess.ErrTimeout)}
			if err != nil {
				r.Error = err.Error()
			}
			send(endpoint, key, r)
		}
		switch seat := seats[n.Seat]; {
		case n.Type == "done":
			return nil
		case n.Type == "refuse":
			return errors.New(plain.Text(n.Error))
		case n.Type == "welcome":
			if heardAt = time.Now(); !welcomed {
				welcomed = true
				o.Notify("playing in the arena at " + o.Arena + " as " + o.Player.Name)
			}
		case n.Type == "start" && len(seats) >= o.Seats:
			reply(contestant.Answer{}, fmt.Errorf("its peer runs at most %d games at once", o.Seats))
		case n.Type == "start" && seat == nil && n.Seating != nil && n.Clock != nil:
			requests := make(chan note, 2)
			seats[n.Seat] = requests
			playing.Go(func() { o.playSeat(ctx, n, requests, reply) })
		case seat != nil && n.Request != nil && len(seat) < cap(seat):
			if seat <- n; n.Type == "close" {
				delete(seats, n.Seat)
			}
		}
	}
}

func (o Offer) playSeat(ctx context.Context, start note, requests <-chan note, reply func(contestant.Answer, error)) {
	options, err := o.Game.Resolve(start.Seating.Options)
	seat, seats := start.Seating.Seat, start.Seating.Seats
	seatFits := seat >= 0 && seat < seats && seats >= o.Game.MinSeats && seats <= o.Game.MaxSeats
	if err != nil || start.Seating.Game != o.Game.Name || start.Rules != o.Game.Rules || !seatFits {
		reply(contestant.Answer{}, fmt.Errorf("its peer plays %s, rules version %d", o.Game.Name, o.Game.Rules))
		return
	}
	spec := o.Player
	spec.Clock, start.Seating.Options = *start.Clock, options
	p, took, err := contestant.Start(ctx, spec, o.Game, *start.Seating, nil)
	if reply(contestant.Answer{Took: took}, err); err != nil {
		return
	}
	for {
		select {
		case <-ctx.Done():
			p.Close(nil)
			return
		case n := <-requests:
			if n.Type == "close" {
				p.Close(n.Request.Observation)
				return
			}
			reply(p.Act(ctx, *n.Request))
		}
	}
}
