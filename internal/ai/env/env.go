// Package env steps games on request, with no network and no waiting, for
// training AIs. docs/ais.md has the protocol.
package env

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/runner"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/jsonio"
)

const (
	// maxEnvs limits the environments of one process.
	maxEnvs = 4096
	// maxRepeat limits the ticks of one step.
	maxRepeat = 10_000
	// maxLine has room for a saved state of relic's largest world.
	maxLine = 8 << 20
	// maxKnown limits the lists of inputs that are remembered, and maxKnownBytes the text of each.
	maxKnown, maxKnownBytes = 256, 1024
)

// Config describes the episodes.
type Config struct {
	Type    *games.Type
	Options games.Options
	// Players is the number of seats. The last Bots of them are the built-in AI's.
	Players, Bots int
	// Seed is that of the first reset that names none; each next one adds 1.
	Seed uint64
	// Retries lets a seat move again after an illegal move. Otherwise it loses.
	Retries bool
}

// callers is the number of seats that the caller plays.
func (c *Config) callers() int { return c.Players - c.Bots }

type request struct {
	Op      string            `json:"op"`
	Env     int               `json:"env"`
	Seed    *uint64           `json:"seed"`
	Match   uint16            `json:"match"`
	Inputs  []json.RawMessage `json:"inputs"`
	Actions []int             `json:"actions"`
	Ticks   int               `json:"ticks"`
	Arrays  bool              `json:"arrays"`
	State   []byte            `json:"state"`
	Envs    int               `json:"envs"`
	Packed  []byte            `json:"packed"`
	// These are for batch_reset.
	Seeds   []*uint64 `json:"seeds"`
	Mask    []bool    `json:"mask"`
	Version int       `json:"version"`
	// Next is for load.
	Next *uint64 `json:"next,string"`
}

type server struct {
	Config
	spaces   games.Spaces
	percept  *games.Percept // Scratch; nil for a game with no Spaces.
	episodes map[int]*episode
	batch    batch
	// known spares parsing the few inputs that a policy sends again and again.
	known  map[string][]games.Packet
	answer []byte
}

func newServer(cfg Config) *server {
	s := &server{Config: cfg, episodes: map[int]*episode{}}
	if cfg.Type.Spaces != nil {
		s.spaces = cfg.Type.Spaces(cfg.Options, cfg.Players)
		s.percept = s.spaces.NewPercept()
	}
	return s
}

// Serve answers each line of in on out, until in ends.
func Serve(cfg Config, in io.Reader, out io.Writer) (err error) {
	defer runner.Contain(&err)
	s := newServer(cfg)
	write := func(answer []byte) {
		if err == nil {
			_, err = out.Write(answer)
		}
	}
	refuse := func(err error) { write(session.AppendError(nil, "input", err)) }
	jsonio.EachLineUpTo(maxLine, in, func(line []byte) {
		if answer, err := s.handle(line); err != nil {
			refuse(err)
		} else {
			write(answer)
		}
	}, refuse)
	return err
}

// handle returns an answer that is valid until the next. A refused request changes nothing.
func (s *server) handle(line []byte) ([]byte, error) {
	var r request
	if err := json.Unmarshal(line, &r); err != nil {
		return nil, fmt.Errorf(`the line is not a request such as {"op":"reset","seed":1}: %w`, err)
	}
	op := strings.ToLower(r.Op)
	needsSpaces := r.Arrays || r.Actions != nil || strings.HasPrefix(op, "batch_")
	switch {
	case r.Env < 0 || r.Env >= maxEnvs:
		return nil, fmt.Errorf("env must be from 0 to %d", maxEnvs-1)
	case needsSpaces && s.percept == nil:
		return nil, fmt.Errorf("%s declares no actions or arrays; step it with inputs", s.Type.Name)
	}
	switch op {
	case "spec":
		return s.describeSpec(), nil
	case "reset":
		return s.reset(r)
	case "step":
		return s.step(r)
	case "save":
		return s.save(r)
	case "load":
		return s.load(r)
	case "view":
		return s.view(r)
	case "batch_reset":
		return s.resetBatch(r)
	case "batch_step":
		return s.stepBatch(r)
	}
	return nil, fmt.Errorf("unknown op %.20q; use reset or step, or spec, view, save, load, batch_reset or batch_step", r.Op)
}

// put makes an episode that of an environment.
func (s *server) put(env int, e *episode) {
	if old := s.episodes[env]; old != nil {
		old.Close()
	}
	s.episodes[env] = e
}

func (s *server) reset(r request) ([]byte, error) {
	seed := s.Seed
	if r.Seed != nil {
		seed = *r.Seed
	}
	e, err := s.newEpisode(seed, int(r.Match))
	if err != nil {
		return nil, err
	}
	if e.deal(); r.Match != 0 {
		e.awaitCaller()
	}
	s.Seed = seed + 1
	s.put(r.Env, e)
	e.settle(s.percept)
	return s.describe(e, r.Arrays, false), nil
}

var errNoEpisode = errors.New("no episode is under way; send reset")

func (s *server) step(r request) ([]byte, error) {
	e := s.episodes[r.Env]
	switch {
	case e == nil || e.Over():
		return nil, errNoEpisode
	case len(r.Inputs) > s.callers():
		return nil, fmt.Errorf("inputs has %d entries, and you play %d seats; give a list of inputs for each", len(r.Inputs), s.callers())
	case r.Actions != nil && (r.Inputs != nil || len(r.Actions) != s.callers()):
		return nil, fmt.Errorf("actions needs a number for each of your %d seats, and no inputs beside it", s.callers())
	case r.Ticks < 0 || r.Ticks > maxRepeat:
		return nil, fmt.Errorf("ticks must be from 1 to %d", maxRepeat)
	}
	inputs := make([][]games.Packet, s.callers())
	for seat, text := range r.Inputs {
		var err error
		if inputs[seat], err = s.parse(text); err != nil {
			return nil, fmt.Errorf("seat %d: %w", seat, err)
		}
	}
	for seat, action := range r.Actions {
		if err := s.checkAction(action); err != nil {
			return nil, fmt.Errorf("seat %d: %w", seat, err)
		}
		inputs[seat] = s.inputsOf(e, seat, action)
	}
	for seat, packets := range inputs {
		e.Send(seat, packets...)
	}
	e.advance(r.Ticks)
	e.settle(s.percept)
	return s.describe(e, r.Arrays, true), nil
}

func (s *server) checkAction(action int) error {
	if action < 0 || action >= len(s.spaces.Actions) {
		return fmt.Errorf("there is no action %d; use 0 to %d", action, len(s.spaces.Actions)-1)
	}
	return nil
}

// inputsOf ignores the action of a seat that has no legal one, since a caller must give every seat a number.
func (s *server) inputsOf(e *episode, seat, action int) []games.Packet {
	if !e.seats[seat].mayAct {
		return nil
	}
	return s.spaces.Actions[action].Inputs
}

func (s *server) parse(text []byte) ([]games.Packet, error) {
	if packets, ok := s.known[string(text)]; ok {
		return packets, nil
	}
	packets, err := contestant.ParseInputs(s.Type.Inputs, text)
	if err == nil && len(text) <= maxKnownBytes {
		if s.known == nil || len(s.known) == maxKnown {
			s.known = map[string][]games.Packet{}
		}
		s.known[string(text)] = packets
	}
	return packets, err
}
