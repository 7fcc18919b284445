package session

import (
	"encoding/json"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
)

// VIEW and OBSERVATION show a program the predicted game. Each has nil to say before the first match.

func moment(scene seat.Scene, name string, value any) fields {
	return fields{"tick": scene.Tick, "step": scene.Step, "fraction": scene.Fraction, "seat": scene.Seat, name: value}
}

func (s *Session) observation(local time.Duration) any {
	scene, ok := s.seat.Predicted(local)
	if !ok {
		return nil
	}
	return moment(scene, "observation", observe(scene))
}

func observe(scene seat.Scene) []json.RawMessage {
	var packets []games.Packet
	if observer, ok := scene.Game.(games.Observer); ok {
		packets = observer.Observe(scene.Seat)
	}
	return Each(packets, func(p games.Packet) json.RawMessage { return encodePacket(scene.Type.Outputs, p) })
}

func plainGrid(g games.Grid) fields {
	return fields{"width": g.Width, "height": g.Height, "cells": Each(g.Cells, func(c games.Cell) lookJSON { return lookJSON(c) })}
}

func (s *Session) view(local time.Duration) any {
	scene, ok := s.seat.Predicted(local)
	if !ok {
		return nil
	}
	v, inputs := scene.View(), scene.Type.Inputs
	view := plainGrid(v.Grid)
	view["left"], view["top"], view["status"], view["minimap"] = v.Left, v.Top, v.Status, plainGrid(v.Minimap)
	view["panel"] = Each(v.Panel, func(l games.Line) lineJSON { return lineJSON(l) })
	view["cues"] = Each(v.Cues, func(c games.Cue) fields { return fields{"id": c.ID, "sound": c.Sound} })
	view["sprites"] = Each(v.Sprites, func(s games.Sprite) fields {
		return fields{"id": s.ID, "x": s.X, "y": s.Y, "glyph": s.Glyph, "colour": s.Colour, "art": s.Art, "label": s.Label, "focus": s.Focus}
	})
	view["keys"] = Each(v.Keys, func(k games.Key) fields {
		return fields{"name": k.Name, "help": k.Help, "press": encodePacket(inputs, k.Press), "release": encodePacket(inputs, k.Release)}
	})
	if v.Form != nil {
		view["form"] = encodeForm(v.Form, list(inputs))
	}
	if v.Pick != 0 {
		view["pick"] = seat.Describe(inputs, games.Packet{Op: v.Pick}).Name
	}
	return moment(scene, "view", view)
}
