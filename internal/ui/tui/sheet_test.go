package tui

import (
	"image"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/verify/quiz"
	"github.com/understudy/understudy/node"
)

func TestAFormIsTypedInAimedAtAndClicked(t *testing.T) {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{quiz.Type()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.Close() })
	u := user{&app{ctx: t.Context(), node: n, width: 80, height: 36}, t}
	u.lobby = newLobby(u.app)
	u.keys('h', tea.KeyEnter)
	u.sees("ann␛[2J")
	u.keys('q', 'u', 'i', 'p')
	u.sees("59 s")
	u.keys(' ', 't', tea.KeyEnter, tea.KeyDown, '7', tea.KeyEnter, tea.KeyDown)
	u.sees("got quip t 7")
	t.Log("\n" + u.screen())
	spot := u.room.board.sheet.spots[u.room.board.sheet.aimed()].Min
	u.send(tea.MouseClickMsg{X: spot.X, Y: spot.Y + headLines, Button: tea.MouseLeft})
	u.sees("7 2C")
	u.room.board.sheet.at = 2
	u.keys(tea.KeyRight, tea.KeyEnter)
	u.sees("7 2C 6C")
	for _, size := range []image.Point{{1, 1}, {7, 3}, {20, 8}, {41, 15}, {200, 60}} {
		u.width, u.height = size.X, size.Y
		if lines := strings.Count(u.screen(), "\n") + 1; lines != size.Y {
			t.Errorf("%d lines in %v", lines, size)
		}
	}
}

func TestAFormRepeatsNoStatusAndSetsACountApartFromAName(t *testing.T) {
	form := &games.Form{Heading: "Your turn", Groups: []games.Group{{Items: []games.Item{{Kind: games.Player, Label: "bot 2", Count: 5}}}}}
	drawn := ansi.Strip(strings.Join(new(Board).Draw(games.View{Status: form.Heading, Form: form}, 80, 24, nil), "\n"))
	if strings.Contains(drawn, "Your turn") || !strings.Contains(drawn, "bot 2: 5") || form.Heading == "" {
		t.Errorf("%q is drawn as %s", form.Heading, drawn)
	}
}
