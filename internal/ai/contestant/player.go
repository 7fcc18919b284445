package contestant

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/ai/subprocess"
)

// Seating tells a player which game it is in.
type Seating struct {
	Game    string        `json:"game"`
	Options games.Options `json:"options"`
	Seat    int           `json:"seat"`
	Seats   int           `json:"seats"`
	Seed    uint64        `json:"seed"`
}

// A Request asks a player to act.
type Request struct {
	Tick        int
	Observation []games.Packet
	// Percept is the same as an array, in a game that has Spaces.
	Percept *games.Percept `json:",omitempty"`
	// Turn is the time for this answer. Left is the match clock, or 0 for none.
	Turn, Left time.Duration
}

// An Answer is a player's inputs, and the time that it took over them.
type Answer struct {
	Inputs []games.Packet
	Took   time.Duration
}

// A Player plays one seat of one match. An error loses it.
type Player interface {
	Act(ctx context.Context, r Request) (Answer, error)
	// Close shows it the end, if there is one, and frees it.
	Close(last []games.Packet)
}

// Start readies a local player, and returns how long that took. log may be nil.
func Start(ctx context.Context, spec Spec, game *games.Type, seating Seating, log io.Writer) (Player, time.Duration, error) {
	began, process := time.Now(), spec.process()
	process.Log = log
	var p Player
	var err error
	switch {
	case spec.Kind == BuiltIn && game.NewBot != nil:
		p = builtIn{game.NewBot(seating.Seat, seating.Seed)}
	case len(spec.Args) == 0:
		err = fmt.Errorf("it cannot play %s here", game.Name)
	case spec.speaksJSON(game):
		p, err = startJSON(spec, process, game, seating)
	default:
		e := &engine{spec: spec, process: process}
		e.settings = gomocup.Settings{Size: seating.Options.Int("size"), Turn: spec.Turn, Match: spec.Match, Info: spec.Info}
		if e.settings.Rule, err = gomocup.ParseRule(seating.Options["rule"]); err == nil {
			p, err = e, e.start(ctx)
		}
	}
	if err != nil {
		return nil, 0, err
	}
	return p, time.Since(began), nil
}

func (r Request) deadline(tolerance time.Duration) time.Time {
	return time.Now().Add(r.Turn + tolerance)
}

type builtIn struct{ games.Bot }

func (b builtIn) Act(_ context.Context, r Request) (Answer, error) {
	began := time.Now()
	return Answer{b.Bot.Act(r.Observation), time.Since(began)}, nil
}

func (builtIn) Close([]games.Packet) {}

// engine is a Gomocup engine, started again whenever its board cannot follow ours.
type engine struct {
	*gomocup.Engine
	spec     Spec
	process  subprocess.Spec
	settings gomocup.Settings
}

func (e *engine) start(ctx context.Context) (err error) {
	e.Close(nil)
	e.Engine, err = gomocup.StartEngine(ctx, e.process, e.settings, time.Now().Add(e.spec.Start))
	return err
}

func (e *engine) Act(ctx context.Context, r Request) (Answer, error) {
	position := gomocup.ReadPosition(r.Observation)
	if !position.ToMove {
		return Answer{}, nil
	}
	if !e.Follows(position.Moves) {
		if err := e.start(ctx); err != nil {
			return Answer{}, err
		}
	}
	began := time.Now()
	inputs, err := e.Move(ctx, position, r.Turn, r.Left, r.deadline(e.spec.Tolerance))
	if errors.Is(err, gomocup.ErrNoSwap2) {
		// It may have made anything of the stones that followed, so it starts afresh.
		err, began = e.start(ctx), time.Now()
		if inputs, position = gomocup.WithoutSwap2(position); err == nil && inputs == nil {
			inputs, err = e.Move(ctx, position, r.Turn, r.Left, r.deadline(e.spec.Tolerance))
		}
	}
	return Answer{inputs, time.Since(began)}, err
}

func (e *engine) Close([]games.Packet) {
	if e.Engine != nil {
		e.Engine.Close()
		e.Engine = nil
	}
}
