package peer

import (
	"bytes"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/internal/ui/opjson"
	"github.com/understudy/understudy/node"
)

type fields = map[string]any

// Event takes the next event as JSON, or returns nil if none waits.
func (p *Peer) Event() []byte {
	if p.visit == nil || p.visit.toldLeft {
		return nil
	}
	if line := p.visit.nextEvent(); line != nil {
		return bytes.TrimSpace(line)
	}
	return nil
}

func (v *visit) nextEvent() []byte {
	over := isClosed(v.over) // Read first, so that "left" overtakes nothing.
	if isClosed(v.entered) {
		if !v.toldReady {
			v.toldReady = true
			return jsonio.AppendObject(nil, "ready", jsonio.NewReady(v.room, ""))
		}
		if err := v.collectChoice(); err != nil {
			return jsonio.AppendError(nil, CodeInput, err)
		}
		for event, _ := v.room.Poll(); event != nil; event, _ = v.room.Poll() {
			if line := encodeEvent(event); line != nil {
				return line
			}
		}
	}
	if !over {
		return nil
	}
	v.toldLeft = true
	if v.err != nil {
		return jsonio.AppendObject(nil, "left", fields{"code": Code(v.err), "message": v.err.Error()})
	}
	return jsonio.AppendObject(nil, "left", fields{"code": "", "message": "you left the room"})
}

// encodeEvent adds to the events of --json those that a lobby's screen needs.
func encodeEvent(event node.Event) []byte {
	switch e := event.(type) {
	case node.Chat:
		return jsonio.AppendObject(nil, "chat", e)
	case node.MatchStarted:
		return jsonio.AppendObject(nil, "match_started", fields{"match": e.Match, "game": e.Game})
	case node.MatchEnded:
		var result games.Result
		if e.Result != nil {
			result = *e.Result
		}
		return jsonio.AppendObject(nil, "match_ended", fields{
			"match": e.Match, "outcome": e.Outcome, "unrated": e.Unrated,
			"places": append([]int{}, result.Places...), "scores": append([]int{}, result.Scores...),
		})
	case node.CutOff:
		return jsonio.AppendObject(nil, "cut_off", fields{"fork_in_ms": e.ForkIn.Milliseconds()})
	case node.Reconnected:
		return jsonio.AppendObject(nil, "reconnected", fields{})
	}
	return jsonio.AppendEvent(nil, event)
}

// Input carries out an input of the room's or the game's.
func (p *Peer) Input(text string) error {
	room, err := p.room()
	if err != nil {
		return err
	}
	line := []byte(text)
	input, err := opjson.Parse(line)
	switch {
	case err != nil:
	case input.Op == "STATUS":
		return Errorf(CodeInput, `STATUS is no input here; query "status"`)
	case input.Op == "CHOOSE":
		return p.visit.choose(func() error { return jsonio.Submit(room, input, line) })
	default:
		err = jsonio.Submit(room, input, line)
	}
	if err != nil && node.Code(err) == "" {
		return Errorf(CodeInput, "%v", err)
	}
	return err
}

// choose runs a CHOOSE in the background, since it may compile a module.
func (v *visit) choose(submit func() error) error {
	if v.choosing != nil && len(v.choosing) == 0 {
		return Errorf(CodeBusy, "the game that was chosen last is still being loaded")
	}
	outcome := make(chan error, 1)
	v.choosing = outcome
	go func() { outcome <- submit() }()
	return nil
}

func (v *visit) collectChoice() error {
	select {
	case err := <-v.choosing:
		v.choosing = nil
		return err
	default:
		return nil
	}
}
