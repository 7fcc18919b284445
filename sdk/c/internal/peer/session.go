package peer

import (
	"bytes"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// Event takes the next event as JSON, or returns nil if none waits.
func (p *Peer) Event() []byte {
	v := p.visit
	if v == nil {
		return nil
	}
	if len(v.lines) == 0 && !v.toldLeft {
		v.lines = v.takeLines()
	}
	var line []byte
	if len(v.lines) > 0 {
		line, v.lines, _ = bytes.Cut(v.lines, []byte("\n"))
	}
	return line
}

func (v *visit) takeLines() []byte {
	over := isClosed(v.over) // Read first, so that "left" overtakes nothing.
	if isClosed(v.entered) {
		if err := v.collectChoice(); err != nil {
			return session.AppendError(nil, CodeInput, err)
		}
		if arrival := v.arrival; arrival != nil {
			v.arrival = nil
			return session.AppendObject(nil, "ready", arrival)
		}
		if lines, _ := v.session.Poll(); len(lines) > 0 {
			return lines
		}
	}
	if v.toldLeft = over; over {
		return session.AppendLeft(nil, v.err)
	}
	return nil
}

// Input carries out an input of the room's or the game's.
func (p *Peer) Input(text string) error {
	if _, err := p.room(); err != nil {
		return err
	}
	var answer session.Answer
	c, err := session.Parse([]byte(text))
	if own := p.visit.session; err == nil && c.Op == "CHOOSE" {
		return p.visit.choose(func() error { _, err := own.Do(c); return err })
	} else if err == nil {
		answer, err = own.Do(c)
	}
	switch {
	case answer.Event != "":
		return Errorf(CodeInput, `%s is no input here; query %q`, c.Op, answer.Event)
	case err != nil && node.Code(err) == "":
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
