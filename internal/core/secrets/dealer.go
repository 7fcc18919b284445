// Package secrets deals a room's hidden cards with no trusted device. docs/secrets.md has the scheme.
//
// It is pure. A [Dealer] is public and replicated: it wraps the game, and all that it knows came as inputs, so
// snapshots, saves and replays need nothing new. A [Holder] is one device's private part, which
// reads a confirmed Dealer and answers it. An [Audit] redoes a match from the seeds that its end published.
package secrets

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
)

// Waits, in ticks.
const (
	// stuckAfter is how long dealing may stand still before the game's clock stops, and screens say why.
	stuckAfter = 75
	// closeWithin is how long a result waits for the seeds.
	closeWithin = 50
)

// maxDeferred is how many inputs may wait for the first seeds before moves are refused.
const maxDeferred = 256

// A Dealer is a match's secrets as everyone sees them.
type Dealer struct {
	kind *games.Type
	state
	// encoded is the state as saved, or nil if it may have changed.
	encoded []byte
	// claims are what devices have asserted since the last takeClaims.
	claims []claim
	// eyes, unless nil, read what has been shown to a seat.
	eyes func(seat int, s *slot) (games.Value, bool)
	// proven has the latest sealed moves that were sound, since prediction runs each several times.
	proven map[string]bool
}

type state struct {
	company
	// generations are the sets of seeds, oldest first. Only the last may be a draft.
	generations []*generation
	// draftAge counts the steps for which the last has been a draft or, if it has not, for which one has been called for.
	draftAge int

	slots            []*slot // by secret
	last, lastSealed games.Secret
	jobs             []*job
	lastJob          int
	// reveals are the calls of Reveal that the rules await.
	reveals [][]games.Secret
	// idle counts the steps since dealing last advanced, while there is some to do.
	idle int

	// deferred are inputs for the rules, which take no step while there are no seeds.
	deferred []games.Input
	// dispute says why the hand cannot be trusted, or is "".
	dispute string
	// closing counts the steps since the match ended, and result is what it ended with, if anything.
	closing int
	result  *games.Result
}

// New starts a match of any game, with a Dealer if it HasSecrets.
func New(t *games.Type, setup games.Setup) (games.Game, error) {
	if !t.HasSecrets {
		return t.New(setup)
	}
	if err := t.CheckPlay(); err != nil {
		return nil, err
	}
	d := &Dealer{kind: t}
	for _, name := range setup.Players {
		d.seats = append(d.seats, seat{name: name})
	}
	return dealer.New(t, setup, d)
}

// Of returns a game's Dealer, or nil.
func Of(game games.Game) *Dealer {
	if table := dealer.Of(game); table != nil {
		d, _ := table.Dealer.(*Dealer)
		return d
	}
	return nil
}

// steps returns how many steps last about so many ticks.
func (d *Dealer) steps(ticks int) int { return ticks * max(d.kind.Rate*games.TickMillis/1000, 1) }

// Step implements dealer.Dealer.
func (d *Dealer) Step(inputs []games.Input, out *games.Output, rules dealer.Rules) {
	d.encoded = nil
	var admitted []games.Input
	for _, in := range inputs {
		if d.admit(&in, out) {
			admitted = append(admitted, in)
		}
	}
	if d.closing > 0 {
		d.close(out)
		return
	}
	d.reviewTable()
	d.reviewSeeds()
	if d.current() < 0 {
		d.deferInputs(admitted)
	} else if admitted = slices.Concat(d.deferred, d.revealed(), admitted); len(admitted) > 0 || !d.stuck() {
		d.deferred = nil
		dealer.Follow(d, len(d.seats), rules(admitted, out), out)
	}
	d.startJobs()
	d.sweep()
	if d.idle = min(d.idle+1, d.steps(longestIdle)); !d.halted() && d.current() >= 0 && !d.hasWork() {
		d.idle = 0
	}
	if out.Result != nil && !out.Result.Failed {
		d.result, out.Result, d.closing = out.Result, nil, 1
		d.close(out)
	}
}

// admit reports whether an input is for the rules.
func (d *Dealer) admit(in *games.Input, out *games.Output) bool {
	switch {
	case in.Op == OpMessage:
		d.hear(*in)
		return false
	case in.Op == OpNews:
		d.hearRoom(*in)
		return false
	case in.Op < games.FirstOpcode:
		d.noteSeat(*in)
		return true
	}
	problem := d.whyNotNow()
	mayWait := d.current() < 0 && len(d.deferred) < maxDeferred && dealer.ReadMove(d.kind, in.Packet) == nil
	if problem == "" || d.closing == 0 && (mayWait || in.Op == d.kind.Declared().Resign) {
		problem = d.takeMove(in)
	}
	if problem != "" {
		dealer.Refuse(d.kind, *in, problem, out)
	}
	return problem == ""
}

// whyNotNow returns why the rules can be given no move, or "".
func (d *Dealer) whyNotNow() string {
	switch {
	case d.closing > 0:
		return "the match has ended"
	case d.current() < 0:
		return "the devices are still agreeing on keys"
	case d.halted():
		return "the hand cannot go on just now"
	}
	return ""
}

// deferInputs keeps each move, and of the room's news the latest of each kind for each seat.
func (d *Dealer) deferInputs(inputs []games.Input) {
	for _, in := range inputs {
		d.deferred = slices.DeleteFunc(d.deferred, func(old games.Input) bool {
			return old.Op == in.Op && old.Seat == in.Seat && (in.Op < games.FirstOpcode || in.Op == d.kind.Declared().Resign)
		})
		d.deferred = append(d.deferred, games.Input{Packet: games.Packet{Op: in.Op, Data: slices.Clone(in.Data)}, Seat: in.Seat})
	}
}

// halted reports whether no seed may be used.
func (d *Dealer) halted() bool { return len(d.awaited) > 0 || d.dispute != "" }

func (d *Dealer) stuck() bool { return d.halted() || d.idle >= d.steps(stuckAfter) }

// close gives the result once the seeds are out, or have been waited for.
func (d *Dealer) close(out *games.Output) {
	if d.closing++; d.Closed() {
		out.Result = d.result
	}
}

// Hurried reports whether devices are answering one another, so that each wait for a confirmation counts.
func (d *Dealer) Hurried() bool { return !d.stuck() && (d.current() < 0 || d.hasWork()) }

// Closing reports whether the match has ended, though its result may still wait.
func (d *Dealer) Closing() bool { return d.closing > 0 }

// Closed reports whether the match has ended, and no more seeds are expected.
func (d *Dealer) Closed() bool {
	expected := func(g *generation) bool {
		return slices.ContainsFunc(allSeeds, func(seed int) bool { return d.owes(g, seed) && len(d.workers(g, seed)) > 0 })
	}
	return d.closing > 0 && (d.closing > d.steps(closeWithin) || !slices.ContainsFunc(d.generations, expected))
}

// owes reports whether a seed should be published, and has not been.
func (d *Dealer) owes(g *generation, seed int) bool {
	return d.closing > 0 && !d.kind.KeepsSecrets && g.complete() && !g.inherited && !g.published[seed]
}

// Known implements dealer.Dealer.
func (d *Dealer) Known(seat int) games.Known {
	known := games.Known{}
	for _, s := range d.slots {
		switch shown := s.isShown(seat); {
		case s.forgotten:
		case s.revealed, shown && s.public:
			known[s.secret] = s.value
		case shown && d.eyes != nil:
			if value, ok := d.eyes(seat, s); ok {
				known[s.secret] = value
			}
		}
	}
	return known
}
