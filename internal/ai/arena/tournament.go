// Package arena runs tournaments between programs, of any game for two or more.
package arena

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/elo"
	"github.com/understudy/understudy/internal/ai/gomocup"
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
	Openings    []gomocup.Opening `json:"openings,omitempty"`
	Seed        uint64            `json:"seed"`
	// MaxTicks ends a game as a draw.
	MaxTicks int `json:"max_ticks"`
	// Seats is the number at a table, or 0 for two, which keeps the first release's fingerprints.
	Seats int `json:"seats,omitempty"`
}

// A Tournament is rules, and how to carry them out.
type Tournament struct {
	Rules
	Type *games.Type
	// Digest names the game's module, if it is one, in replays.
	Digest string
	// Games is how many each table plays: a multiple of its size.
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

	chosen      [][]int // See tables.
	emptyRounds int     // See opening.
	programs    *programs

	mu      sync.Mutex
	folder  *folder
	results map[int]Outcome
	tally   *tally
	gallery
}

// Open takes a folder, and the results that an earlier run left in it.
func (t *Tournament) Open(dir string) (err error) {
	t.results, t.tally = map[int]Outcome{}, newTally(len(t.Players))
	t.gallery = gallery{boards: map[int]*Board{}, behind: map[*watcher]chan struct{}{}}
	var earlier []Outcome
	if t.folder, earlier, err = openFolder(dir, &t.Rules); err != nil {
		return err
	}
	if err = t.resume(earlier); err != nil {
		t.folder.close()
	}
	return err
}

func (t *Tournament) resume(earlier []Outcome) (err error) {
	t.emptyRounds = 1
	for _, o := range earlier {
		if o.Number < 0 || !slices.Equal(t.fixture(o.Number).players, o.Players) {
			return fmt.Errorf("the results in %s do not fit its tournament; use another --out", t.folder.dir)
		}
		if o.Course == "" { // An earlier release began that round, from an empty board.
			t.emptyRounds = max(t.emptyRounds, t.fixture(o.Number).round+1)
			t.recall(&o)
		}
		t.count(o)
	}
	if t.programs, err = t.openPrograms(len(earlier) > 0); errors.Is(err, ErrChanged) {
		return fmt.Errorf("%w; use another --out", err)
	}
	return err
}

// Close frees the folder.
func (t *Tournament) Close() { t.folder.close() }

func (t *Tournament) count(o Outcome) {
	if _, counted := t.results[o.Number]; counted {
		return
	}
	t.results[o.Number] = o
	t.tally.addGame(o)
	t.recent = slices.Insert(t.recent[:min(len(t.recent), recentGames-1)], 0, o)
	set := make([]Outcome, t.TableSize())
	for i := range set {
		var played bool
		if set[i], played = t.results[o.Number-o.Number%len(set)+i]; !played {
			return
		}
	}
	t.tally.addSet(set)
	t.tally.test(t.SPRT)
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
	stale := t.SPRT != nil && t.tally.repeatsInARow >= t.staleAfter()
	for ; from < total && t.tally.verdict == "" && !stale; from++ {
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
	total, cursor := t.Total(), 0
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
				if err := t.playAndKeep(ctx, t.fixture(number)); err != nil {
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
	outcome, files, err := m.play(ctx)
	if err = cmp.Or(ctx.Err(), t.programs.check(), err); err != nil {
		return err
	}
	if err := t.folder.keep(outcome, files); err != nil {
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
