package page

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/ui/controls"
)

// Arguments are those of all the commands.
type Arguments struct {
	Name     string            `json:"name"`
	Down     bool              `json:"down"`
	X        int               `json:"x"`
	Y        int               `json:"y"`
	Text     string            `json:"text"`
	Player   int               `json:"player"`
	Game     string            `json:"game"`
	Options  map[string]string `json:"options"`
	Seats    int               `json:"seats"`
	Bots     int               `json:"bots"`
	Room     string            `json:"room"`
	Target   string            `json:"target"`
	Password string            `json:"password"`
	Digest   string            `json:"digest"`
	Chunk    int               `json:"chunk"`
	Inputs   []json.RawMessage `json:"inputs"`
	Internet bool              `json:"internet"`
	// Fresh asks for the whole world, Idle is World.SetIdle, and an Onlooker only reads.
	Fresh    bool `json:"fresh"`
	Idle     bool `json:"idle"`
	Onlooker bool `json:"onlooker"`
}

// A Seat is where a page's commands go.
type Seat interface {
	Send(games.Packet) error
	Choose(setup.Choice) error
	View() (view games.View, tick uint32, ok bool)
	Ops() []games.Op
	Summary() seat.Summary
}

// Hands turn a page's commands into packets, and know which keys it holds.
type Hands struct {
	Catalog setup.Catalog
	keys    controls.Holder
	picker  controls.Picker
}

var plainCommands = map[string]games.Opcode{
	"ready": room.OpReady, "pause": room.OpPause, "resume": room.OpResume, "sit": room.OpSit, "stand": room.OpStand, "end": room.OpEnd,
	"start": room.OpStart,
}

// ownerCommands name a player or a knock.
var ownerCommands = map[string]games.Opcode{"remove": room.OpRemove, "readmit": room.OpReadmit, "let_in": room.OpLetIn, "turn_away": room.OpTurnAway}

// Do carries out a command that any player may give. It returns ErrCommand for the rest.
func (h *Hands) Do(s Seat, command string, args Arguments) error {
	if op, ok := plainCommands[command]; ok {
		return s.Send(games.Packet{Op: op})
	}
	if op, ok := ownerCommands[command]; ok {
		return s.Send(games.NewPacket(op, args.Player))
	}
	switch command {
	case "key", "pick":
		// A press would land unseen on resuming. A release must still arrive.
		if isPress := command == "pick" || args.Down; isPress && s.Summary().Paused {
			return Refusal("paused", "the match is paused; resume it to play")
		}
		return move(s, h.control(s, command, args))
	case "move":
		return moveBatch(s, args.Inputs)
	case "chat":
		return s.Send(seat.ChatPacket(args.Text))
	case "choose":
		choice, err := Choice(h.Catalog, args)
		if err != nil {
			return err
		}
		return s.Choose(choice)
	}
	return ErrCommand
}

// control lets a page send only what the view offers.
func (h *Hands) control(s Seat, command string, args Arguments) []games.Packet {
	if command == "key" && !args.Down {
		return h.keys.Up(args.Name)
	}
	view, _, _ := s.View()
	if command == "pick" && view.Pick != 0 {
		if now := s.Summary(); !now.RealTime && h.picker.Repeats(now.RoomTime, args.X, args.Y) {
			return nil
		}
		return []games.Packet{games.NewPacket(view.Pick, args.X, args.Y)}
	}
	if key, ok := controls.Find(&view, args.Name); ok && command == "key" {
		return h.keys.Down(key)
	}
	return nil
}

// TakeOver lets go of every key, since one may have been down when the seat's
// last peer died. The page presses again those that still are.
func (h *Hands) TakeOver(s Seat) {
	view, _, _ := s.View()
	for _, key := range view.Keys {
		if key.Release.Op != 0 {
			h.keys.Down(key)
		}
	}
	h.LetGo(s)
}

// LetGo releases the keys that are held.
func (h *Hands) LetGo(s Seat) { _ = move(s, h.keys.ReleaseAll()) } // Nobody waits to hear.

func move(s Seat, packets []games.Packet) error {
	if !s.Summary().Playing {
		return nil
	}
	for _, p := range packets {
		if err := s.Send(p); err != nil {
			return err
		}
	}
	return nil
}

// A Game is one that a page may choose.
type Game struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// Games lists a catalog's.
func Games(catalog setup.Catalog) []Game {
	return Each(catalog.Games(), func(name string) Game { return Game{name, catalog.Summary(name)} })
}

// Choice takes only listed games: a page must not name files on a peer's machine.
func Choice(catalog setup.Catalog, args Arguments) (setup.Choice, error) {
	if names := catalog.Games(); !slices.Contains(names, args.Game) {
		return setup.Choice{}, Refusal("game", "unknown game; use "+strings.Join(names, ", "))
	}
	return setup.Choice{Game: args.Game, Options: args.Options, Players: args.Seats, Bots: args.Bots}, nil
}

type (
	optionJSON struct {
		Name    string   `json:"name"`
		Help    string   `json:"help"`
		Default string   `json:"default"`
		Choices []string `json:"choices"`
		Min     int      `json:"min"`
		Max     int      `json:"max"`
	}
	rulesJSON struct {
		MinSeats int          `json:"min_seats"`
		MaxSeats int          `json:"max_seats"`
		Options  []optionJSON `json:"options"`
	}
)

// Rules answers the command "describe" with a game's seats and options.
func Rules(catalog setup.Catalog, name string) (any, error) {
	if _, err := Choice(catalog, Arguments{Game: name}); err != nil {
		return nil, err
	}
	t, _, err := catalog.Game(name)
	if err != nil {
		return nil, err
	}
	return rulesJSON{t.MinSeats, t.MaxSeats, Each(t.Options, func(o games.Option) optionJSON { return optionJSON(o) })}, nil
}
