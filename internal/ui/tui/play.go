package tui

import (
	"errors"
	"image"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/session/controls"
)

var aliases = map[rune]string{
	tea.KeyUp: "up", tea.KeyDown: "down", tea.KeyLeft: "left", tea.KeyRight: "right", tea.KeySpace: "action", tea.KeyEnter: "action",
	'w': "up", 's': "down", 'a': "left", 'd': "right",
}

var steps = map[string]image.Point{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}

// errPaused refuses a move that would land unseen on resuming.
var errPaused = errors.New("the match is paused; p resumes it")

// control names a key as games do. A game's own letters come first.
func (s *roomScreen) control(key tea.Key) string {
	letter := string(key.Code)
	if _, bound := controls.Find(&s.view, letter); bound || aliases[key.Code] == "" {
		return letter
	}
	return aliases[key.Code]
}

// play reports whether the key was the game's.
func (s *roomScreen) play(key tea.Key) bool {
	if !s.status.Playing || key.Mod&(tea.ModCtrl|tea.ModAlt) != 0 {
		return false
	}
	if s.playForm(key) {
		return true
	}
	name := s.control(key)
	binding, bound := controls.Find(&s.view, name)
	step, moves := steps[name]
	switch {
	case moves && !bound:
		cursor := s.board.Cursor.Add(step)
		s.board.Cursor = image.Pt(max(min(cursor.X, s.view.Width-1), 0), max(min(cursor.Y, s.view.Height-1), 0))
	case s.status.Paused && (bound || name == "action"):
		s.report(errPaused)
	case name == "action" && !bound:
		s.pick()
	case !bound:
		return false
	case s.resigns(binding):
		s.confirm = &confirmation{question: "Give up this match?", do: func() tea.Cmd { s.send(binding.Press); return nil }}
	case !s.releases || key.Code == tea.KeyEnter: // Enter's release is never reported.
		s.send(s.keys.Strike(binding, time.Now(), key.Mod&tea.ModShift != 0)...)
	case !key.IsRepeat || binding.Release.Op != 0:
		s.send(s.keys.Down(binding)...)
	}
	return true
}

func (s *roomScreen) resigns(key games.Key) bool {
	t := s.room.Type()
	return t != nil && key.Press.Op == t.Declared().Resign
}

func (s *roomScreen) pick() {
	switch x, y := s.view.Left+s.board.Cursor.X, s.view.Top+s.board.Cursor.Y; {
	case s.status.Paused:
		s.report(errPaused)
	case s.view.Pick == 0 || !s.status.Playing:
	case s.status.RealTime || !s.picker.Repeats(s.now.Sub(s.openedAt), x, y):
		s.send(games.NewPacket(s.view.Pick, x, y))
	}
}
