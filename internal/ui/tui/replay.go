package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/record/replay"
)

var deckControls = map[string]string{
	"space": "pause", "p": "pause", "left": "back", "right": "forward", ",": "previous", ".": "next",
	"up": "faster", "+": "faster", "=": "faster", "down": "slower", "-": "slower", "tab": "seat",
}

// Watch plays a replay until the viewer quits or ctx ends.
func Watch(ctx context.Context, deck *replay.Deck) error {
	s := &replayScreen{deck: deck, width: 80, height: 24}
	program := tea.NewProgram(s, tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); err != nil && ctx.Err() == nil {
		return err
	}
	return s.err
}

type replayScreen struct {
	deck          *replay.Deck
	board         Board
	view          games.View
	width, height int
	err           error
}

func (s *replayScreen) Init() tea.Cmd { return func() tea.Msg { return tickMsg{} } }

func (s *replayScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			s.width, s.height = msg.Width, msg.Height
		}
	case tea.ColorProfileMsg:
		s.board.Art = msg.Profile >= colorprofile.ANSI256
	case tea.KeyPressMsg:
		return s, s.press(msg.String())
	case tickMsg:
		if s.err = s.deck.Advance(time.Now()); s.err == nil {
			s.view, s.err = s.deck.View(s.deck.Seat)
		}
		if s.err != nil {
			return s, tea.Quit
		}
		return s, tea.Tick(playRefresh, func(time.Time) tea.Msg { return tickMsg{} })
	}
	return s, nil
}

func (s *replayScreen) press(key string) tea.Cmd {
	switch d := s.deck; {
	case key == "q" || key == "esc" || key == "ctrl+c":
		return tea.Quit
	case key == "home":
		d.Jump(d.FirstTick)
	case key == "end":
		d.Jump(d.LastTick)
	case len(key) == 1 && key[0] >= '0' && key[0] <= '9':
		d.Jump(d.FirstTick + int(int64(d.LastTick-d.FirstTick)*int64(key[0]-'0')/10))
	default:
		d.Do(deckControls[key])
	}
	return nil
}

func (s *replayScreen) View() tea.View {
	d := s.deck
	foot := append([]string{s.timeline()}, legend(s.width,
		"space", "pause", "←→", "5 s", ",.", "move", "0-9", "seek", "↑↓", "speed", "tab", "seat", "q", "quit")...)
	status := bold(plain.Text(s.view.Status))
	if d.Tick() == d.LastTick {
		status = accent(plain.Text(d.Ending()))
	}
	body := []string{
		banner("REPLAY") + " " + plain.Text(d.Game+" in "+d.Room) + dim(plain.Text(", "+d.Date.Local().Format("2006-01-02 15:04")+", seen by "+d.Viewpoint())),
		" " + status,
	}
	body = append(body, s.board.Draw(s.view, s.width, s.height-len(body)-len(foot), nil)...)
	return tea.View{AltScreen: true, Content: clip(frame(body, 0, foot, s.height), s.width, s.height)}
}

func (s *replayScreen) timeline() string {
	d, pace := s.deck, "paused"
	if !d.Paused {
		pace = fmt.Sprintf("%gx", d.Speed)
	}
	label := fmt.Sprintf(" %-6s %s / %s ", pace, replay.Clock(d.Tick()), replay.Clock(d.LastTick))
	width := max(s.width-len(label)-1, 0)
	played := int(int64(width) * int64(d.Tick()-d.FirstTick) / int64(max(d.LastTick-d.FirstTick, 1)))
	return label + accent(strings.Repeat("━", played)) + dim(strings.Repeat("─", width-played))
}
