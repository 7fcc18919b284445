package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
)

// A Command is a line that has been read as far as its op.
type Command struct {
	opjson.Object
	line []byte
	// query: it is one, even in a game that has an input of its name.
	query bool
}

// Parse reads a line, which it keeps.
func Parse(line []byte) (Command, error) {
	o, err := opjson.Parse(line)
	return Command{Object: o, line: line}, err
}

// Query returns the command that asks for a status, a view or an observation.
func Query(what string) Command {
	return Command{Object: opjson.Object{Op: strings.ToUpper(what)}, query: true}
}

// Decode reads the command's fields into a struct.
func (c Command) Decode(into any) error {
	if json.Unmarshal(c.line, into) != nil {
		return Refusal("garbled", plain.Cut(c.Op, 64)+" has the wrong kind of value in a field")
	}
	return nil
}

// An Answer is what a command has to say, if anything.
type Answer struct {
	// Event names the line that has Fields.
	Event  string
	Fields any
	// later, unless nil, is the part of the command that may block.
	later func(Driver) (Answer, error)
}

// A Driver does the parts of a command that may block. It is called away from the tick.
type Driver interface {
	// Choose changes the game on behalf of a seat.
	Choose(*seat.Seat, setup.Choice) error
	Invite() string
}

// Finish completes what Do has begun. It may block.
func (a Answer) Finish(d Driver) (Answer, error) {
	if a.later == nil {
		return a, nil
	}
	return a.later(d)
}

// AppendAnswer adds the line, if any, that answers a command of a program's.
func AppendAnswer(dst []byte, answer Answer, err error) []byte {
	switch {
	case err != nil:
		return AppendError(dst, "input", err)
	case answer.Event == "":
		return dst
	}
	return AppendObject(dst, answer.Event, answer.Fields)
}

// Do carries out a command, but for what its answer leaves to Finish.
//
// A command that changes the room needs no code here: it is one of room.Ops.
func (s *Session) Do(local time.Duration, c Command) (Answer, error) {
	if s.page != nil {
		return s.doForPage(local, c)
	}
	inputs := s.seat.Ops()
	switch {
	case c.Op == "CHOOSE":
		return s.choose(local, c)
	case c.Op == "STATUS":
		return s.status(), nil
	case c.Op == "REMOVE" && len(c.Fields) == 1 && c.Fields["peer"] != nil:
		return Answer{}, s.removePeer(local, c)
	case s.engine != nil && (c.Op == "ALIVE" || c.IsAboutObjects()) && s.summary(local).HasObjects:
		return Answer{}, s.engine.do(local, c, s.seat)
	case hasOp(inputs, c.Op) && !c.query: // A game may use the names below for inputs of its own.
	case c.Op == "ITEM":
		return Answer{}, s.chooseItem(local, c)
	case c.Op == "VIEW":
		return Answer{Event: "view", Fields: s.view(local)}, nil
	case c.Op == "OBSERVATION":
		return Answer{Event: "observation", Fields: s.observation(local)}, nil
	}
	// These are here to be named when the op is unknown.
	for _, name := range []string{"CHOOSE", "STATUS", "VIEW", "OBSERVATION", "ITEM"} {
		inputs = append(inputs, games.Op{Name: name})
	}
	return Answer{}, s.send(local, c, inputs)
}

func hasOp(ops []games.Op, name string) bool {
	return slices.ContainsFunc(ops, func(op games.Op) bool { return strings.EqualFold(op.Name, name) })
}

func (s *Session) send(local time.Duration, c Command, ops []games.Op) error {
	packet, err := c.Packet(ops)
	if err != nil {
		return err
	}
	return s.seat.Send(local, packet)
}

// Status is the fields of a status event.
type Status struct {
	seat.Status
	// A program is given Invite, and a page Page.
	Invite string      `json:"invite,omitempty"`
	Page   *PageStatus `json:"page,omitempty"`
}

func (s *Session) status() Answer {
	status := s.seat.Status()
	return Answer{later: func(d Driver) (Answer, error) {
		return Answer{Event: "status", Fields: Status{Status: status, Invite: d.Invite()}}, nil
	}}
}

func (s *Session) removePeer(local time.Duration, c Command) error {
	var given struct{ Peer string }
	if c.Decode(&given) != nil || given.Peer == "" {
		return errors.New(`REMOVE field "peer" must be a peer's id`)
	}
	players := s.seat.Status().Players
	i := slices.IndexFunc(players, func(p seat.Participant) bool { return p.Peer == given.Peer && !p.Guest })
	if i < 0 {
		return fmt.Errorf("peer %q is not in the room; STATUS lists those who are", plain.Cut(given.Peer, 64))
	}
	return s.seat.Send(local, games.NewPacket(room.OpRemove, int(players[i].ID)))
}

// A Choice is a game with its settings, as commands spell it.
type Choice struct {
	Game          string
	Set           Settings
	Players, Bots int
}

// Settings are a game's options. In JSON a value may be text, a number or a boolean.
type Settings map[string]string

// UnmarshalJSON keeps numbers as they were written.
func (s *Settings) UnmarshalJSON(text []byte) error {
	var given map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&given)
	*s = Settings{}
	for name, value := range given {
		(*s)[name] = fmt.Sprint(value)
	}
	return err
}

func (s *Session) choose(local time.Duration, c Command) (Answer, error) {
	var given struct {
		Op  string
		Ask int
		Choice
	}
	decoder := json.NewDecoder(bytes.NewReader(c.line))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&given) != nil {
		return Answer{}, errors.New(`CHOOSE is malformed; write it as {"op":"CHOOSE","game":"gomoku","set":{"size":9},"players":2,"bots":1}`)
	}
	choice := setup.Choice{Game: cmp.Or(given.Game, s.summary(local).Game), Options: given.Set, Players: given.Players, Bots: given.Bots}
	menu := s.menu(local)
	return Answer{later: func(d Driver) (Answer, error) {
		if s.page != nil {
			if err := CheckListed(menu, choice.Game); err != nil {
				return Answer{}, err
			}
		}
		return Answer{}, d.Choose(s.seat, choice)
	}}, nil
}
