package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/rollback"
)

const (
	// stepPolls is two million jumps and calls: a fraction of a second.
	stepPolls  = 200
	setupPolls = 1000
	never      = math.MaxInt64
	maxSaved   = 16 << 20
)

// progress is the part of a match that is kept outside the engine.
type progress struct {
	// step counts those taken. The engine need not be called before wake, unless someone acts.
	step, wake int64
	// digest is of the state, as of the last action of a game of turns, or the last whole second.
	digest uint64
	// saved is the script's own saved form, or nil if it has changed since.
	saved []byte
	// shown is likewise the state that clients get, with whose turn it is.
	shown *shown
}

type shown struct {
	State json.RawMessage
	Turn  []int
}

// A game is one match. It is a games.Rewinder.
type game struct {
	*rules
	seats int
	// history is nil until the engine is needed. The match is then in saved.
	history *history
	progress
	// marked is what to rewind to, or nil. Its memory is copied only once a step needs the engine.
	marked    *progress
	markedIn  *history
	viewError error
	// orders are of the last step, and known is what the seat that is being viewed can read.
	orders []games.Order
	known  games.Known
}

func (r *rules) newGame(setup games.Setup) (games.Game, error) {
	g := &game{rules: r, seats: len(setup.Players), history: newHistory(r.program)}
	call := request("start", setup.Players, setup.Options, fmt.Sprint(setup.Seed), setup.Match)
	if _, err := g.history.engine.Call(call, setupPolls); err != nil {
		return nil, r.lines.explain(err) // A new engine fails alike on every peer.
	}
	g.history.keep(call)
	return g, nil
}

// running returns the history, after loading the saved form if it must.
func (g *game) running() (*history, error) {
	if g.history == nil {
		h, call := newHistory(g.program), request("load", string(g.saved))
		if _, err := h.engine.Call(call, setupPolls); err != nil {
			h.engine.Close()
			return nil, err
		}
		h.keep(call)
		g.history = h
	}
	return g.history, nil
}

// read makes a call that changes nothing.
func (g *game) read(into any, parts ...any) error {
	h, err := g.running()
	if err != nil {
		return err
	}
	if err = ask(h.engine, request(parts...), setupPolls, into); err != nil {
		h.undo(true)
	}
	return err
}

type stepAnswer struct {
	// Wake is the next step that has work of its own, or 0 for none.
	Wake int64
	// Refused, unless nil, is all that counts of the answer.
	Refused *struct {
		Index  int
		Reason string
	}
	Events []struct {
		Seat int
		Name string
		Data json.RawMessage
	}
	Result *games.Result
	Orders []games.Order
}

func (g *game) Step(inputs []games.Input, out *games.Output) {
	g.step++
	moves := g.encode(inputs)
	for len(moves) > 0 || g.step >= g.wake {
		answer, err := g.advance(moves)
		if err != nil {
			out.Result = &games.Result{Failed: true, Reason: g.lines.explain(err).Error()}
			return
		}
		if answer.Refused == nil {
			g.tell(answer, moves, out)
			return
		}
		refused := moves[answer.Refused.Index]
		out.Send(refused.seat, texts(opRefused, answer.Refused.Reason, refused.op.Name))
		if refused.secret < 0 {
			g.orders = append(g.orders, games.Order{Kind: games.Forget, Of: []games.Secret{refused.secret}})
		}
		moves = slices.Delete(moves, answer.Refused.Index, answer.Refused.Index+1)
	}
}

// advance runs a step. If that is refused or fails, it leaves no trace.
//
// Time and memory run out a little sooner or later, by an engine's history. So one that runs
// short gives way to a new one, whose verdict is the same on every peer.
func (g *game) advance(moves []move) (answer stepAnswer, err error) {
	answer, err = g.try(moves, stepPolls-stepPolls/8)
	if failure := (*Failure)(nil); !errors.As(err, &failure) || !failure.Exhausted || g.history == nil {
		return answer, err
	}
	if err := g.save(); err != nil {
		return answer, err
	}
	g.dropEngine()
	return g.try(moves, stepPolls)
}

func (g *game) try(moves []move, polls int) (answer stepAnswer, err error) {
	h, err := g.running()
	if err != nil {
		return answer, err
	}
	if g.marked != nil && g.markedIn == nil {
		h.mark()
		g.markedIn = h
	}
	call := request("step", g.step, moves)
	if g.step == 1 {
		polls = setupPolls // It may set the match up again, now that it knows who plays.
	}
	err = ask(h.engine, call, polls, &answer)
	if refused := answer.Refused; err == nil && refused != nil && (refused.Index < 0 || refused.Index >= len(moves) || moves[refused.Index].op == nil) {
		err = &Failure{Text: "it refused what was no action"}
	}
	if err != nil || answer.Refused != nil {
		h.undo(err != nil)
	} else {
		h.keep(call)
		g.saved, g.shown = nil, nil
	}
	return answer, err
}

func (g *game) dropEngine() {
	if g.history != nil && g.history != g.markedIn {
		g.history.engine.Close()
	}
	g.history = nil
}

// tell passes on what a step did. In a game of turns, that includes the new state.
func (g *game) tell(answer stepAnswer, moves []move, out *games.Output) {
	g.orders = append(g.orders, answer.Orders...)
	if g.wake = answer.Wake; g.wake == 0 {
		g.wake = never
	}
	for _, e := range answer.Events {
		out.Send(min(max(e.Seat, games.Everyone), g.seats-1), texts(opEvent, e.Name, string(e.Data)))
	}
	if r := answer.Result; r != nil && (len(r.Places) != g.seats || r.Scores != nil && len(r.Scores) != g.seats) {
		answer.Result = &games.Result{Failed: true, Reason: "the rules: a result needs a place for each seat"}
	}
	if out.Result = answer.Result; !g.kind.RealTime || g.step%int64(rollback.RateOf(g.kind)) == 0 {
		now, err := g.show()
		if err != nil {
			out.Result = &games.Result{Failed: true, Reason: g.lines.explain(err).Error()}
			return
		}
		if g.digest = xxhash.Sum64(now.State); !g.kind.RealTime {
			out.Send(games.Everyone, texts(opState, string(now.State)))
		}
	}
	for _, m := range moves {
		if m.op != nil && !m.op.Analogue {
			out.Send(m.seat, texts(opDone, m.op.Name))
		}
	}
	for seat := range g.seats {
		if !g.kind.RealTime && out.Result == nil && slices.Contains(g.shown.Turn, seat) {
			out.Send(seat, games.Packet{Op: opTurn})
		}
	}
}

func texts(op games.Opcode, values ...string) games.Packet {
	var w games.Writer
	for _, text := range values {
		w.Text(text)
	}
	return games.Packet{Op: op, Data: w.Data}
}

// A move is an action or, with no op, the room's news of a seat.
type move struct {
	seat   int
	op     *games.Op
	secret games.Secret
	text   []byte
}

func (m move) MarshalJSON() ([]byte, error) { return m.text, nil }

var seatNews = map[games.Opcode]string{games.OpSeated: "seated", games.OpAway: "away", games.OpBack: "back", games.OpLeft: "left", games.OpIdentity: "identity"}

// encode drops what the script has not declared.
func (g *game) encode(inputs []games.Input) (moves []move) {
	for _, in := range inputs {
		i, r := int(in.Op)-int(firstAction), games.Reader{Data: in.Data}
		switch news := seatNews[in.Op]; {
		case in.Op == games.OpRevealed:
			moves = append(moves, revealedMove(in))
		case in.Op == games.OpNewDeal:
			moves = append(moves, move{seat: in.Seat, text: request(in.Seat, "new deal")})
		case in.Seat < 0 || in.Seat >= g.seats:
		case i >= 0 && i < len(g.kind.Inputs):
			if op := &g.kind.Inputs[i]; opjson.Fits(op, in.Data) {
				moves = append(moves, move{in.Seat, op, in.Secret, fmt.Appendf(nil, `[%d,{%s},%d]`, in.Seat, opjson.Append(nil, op, in.Data), in.Secret)})
			}
		case in.Op == games.OpIdentity:
			who := games.ReadIdentity(in.Data)
			moves = append(moves, move{seat: in.Seat, text: request(in.Seat, news, who.ID, who.Owner)})
		case news != "":
			moves = append(moves, move{seat: in.Seat, text: request(in.Seat, news, r.Text(len(in.Data)))})
		}
	}
	return moves
}

func (g *game) show() (*shown, error) {
	if g.shown == nil {
		var now shown
		if err := g.read(&now, "show"); err != nil {
			return nil, err
		}
		g.shown = &now
	}
	return g.shown, nil
}

// Observe gives every seat the whole state, and its own secrets.
func (g *game) Observe(seat int) []games.Packet {
	now, err := g.show()
	if err != nil {
		return nil // The next step that looks says why.
	}
	packets := []games.Packet{texts(opState, string(now.State))}
	if g.kind.HasSecrets {
		packets = append(packets, texts(opSecrets, string(g.knownJSON())))
	}
	if slices.Contains(now.Turn, seat) {
		packets = append(packets, games.Packet{Op: opTurn})
	}
	return packets
}

func (g *game) save() error {
	if g.saved != nil {
		return nil
	}
	var text string
	if err := g.read(&text, "save"); err != nil {
		return err
	}
	g.saved = []byte(text)
	return nil
}

func (g *game) Save(w *games.Writer) {
	if err := g.save(); err != nil {
		w.Fail(g.lines.explain(err))
	} else if len(g.saved) > maxSaved {
		w.Fail(fmt.Errorf("its state is over %d MB", maxSaved>>20))
	}
	w.Int64(g.step)
	w.Int64(g.wake)
	w.Uint64(g.digest)
	w.Bytes(g.saved)
}

func (g *game) Load(r *games.Reader) error {
	loaded := progress{step: r.Int64(), wake: r.Int64(), digest: r.Uint64(), saved: bytes.Clone(r.Bytes(maxSaved))}
	if r.End() != nil || !json.Valid(loaded.saved) || loaded.step < 0 {
		return games.ErrMalformed
	}
	g.forgetMark()
	g.dropEngine()
	g.progress = loaded
	return nil
}

func (g *game) forgetMark() {
	if g.markedIn != nil && g.markedIn != g.history {
		g.markedIn.engine.Close()
	}
	g.marked, g.markedIn = nil, nil
}

func (g *game) Mark() {
	g.forgetMark()
	g.marked = new(g.progress)
}

func (g *game) Rewind() {
	if h := g.markedIn; h != nil {
		g.dropEngine()
		g.history = h
		h.rewind()
	}
	g.progress = *g.marked
	g.forgetMark()
}

// Hash lags the state by up to a second in a real-time game, since reading the state costs more than a step.
func (g *game) Hash() uint64 {
	var w games.Writer
	w.Int64(g.step)
	w.Uint64(g.digest)
	return xxhash.Sum64(w.Data)
}

// Close frees the engine at once; otherwise the collector does.
func (g *game) Close() error {
	g.forgetMark()
	g.dropEngine()
	return nil
}
