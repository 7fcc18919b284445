package jsonio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/ui/opjson"
	"github.com/understudy/understudy/node"
)

// Status is the fields of a status event.
type Status struct {
	node.Status
	Invite string `json:"invite"`
}

// take carries out a line, and returns the line that answers it, if any.
func take(r *node.Room, world *engine, extra map[string]Handler, line []byte) ([]byte, error) {
	o, err := opjson.Parse(line)
	switch {
	case err != nil:
		return nil, err
	case extra[o.Op] != nil:
		return extra[o.Op](line)
	case world.takes(o):
		return nil, world.take(o)
	case o.Op == "STATUS":
		return AppendObject(nil, "status", Status{r.Status(), r.Invite()}), nil
	}
	return nil, Submit(r, o, line)
}

// Submit carries out an input of the room's or the game's, parsed from line.
// CHOOSE may block to compile a module.
func Submit(r *node.Room, o opjson.Object, line []byte) error {
	switch {
	case o.Op == "CHOOSE":
		choice, err := parseChoice(line)
		if err != nil {
			return err
		}
		if choice.Game == "" {
			choice.Game = r.Status().Game
		}
		return r.Choose(choice)
	case o.Op == "REMOVE" && len(o.Fields) == 1 && o.Fields["peer"] != nil:
		return removePeer(r, o.Fields["peer"])
	}
	// The last two are here to be named when the op is unknown.
	packet, err := o.Packet(append(r.Inputs(), games.Op{Name: "CHOOSE"}, games.Op{Name: "STATUS"}))
	if err != nil {
		return err
	}
	return r.Send(packet)
}

func removePeer(r *node.Room, value json.RawMessage) error {
	var id string
	if json.Unmarshal(value, &id) != nil || id == "" {
		return errors.New(`REMOVE field "peer" must be a peer's id`)
	}
	players := r.Status().Players
	i := slices.IndexFunc(players, func(p node.Participant) bool { return p.Peer == id && !p.Guest })
	if i < 0 {
		return fmt.Errorf("peer %q is not in the room; STATUS lists those who are", plain.Cut(id, 64))
	}
	return r.Remove(players[i].ID)
}

func parseChoice(line []byte) (node.Choice, error) {
	var given struct {
		Op, Game      string
		Set           map[string]any
		Players, Bots int
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if decoder.Decode(&given) != nil {
		return node.Choice{}, errors.New(`CHOOSE is malformed; write it as {"op":"CHOOSE","game":"gomoku","set":{"size":9},"players":2,"bots":1}`)
	}
	choice := node.Choice{Game: given.Game, Players: given.Players, Bots: given.Bots, Options: map[string]string{}}
	for name, value := range given.Set {
		choice.Options[name] = fmt.Sprint(value)
	}
	return choice, nil
}
