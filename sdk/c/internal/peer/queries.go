package peer

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/internal/ui/opjson"
	"github.com/understudy/understudy/node"
)

// Query answers in JSON.
func (p *Peer) Query(what string) ([]byte, error) {
	var answer any
	var err error
	switch what {
	case "rooms":
		answer, err = p.rooms()
	case "fetching":
		answer = p.fetching()
	case "status":
		answer, err = p.ofRoom(func(r *node.Room) (any, error) { return jsonio.Status{Status: r.Status(), Invite: r.Invite()}, nil })
	case "view":
		answer, err = p.ofRoom(view)
	case "observation":
		answer, err = p.ofRoom(observation)
	default:
		err = Errorf(CodeArgument, "unknown query %.40q; use rooms, fetching, status, view or observation", what)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

func (p *Peer) rooms() ([]fields, error) {
	if !isClosed(p.opened) {
		return []fields{}, nil
	}
	if p.openErr != nil {
		return nil, p.openErr
	}
	return each(p.node.Browse(), func(f node.Found) fields {
		return fields{
			"id": fmt.Sprintf("%016x", f.ID), "name": f.Name, "game": f.Game, "addr": f.Addr,
			"members": f.Members, "seated": f.Seated, "seats": f.Seats, "locked": f.Locked, "playing": f.Playing,
		}
	}), nil
}

func (p *Peer) fetching() node.Progress {
	if !isClosed(p.opened) || p.openErr != nil {
		return node.Progress{}
	}
	return p.node.Fetching()
}

func (p *Peer) ofRoom(read func(*node.Room) (any, error)) (any, error) {
	room, err := p.room()
	if err != nil {
		return nil, err
	}
	return read(room)
}

// predicted lends the predicted game to read, and says when it is. That is nil before the first match.
func predicted(r *node.Room, read func(game games.Game, seat int)) (moment fields, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			moment, err = nil, Errorf(node.CodeGame, "the game failed: %v", cause)
		}
	}()
	r.PredictedAt(func(game games.Game, seat int, at node.Moment) {
		read(game, seat)
		moment = fields{"tick": at.Tick, "step": at.Step, "fraction": at.Fraction, "seat": seat}
	})
	return moment, nil
}

func observation(r *node.Room) (any, error) {
	var packets []games.Packet
	answer, err := predicted(r, func(game games.Game, seat int) {
		if observer, ok := game.(games.Observer); ok {
			packets = each(observer.Observe(seat), clonePacket)
		}
	})
	if answer == nil {
		return nil, err
	}
	outputs := r.Outputs()
	answer["observation"] = each(packets, func(p games.Packet) json.RawMessage { return encodePacket(outputs, p) })
	return answer, nil
}

func view(r *node.Room) (any, error) {
	inputs := r.Inputs()
	var encoded fields
	answer, err := predicted(r, func(game games.Game, seat int) { encoded = encodeView(game.View(seat), inputs) })
	if answer == nil {
		return nil, err
	}
	answer["view"] = encoded
	return answer, nil
}

type cell struct {
	Glyph  string       `json:"glyph"`
	Colour games.Colour `json:"colour"`
	Art    string       `json:"art"`
}

func encodeGrid(g games.Grid) fields {
	return fields{"width": g.Width, "height": g.Height, "cells": each(g.Cells, func(c games.Cell) cell { return cell(c) })}
}

// encodeView keeps none of the view's memory, which may be the game's.
func encodeView(v games.View, inputs []games.Op) fields {
	f := encodeGrid(v.Grid)
	f["left"], f["top"], f["status"], f["minimap"] = v.Left, v.Top, v.Status, encodeGrid(v.Minimap)
	f["panel"] = each(v.Panel, func(l games.Line) fields { return fields{"text": l.Text, "colour": l.Colour} })
	f["cues"] = each(v.Cues, func(c games.Cue) fields { return fields{"id": c.ID, "sound": c.Sound} })
	f["sprites"] = each(v.Sprites, func(s games.Sprite) fields {
		return fields{"id": s.ID, "x": s.X, "y": s.Y, "glyph": s.Glyph, "colour": s.Colour, "art": s.Art, "label": s.Label, "focus": s.Focus}
	})
	f["keys"] = each(v.Keys, func(k games.Key) fields {
		return fields{"name": k.Name, "help": k.Help, "press": encodePacket(inputs, k.Press), "release": encodePacket(inputs, k.Release)}
	})
	if v.Pick != 0 {
		f["pick"] = findOp(inputs, v.Pick).Name
	}
	return f
}

// encodePacket returns nil for no packet.
func encodePacket(ops []games.Op, p games.Packet) json.RawMessage {
	if p.Op == 0 {
		return nil
	}
	return append(opjson.Append([]byte("{"), findOp(ops, p.Op), p.Data), '}')
}

func findOp(ops []games.Op, code games.Opcode) *games.Op {
	if i := slices.IndexFunc(ops, func(op games.Op) bool { return op.Code == code }); i >= 0 {
		return &ops[i]
	}
	return &games.Op{Name: fmt.Sprintf("%#x", uint16(code))}
}

func clonePacket(p games.Packet) games.Packet {
	return games.Packet{Op: p.Op, Data: slices.Clone(p.Data)}
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
