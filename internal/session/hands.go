package session

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/session/controls"
)

const maxBatch = 16

// errPaused refuses a move that would land unseen on resuming.
var errPaused = Refusal("paused", "the match is paused; resume it to play")

// pageFields are those of all the commands that only a page has.
type pageFields struct {
	Name, Game, Digest string
	Down, On           bool
	X, Y               int
	Inputs             []json.RawMessage
	// Fresh asks for the whole world, Idle is World.SetIdle, and a Visitor only reads.
	Fresh, Idle, Visitor bool
}

// doForPage is Do for a page. That has the room's commands, and plays by keys, picks, or its game's own client.
func (s *Session) doForPage(local time.Duration, c Command) (answer Answer, err error) {
	var f pageFields
	if err := c.Decode(&f); err != nil {
		return answer, err
	}
	s.page.screen.stale = true // The player's own move goes out at once.
	switch {
	case c.Op == "PLAIN": // The page cannot load this client, and wants the plain view.
		s.page.clients = clients{digest: f.Digest}
	case c.Op == ExchangeOp && s.runsClients():
		answer.Fields, err = s.exchange(local, f)
	case !s.plays():
		err = ErrVisitor
	case c.Op == "KEY" || c.Op == "PICK":
		err = s.press(local, c.Op, f)
	case c.Op == "ITEM":
		err = s.chooseItem(local, c)
	case c.Op == "MOVE":
		err = s.moveBatch(local, f.Inputs)
	case c.Op == "CHOOSE":
		return s.choose(local, c)
	case c.Op == "DESCRIBE":
		menu := s.menu(local)
		answer.later = func(Driver) (Answer, error) {
			rules, err := Rules(menu, f.Game)
			return Answer{Fields: rules}, err
		}
	case c.Op == "LEAVE" && s.seat.IsGuest():
		s.seat.Release(local, true)
		s.page.left = true
	case c.Op == "SHOW_SCREEN":
		s.page.Screen = f.On
		err = s.seat.Send(local, room.ScreenPacket(f.On))
	case hasOp(room.Ops, c.Op):
		c.Fields = maps.Clone(c.Fields)
		delete(c.Fields, "ask")
		err = s.send(local, c, room.Ops)
	default:
		err = ErrCommand
	}
	return answer, err
}

// press lets a page send only what the view offers.
func (s *Session) press(local time.Duration, op string, f pageFields) error {
	p, now := s.page, s.summary(local)
	if op == "KEY" && !f.Down {
		return s.move(local, p.keys.Up(f.Name))
	}
	if now.Paused {
		return errPaused
	}
	view := s.predictedView(local)
	if key, ok := controls.Find(&view, f.Name); ok && op == "KEY" {
		return s.move(local, p.keys.Down(key))
	}
	if op != "PICK" || view.Pick == 0 || !now.RealTime && p.picker.Repeats(now.RoomTime, f.X, f.Y) {
		return nil
	}
	return s.move(local, []games.Packet{games.NewPacket(view.Pick, f.X, f.Y)})
}

func (s *Session) predictedView(local time.Duration) (view games.View) {
	if scene, ok := s.seat.Predicted(local); ok {
		view = scene.View()
	}
	return view
}

// takeOverKeys lets go of every key, since one may have been down when the seat's
// last peer died. The page presses again those that still are.
func (s *Session) takeOverKeys(local time.Duration) {
	for _, key := range s.predictedView(local).Keys {
		if key.Release.Op != 0 {
			s.page.keys.Down(key)
		}
	}
	_ = s.move(local, s.page.keys.ReleaseAll()) // Nobody waits to hear.
}

func (s *Session) move(local time.Duration, packets []games.Packet) error {
	if !s.summary(local).Playing {
		return nil
	}
	for _, p := range packets {
		if err := s.seat.Send(local, p); err != nil {
			return err
		}
	}
	return nil
}

// moveBatch sends a client's inputs. They can be only the game's, and never the room's commands.
func (s *Session) moveBatch(local time.Duration, inputs []json.RawMessage) error {
	if len(inputs) > maxBatch {
		return ErrGarbled
	}
	ops := slices.DeleteFunc(s.seat.Ops(), func(op games.Op) bool { return op.Code < games.FirstOpcode })
	var mistake error
	var packets []games.Packet
	for _, input := range inputs {
		if p, err := opjson.Decode(ops, input); err == nil {
			packets = append(packets, p)
		} else {
			mistake = Refusal("input", "the game's client sent a bad input: "+err.Error())
		}
	}
	if err := s.move(local, packets); err != nil {
		return err
	}
	return mistake
}
