package main

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/node"
)

// controls has a key for each name that games give theirs.
var controls = map[string]ebiten.Key{
	"up": ebiten.KeyUp, "down": ebiten.KeyDown, "left": ebiten.KeyLeft, "right": ebiten.KeyRight, "action": ebiten.KeySpace,
}

// roomScreen shows the roster between matches, and the board during one.
type roomScreen struct {
	lobby  *lobby
	room   *node.Room
	status node.Status
	board  board
	news   string
}

func (s *roomScreen) update() screen {
	s.status = s.room.Status()
	if err := s.takeEvents(); err != nil {
		if !errors.Is(err, io.EOF) {
			s.lobby.problem = err
		}
		return s.lobby
	}
	if err := s.takeKeys(); err != nil {
		s.tell(err.Error())
	}
	return s
}

func (s *roomScreen) takeEvents() error {
	for {
		event, err := s.room.Poll()
		switch e := event.(type) {
		case nil:
			return err
		case node.Roles:
			if e.Epoch > 1 {
				s.tell(s.room.Status().Peer(e.Coordinator).Name + " coordinates now")
			}
		case node.Confirmed:
			for _, in := range e.Inputs {
				if in.Name == "READY" {
					s.tell(s.status.Peer(in.Peer).Name + " is ready")
				}
			}
		case node.MatchStarted:
			s.board = board{}
			s.tell(fmt.Sprintf("match %d has started", e.Match))
		case node.MatchEnded:
			s.tell(e.Outcome)
		case node.CutOff:
			s.tell("cut off from the others")
		case node.Reconnected:
			s.tell("the game goes on")
		case node.Chat:
			s.tell(e.Name + ": " + e.Text)
		case node.Problem:
			s.tell(e.Message)
		}
	}
}

func (s *roomScreen) tell(news string) {
	if news != s.news {
		s.news = news
		log.Print(news)
	}
}

func (s *roomScreen) takeKeys() (err error) {
	pressed := inpututil.IsKeyJustPressed
	switch {
	case pressed(ebiten.KeyEscape):
		go s.room.Leave() // Poll says when we are out.
		return nil
	case !s.status.Playing && pressed(ebiten.KeyR):
		return s.room.Ready()
	case !s.status.Playing:
		return nil
	}
	for _, key := range s.board.view.Keys {
		switch control, bound := controls[key.Name]; {
		case bound && pressed(control):
			err = errors.Join(err, s.room.Send(key.Press))
		case bound && key.Release.Op != 0 && inpututil.IsKeyJustReleased(control):
			err = errors.Join(err, s.room.Send(key.Release))
		}
	}
	return err
}

func (s *roomScreen) draw(image *ebiten.Image) {
	if s.status.Playing {
		// The tick waits for this, so take the view and draw it afterwards.
		s.room.PredictedAt(func(game games.Game, seat int, at node.Moment) { s.board.show(game.View(seat), at) })
		s.board.draw(image)
	} else {
		ebitenutil.DebugPrintAt(image, s.roster()+"\nR is ready. Esc leaves.", 16, 16)
	}
	ebitenutil.DebugPrintAt(image, s.news, 16, height-20)
}

func (s *roomScreen) roster() string {
	text := "Room " + s.status.Room + "\n\n"
	for _, p := range s.status.Players {
		state := "not ready"
		switch {
		case p.Away:
			state = "away"
		case p.Seat == games.Watcher:
			state = "watching"
		case p.Ready:
			state = "ready"
		}
		peer := s.status.Peer(p.Peer)
		text += fmt.Sprintf("%-16.16s %-10s %-12s %3d ms\n", p.Name, state, peer.Role, peer.RoundTrip.Milliseconds())
	}
	return text
}
