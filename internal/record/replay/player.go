package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/secrets"
)

const (
	firstKeyframeGap = 250
	maxKeyframeBytes = 32 << 20
)

// A Player runs a replay's game, and compares its hashes with those recorded.
// Its errors follow a file's name, and are final.
type Player struct {
	*Replay
	start    func() (games.Game, error) // gives the game at FirstTick
	timeline *rollback.Timeline
	tick     int
	output   games.Output
	err      error
	// audit is nil unless a room dealt the match secrets. Only a player that is verifying checks them.
	audit     *secrets.Audit
	verifying bool

	// keyframes[i] is the state at FirstTick + i*gap, or nil if that cannot be loaded. With a gap of 0 only the first is kept.
	keyframes     [][]byte
	gap, keyBytes int
}

// Play starts the game, which must be of the recorded name and rules.
func (r *Replay) Play(t *games.Type) (p *Player, err error) {
	p = &Player{Replay: r, tick: r.FirstTick, gap: firstKeyframeGap}
	defer p.contain(&err)
	if t.Name != r.Game || t.Rules != r.Rules {
		return nil, fmt.Errorf("is of %s with version %d of its rules, not %s with version %d", r.Game, r.Rules, t.Name, t.Rules)
	}
	rate := rollback.RateOf(t)
	if recorded := max(r.Rate, rollback.OneStepATick); recorded != rate {
		return nil, fmt.Errorf("was played at %d steps a second, and %s now takes %d", recorded, t.Name, rate)
	}
	setup := r.Setup()
	if setup.Options, err = t.Resolve(setup.Options); err == nil && (len(r.Players) < t.MinSeats || len(r.Players) > t.MaxSeats) {
		err = fmt.Errorf("%s cannot have %d seats", t.Name, len(r.Players))
	}
	p.start = func() (games.Game, error) {
		own := setup
		own.Players = slices.Clone(setup.Players)
		game, err := p.deal(t, own)
		if err == nil && r.State != nil {
			err = game.Load(&games.Reader{Data: r.State})
		}
		return game, err
	}
	var game games.Game
	if err == nil {
		game, err = p.start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be started: %w", err)
	}
	p.timeline = rollback.New(game, rate, r.FirstTick)
	p.keep()
	return p, p.compare()
}

// deal starts a game under the dealer that it was recorded with.
func (p *Player) deal(t *games.Type, setup games.Setup) (games.Game, error) {
	if p.PlainDealer {
		return dealer.Plain(t, 1).New(setup)
	}
	game, err := secrets.New(t, setup)
	if d := secrets.Of(game); d != nil {
		p.audit = &secrets.Audit{}
		for _, step := range p.Steps {
			p.audit.Scan(step.Inputs)
		}
		p.audit.Illuminate(d)
	}
	return game, err
}

// Verify plays a whole replay. A file that is merely cut short passes.
func (r *Replay) Verify(t *games.Type) error {
	_, err := r.Prove(t)
	return err
}

// Prove is Verify, and also returns what was found of the shuffles, if a room made any. To have cheated or withheld a seed is an error.
func (r *Replay) Prove(t *games.Type) (*secrets.Verdict, error) {
	if r.Damage != nil {
		return nil, r.Damage
	}
	p, err := r.Play(t)
	if err != nil {
		return nil, err
	}
	p.gap, p.verifying = 0, true
	if err := p.Seek(r.LastTick); err != nil {
		return nil, err
	}
	if result := cmp.Or(p.output.Result, &games.Result{}); r.End != nil && (!slices.Equal(result.Places, r.End.Places) || !slices.Equal(result.Scores, r.End.Scores)) {
		return nil, errors.New("records another result than the game gives")
	}
	if p.audit == nil {
		return nil, nil
	}
	verdict := p.audit.Verdict(secrets.Of(p.Current()), r.FirstTick == 0 && r.Missing() == 0)
	if verdict.Blames {
		err = fmt.Errorf("has the right hashes, but %v", verdict)
	}
	return &verdict, err
}

// Tick returns how many ticks have been played.
func (p *Player) Tick() int { return p.tick }

// Current returns the game, for reading. A module's methods may panic.
func (p *Player) Current() games.Game { return p.timeline.Confirmed() }

// View returns the screen of a seat or of games.Watcher, with nothing to press.
func (p *Player) View(seat int) (view games.View, err error) {
	defer p.contain(&err)
	if p.err == nil {
		view = p.Current().View(seat)
		view.Keys, view.Pick = nil, 0
	}
	return view, p.err
}

// Seek goes to a tick, or as near as the replay does.
func (p *Player) Seek(tick int) (err error) {
	defer p.contain(&err)
	tick = min(max(tick, p.FirstTick), p.LastTick)
	i := min((tick-p.FirstTick)/max(p.gap, 1), len(p.keyframes)-1)
	for i > 0 && p.keyframes[i] == nil {
		i--
	}
	if at := p.FirstTick + i*p.gap; p.err == nil && (tick < p.tick || at > p.tick) {
		p.load(p.keyframes[i], at)
	}
	for p.err == nil && p.tick < tick {
		p.err = p.step()
	}
	return p.err
}

// load goes to a saved state or, with none, to the start.
func (p *Player) load(state []byte, tick int) {
	game, err := p.Current(), error(nil)
	if state == nil {
		game, err = p.start()
	} else {
		err = game.Load(&games.Reader{Data: state})
	}
	if err != nil {
		panic(err)
	}
	p.timeline, p.tick, p.output.Result = rollback.New(game, p.timeline.Rate(), tick), tick, nil
}

func (p *Player) step() error {
	p.tick++
	switch seam := p.seamOver(p.tick); {
	case seam != nil && seam.tick == p.tick:
		p.load(seam.state, p.tick)
	case seam != nil:
	case p.output.Result != nil:
		return fmt.Errorf("goes on after tick %d, where the game ends", p.tick-1)
	default:
		var inputs []games.Input
		if i, found := slices.BinarySearchFunc(p.Steps, p.tick, func(s Step, tick int) int { return s.Tick - tick }); found {
			inputs = p.Steps[i].Inputs
		}
		p.output.Messages = p.output.Messages[:0]
		p.timeline.Confirm(inputs, &p.output)
		if p.audit != nil && p.verifying {
			p.audit.Check(secrets.Of(p.Current()))
		} else if p.audit != nil {
			p.audit.Skip(secrets.Of(p.Current()))
		}
	}
	if p.gap > 0 && p.tick == p.FirstTick+len(p.keyframes)*p.gap {
		p.keep()
	}
	return p.compare()
}

func (p *Player) compare() error {
	i, found := slices.BinarySearchFunc(p.checks, p.tick, func(c check, tick int) int { return c.tick - tick })
	if found && p.checks[i].hash != p.timeline.Hash() && p.checks[i].hash != p.wideHash() {
		return fmt.Errorf("differs at tick %d: the game's hash is %016x, and %016x was recorded; the game is not deterministic, or its rules have changed", p.tick, p.timeline.Hash(), p.checks[i].hash)
	}
	return nil
}

// wideHash is the hash as release 0.1.0 recorded it, with all of each Int.
func (p *Player) wideHash() uint64 {
	w := games.Writer{Wide: true}
	p.Current().Save(&w)
	return xxhash.Sum64(w.Data)
}

// keep adds a keyframe, and drops every other one when they take too much space.
func (p *Player) keep() {
	var w games.Writer
	var state []byte
	if p.Current().Save(&w); w.Err() == nil {
		state = append([]byte{}, w.Data...)
	}
	p.keyframes, p.keyBytes = append(p.keyframes, state), p.keyBytes+len(state)
	if p.keyBytes <= maxKeyframeBytes || len(p.keyframes) < 3 {
		return
	}
	all := p.keyframes
	p.keyframes, p.keyBytes, p.gap = nil, 0, 2*p.gap
	for i := 0; i < len(all); i += 2 {
		p.keyframes, p.keyBytes = append(p.keyframes, all[i]), p.keyBytes+len(all[i])
	}
}

// contain turns a game's panic, or a module's trap, into an error.
func (p *Player) contain(err *error) {
	if fault := recover(); fault != nil {
		p.err = fmt.Errorf("makes its game fail at tick %d: %v", p.tick, fault)
		*err = p.err
	}
}
