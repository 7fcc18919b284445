package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/record/replay"
)

func TestReplayKeys(t *testing.T) {
	recorded, err := replay.Open("../../record/replay/testdata/v1-gomoku.replay")
	if err != nil {
		t.Fatal(err)
	}
	player, err := recorded.Play(gomoku.Type())
	if err != nil {
		t.Fatal(err)
	}
	s := &replayScreen{deck: replay.NewDeck(player), width: 100, height: 40}
	for _, step := range []struct {
		key  rune
		want string
	}{
		{tea.KeyUp, " 2x "}, {tea.KeySpace, "paused"}, {'.', "stones: 1 "}, {'.', "stones: 2 "}, {',', "stones: 1 "},
		{tea.KeyEnd, recorded.Ending()}, {'0', "stones: 0 "}, {tea.KeyTab, "seen by " + recorded.Players[0]},
	} {
		s.Update(tea.KeyPressMsg{Code: step.key})
		s.Update(tickMsg{})
		if screen := strings.ReplaceAll(ansi.Strip(s.View().Content), "\n", " \n"); !strings.Contains(screen, step.want) {
			t.Fatalf("after %q there is no %q on\n%s", step.key, step.want, screen)
		}
	}
}
