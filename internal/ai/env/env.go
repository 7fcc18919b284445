// Package env steps a game on request over JSON lines, with no network and no
// waiting, for training AIs. docs/arena.md has the protocol.
package env

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ui/jsonio"
)

// maxRepeat limits the ticks of one step.
const maxRepeat = 10_000

// maxKnown limits the lists of inputs that are remembered.
const maxKnown = 256

// Config describes the episodes.
type Config struct {
	Type    *games.Type
	Options games.Options
	// Players is the number of seats. The last Bots of them are the built-in AI's.
	Players, Bots int
	// Seed is that of the first reset that names none; each next one adds 1.
	Seed uint64
}

type request struct {
	Op     string            `json:"op"`
	Seed   *uint64           `json:"seed"`
	Inputs []json.RawMessage `json:"inputs"`
	Ticks  int               `json:"ticks"`
}

type episode struct {
	Config
	game   games.Game
	bots   []games.Bot
	tick   int
	out    games.Output
	inputs []games.Input
	sent   []games.Packet
	line   []byte
	// known spares parsing the few actions that a policy sends again and again.
	known map[string][]games.Packet
}

// Serve answers each line of in with one on out, until in ends.
func Serve(cfg Config, in io.Reader, out io.Writer) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the game failed: %v", fault)
		}
	}()
	e := &episode{Config: cfg}
	write := func(line []byte) {
		if err == nil {
			_, err = out.Write(line)
		}
	}
	refuse := func(err error) { write(jsonio.AppendError(nil, "input", err)) }
	jsonio.EachLine(in, func(line []byte) {
		if err := e.handle(line); err != nil {
			refuse(err)
		} else {
			write(e.describe())
		}
	}, refuse)
	return err
}

func (e *episode) handle(line []byte) error {
	var r request
	if err := json.Unmarshal(line, &r); err != nil {
		return fmt.Errorf(`the line is not a request such as {"op":"reset","seed":1}: %w`, err)
	}
	switch strings.ToLower(r.Op) {
	case "reset":
		if r.Seed != nil {
			e.Seed = *r.Seed
		}
		return e.reset()
	case "step":
		return e.step(r)
	}
	return fmt.Errorf("unknown op %.20q; use reset or step", r.Op)
}

func (e *episode) reset() error {
	setup := games.Setup{Players: make([]string, e.Players), Options: e.Options, Seed: e.Seed}
	for seat := range setup.Players {
		setup.Players[seat] = "player " + strconv.Itoa(seat+1)
	}
	game, err := e.Type.New(setup)
	if err != nil {
		return err
	}
	if _, ok := game.(games.Observer); !ok {
		return fmt.Errorf("programs cannot play %s: it has no Observe", e.Type.Name)
	}
	e.game, e.bots, e.tick, e.out = game, nil, 0, games.Output{}
	for seat := e.Players - e.Bots; seat < e.Players; seat++ {
		e.bots = append(e.bots, e.Type.NewBot(seat, e.Seed))
	}
	e.Seed++
	return nil
}

func (e *episode) step(r request) error {
	switch {
	case e.game == nil || e.out.Result != nil:
		return errors.New("no episode is under way; send reset")
	case len(r.Inputs) > e.Players-e.Bots:
		return fmt.Errorf("inputs has %d entries, and you play %d seats; give a list of inputs for each", len(r.Inputs), e.Players-e.Bots)
	case r.Ticks < 0 || r.Ticks > maxRepeat:
		return fmt.Errorf("ticks must be from 1 to %d", maxRepeat)
	}
	e.inputs = e.inputs[:0]
	for seat, text := range r.Inputs {
		if string(text) == "[]" {
			continue
		}
		packets, err := e.parse(text)
		if err != nil {
			return fmt.Errorf("seat %d: %w", seat, err)
		}
		e.add(seat, packets)
	}
	e.out.Messages = e.out.Messages[:0]
	for range max(r.Ticks, 1) {
		e.advance()
	}
	// In a game of turns, the bots reply before the caller is asked again.
	for tries := 0; !e.Type.RealTime && e.Bots < e.Players && e.Bots > 0 && !e.callerToMove() && tries < 16; tries++ {
		e.advance()
	}
	return nil
}

func (e *episode) parse(text []byte) ([]games.Packet, error) {
	if packets, ok := e.known[string(text)]; ok {
		return packets, nil
	}
	packets, err := contestant.ParseInputs(e.Type.Inputs, text)
	if err == nil {
		if e.known == nil || len(e.known) == maxKnown {
			e.known = map[string][]games.Packet{}
		}
		e.known[string(text)] = packets
	}
	return packets, err
}

func (e *episode) observe(seat int) []games.Packet { return e.game.(games.Observer).Observe(seat) }

func (e *episode) callerToMove() bool {
	for seat := range e.Players - e.Bots {
		if contestant.ToMove(e.Type, e.observe(seat)) {
			return true
		}
	}
	return false
}

func (e *episode) add(seat int, packets []games.Packet) {
	for _, p := range packets {
		e.inputs = append(e.inputs, games.Input{Packet: p, Seat: seat})
	}
}

func (e *episode) advance() {
	if e.out.Result != nil {
		return
	}
	for i, bot := range e.bots {
		seat := e.Players - e.Bots + i
		e.add(seat, bot.Act(e.observe(seat)))
	}
	e.game.Step(e.inputs, &e.out)
	e.tick, e.inputs = e.tick+1, e.inputs[:0]
}

func (e *episode) describe() []byte {
	line := strconv.AppendInt(append(e.line[:0], `{"event":"state","tick":`...), int64(e.tick), 10)
	line = strconv.AppendBool(append(line, `,"done":`...), e.out.Result != nil)
	line = e.appendSeats(append(line, `,"observations":`...), e.observe)
	line = e.appendSeats(append(line, `,"messages":`...), e.messages)
	if r := e.out.Result; r != nil {
		result, _ := json.Marshal(map[string]any{"places": r.Places, "scores": r.Scores, "reason": r.Reason})
		line = append(append(line, `,"result":`...), result...)
	}
	e.line = append(line, "}\n"...)
	return e.line
}

func (e *episode) messages(seat int) []games.Packet {
	e.sent = e.sent[:0]
	for _, m := range e.out.Messages {
		if m.Seat == seat || m.Seat == games.Everyone {
			e.sent = append(e.sent, m.Packet)
		}
	}
	return e.sent
}

// appendSeats adds a list of packets for each of the caller's seats.
func (e *episode) appendSeats(line []byte, packets func(seat int) []games.Packet) []byte {
	line = append(line, '[')
	for seat := range e.Players - e.Bots {
		if seat > 0 {
			line = append(line, ',')
		}
		line = contestant.AppendPackets(line, e.Type.Outputs, packets(seat))
	}
	return append(line, ']')
}
