// Package arena runs tournaments between programs, of any game for two.
package arena

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/elo"
)

// Limits of a tournament.
const (
	MaxPlayers     = 64
	MaxGames       = 1_000_000 // in all
	MaxConcurrency = 256
)

// Rules decide what each game of a tournament is. It resumes only under the same.
type Rules struct {
	Game        string            `json:"game"`
	GameVersion int               `json:"rules"`
	Options     games.Options     `json:"options"`
	Players     []contestant.Spec `json:"players"`
	Gauntlet    bool              `json:"gauntlet"`
	Openings    [][]rules.Point   `json:"openings,omitempty"`
	Seed        uint64            `json:"seed"`
	// MaxTicks ends a game as a draw.
	MaxTicks int `json:"max_ticks"`
}

// A Tournament is rules, and how to carry them out.
type Tournament struct {
	Rules
	Type *games.Type
	// Games is how many each two players play.
	Games       int
	Concurrency int
	// SPRT, unless nil, stops it early. It needs two players.
	SPRT *elo.SPRT
	// Log keeps each program's input and output in the folder.
	Log bool
	// Remotes starts the players that are on other machines.
	Remotes *Lobby
	// OnGame, unless nil, is called after each game, one at a time.
	OnGame func(Outcome)

	mu      sync.Mutex
	folder  *folder
	results map[int]Outcome
	tally   *tally
	boards  map[int]*Board
}

// An Outcome is how one game ended.
type Outcome struct {
	// Number counts from 0. An even number and the next are a pair.
	Number int `json:"game"`
	// First and Second are indexes of players, by seat.
	First  int `json:"first"`
	Second int `json:"second"`
	// Winner is first, second or none.
	Winner  string `json:"winner"`
	Reason  string `json:"reason"`
	Forfeit bool   `json:"forfeit"`
	// Moves counts gomoku's stones, or another game's ticks.
	Moves int `json:"moves"`
}

var winners = [...]string{"first", "second"}

const noWinner = "none"

func (r *Rules) pairings() (pairings [][2]int) {
	for a := range r.Players {
		for b := a + 1; b < len(r.Players) && (a == 0 || !r.Gauntlet); b++ {
			pairings = append(pairings, [2]int{a, b})
		}
	}
	return pairings
}

// Total returns how many games a whole tournament has.
func (t *Tournament) Total() int { return len(t.pairings()) * t.Games }

// fixture is one game. Every pairing plays a pair, from one opening, before the next round.
type fixture struct {
	number, round int
	seats         [2]int
}

func fixtureOf(number int, pairings [][2]int) fixture {
	f := fixture{number: number, round: number / 2 / len(pairings), seats: pairings[number/2%len(pairings)]}
	if number%2 == 1 {
		f.seats[0], f.seats[1] = f.seats[1], f.seats[0]
	}
	return f
}

// Open takes a folder, and the results that an earlier run left in it.
func (t *Tournament) Open(dir string) (err error) {
	t.results, t.boards, t.tally = map[int]Outcome{}, map[int]*Board{}, newTally(len(t.Players))
	var earlier []Outcome
	if t.folder, earlier, err = openFolder(dir, &t.Rules); err != nil {
		return err
	}
	pairings := t.pairings()
	for _, o := range earlier {
		if o.Number < 0 || fixtureOf(o.Number, pairings).seats != [2]int{o.First, o.Second} {
			t.folder.close()
			return fmt.Errorf("the results in %s do not fit its tournament; use another --out", dir)
		}
		t.count(o)
	}
	return nil
}

// Close frees the folder.
func (t *Tournament) Close() { t.folder.close() }

func (t *Tournament) count(o Outcome) {
	if _, counted := t.results[o.Number]; counted {
		return
	}
	t.results[o.Number] = o
	t.tally.addGame(o)
	if other, ok := t.results[o.Number^1]; ok {
		t.tally.addPair(o, other, t.SPRT)
	}
}

// Finished reports whether nothing is left to play.
func (t *Tournament) Finished() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.next(0) == t.Total()
}

// next returns the first game from a number on that is still to be played, or Total.
func (t *Tournament) next(from int) int {
	total := t.Total()
	for ; from < total && t.tally.verdict == ""; from++ {
		if _, played := t.results[from]; !played {
			return from
		}
	}
	return total
}

// Run plays the games that are left. A game that ctx cuts short is not counted.
func (t *Tournament) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	pairings, total, cursor := t.pairings(), t.Total(), 0
	var workers sync.WaitGroup
	for range min(t.Concurrency, total) {
		workers.Go(func() {
			for ctx.Err() == nil {
				t.mu.Lock()
				number := t.next(cursor)
				cursor = number + 1
				t.mu.Unlock()
				if number == total {
					return
				}
				if err := t.playAndKeep(ctx, fixtureOf(number, pairings)); err != nil {
					cancel(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

func (t *Tournament) playAndKeep(ctx context.Context, f fixture) error {
	m := &match{Tournament: t, fixture: f}
	outcome, err := m.play(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if err := t.folder.keep(outcome, m.record(outcome)); err != nil {
		return fmt.Errorf("the result cannot be saved: %w", err)
	}
	t.mu.Lock()
	t.count(outcome)
	t.mu.Unlock()
	if t.OnGame != nil {
		t.folder.mu.Lock()
		defer t.folder.mu.Unlock()
		t.OnGame(outcome)
	}
	return nil
}

func (t *Tournament) startPlayer(ctx context.Context, spec contestant.Spec, seating contestant.Seating, log io.Writer) (contestant.Player, time.Duration, error) {
	if spec.Kind != contestant.Remote {
		return contestant.Start(ctx, spec, t.Type, seating, log)
	}
	if t.Remotes == nil {
		return nil, 0, errors.New("there is no lobby for remote players")
	}
	return t.Remotes.start(ctx, spec, seating, t.GameVersion)
}
