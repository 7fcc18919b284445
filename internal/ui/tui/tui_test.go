package tui

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/session/controls"
	"github.com/understudy/understudy/node"
)

// user drives an app as Bubble Tea would, with no terminal.
type user struct {
	*app
	t *testing.T
}

func newUser(t *testing.T, name string) user {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type(), bomber.Type(), relic.Type()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.Close() })
	a := &app{ctx: t.Context(), node: n, options: Options{Player: node.Player{Name: name}}, width: 100, height: 30}
	a.lobby = newLobby(a)
	return user{a, t}
}

func (u user) send(msg tea.Msg) {
	if _, cmd := u.Update(msg); cmd != nil {
		u.send(cmd())
	}
}

func (u user) keys(codes ...rune) {
	for _, code := range codes {
		key := tea.KeyPressMsg{Code: code}
		if code >= ' ' && code < tea.KeyExtended {
			key.Text = string(code)
		}
		u.send(key)
	}
}

func (u user) enter(text string) {
	u.send(tea.PasteMsg{Content: text})
	u.keys(tea.KeyEnter)
}

func (u user) screen() string { return ansi.Strip(u.View().Content) }

func (u user) sees(text string) {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(u.screen(), text); u.tick()() {
		if time.Now().After(deadline) {
			u.t.Fatalf("no %q on\n%s", text, u.screen())
		}
	}
}

func TestAnEveningFromTheLobby(t *testing.T) {
	ann, bo := newUser(t, "ann"), newUser(t, "bo\x1b[2J")
	ann.keys('h', tea.KeyUp)
	ann.enter("sesame")
	ann.sees("Waiting for 1 more")
	bo.enter(ann.node.Addr())
	bo.sees("needs its password")
	bo.enter("guess")
	bo.sees("password is wrong")
	bo.enter("sesame")
	bo.sees("ann to move")
	// "Your move" alone may be left from the last turn, so each waits for the other's stone too.
	hasTurn := func(u user, stones int) {
		u.sees(fmt.Sprint("stones: ", stones))
		u.sees("Your move")
	}
	for x := range 5 {
		hasTurn(ann, 2*x)
		ann.send(tea.MouseClickMsg{X: ann.room.board.indent + 2*x, Y: headLines, Button: tea.MouseLeft})
		if x == 4 {
			break
		}
		hasTurn(bo, 2*x+1)
		if x == 1 {
			bo.room.picker = controls.Picker{} // Time has passed.
			bo.keys(tea.KeySpace)              // On its own stone.
			bo.sees("Refused: ")
		}
		if x > 0 {
			bo.keys(tea.KeyDown)
		}
		bo.keys(tea.KeySpace)
	}
	bo.sees("ann won: five in a row")
	bo.keys('t')
	bo.enter("well played")
	bo.keys(tea.KeyEscape)
	ann.sees("bo␛[2J: well played")
	ann.sees("change game")
	ann.keys('c', tea.KeyRight, tea.KeyEnter)
	bo.sees("ann chose bomber")
	ann.keys(tea.KeyDown, 'x', 'y')
	bo.sees("Play against bots")
}

func TestOwnMoveIsInTheNextFrame(t *testing.T) {
	u := newUser(t, "ann")
	u.releases = true
	u.keys('3')
	u.sees("Relic: ")
	for _, code := range []rune{tea.KeyUp, tea.KeyLeft, tea.KeyDown, tea.KeyRight} {
		before := u.room.view.Sprites[len(u.room.view.Sprites)-1]
		if u.keys(code); u.room.view.Sprites[len(u.room.view.Sprites)-1] != before {
			return
		}
	}
	t.Error("no key moved the player before the next tick")
}

func TestEveryPageFitsAnyWindow(t *testing.T) {
	for _, game := range "123" {
		u := newUser(t, "名前がとても長いプレイヤーです")
		fits := func() {
			for _, size := range []image.Point{{1, 1}, {2, 2}, {7, 3}, {20, 8}, {41, 15}, {80, 24}, {200, 60}} {
				for _, u.art = range []bool{false, true} {
					u.width, u.height = size.X, size.Y
					lines := strings.Split(u.screen(), "\n")
					if len(lines) != size.Y {
						t.Fatalf("%d lines in %v:\n%s", len(lines), size, u.screen())
					}
					if u.room != nil && u.room.page == gamePage && game == '3' && size.X >= 20 && !strings.Contains(u.screen(), "@@") {
						t.Errorf("the player is out of sight in %v:\n%s", size, u.screen())
					}
				}
			}
		}
		for _, key := range []rune{'h', tea.KeyEscape, 'j', tea.KeyEscape, game} {
			u.keys(key)
			fits()
		}
		u.sees("p pause")
		for _, key := range []rune{'t', tea.KeyEscape, tea.KeyTab, 'i'} {
			u.keys(key)
			fits()
		}
	}
}

func TestBoardDrawsHalfCellsAndWideGlyphs(t *testing.T) {
	v := games.View{
		Grid:    games.Grid{Width: 4, Height: 1, Cells: []games.Cell{{Glyph: "."}, {Glyph: "木"}, {Glyph: "\x1b"}, {Glyph: "long"}}},
		Sprites: []games.Sprite{{Cell: games.Cell{Glyph: "@@"}}},
	}
	var b Board
	for _, c := range []struct {
		x    int
		want string
	}{{0, "@@木␛ lo"}, {40, ".@@ ␛ lo"}, {240, ". @@␛ lo"}, {200, ".@@ ␛ lo"}} {
		v.Sprites[0].X = c.x
		if got := ansi.Strip(b.Draw(v, 8, 1, nil)[0]); got != c.want {
			t.Errorf("at %d: %q, want %q", c.x, got, c.want)
		}
	}
}
