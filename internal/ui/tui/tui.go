// Package tui is the terminal interface: the lobby, the room and any game's view.
package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/understudy/understudy/node"
)

// Options say who plays, and what the lobby's form starts from.
type Options struct {
	Player node.Player
	Host   node.RoomConfig
	// KeepName, unless nil, is told the name that the player changes to.
	KeepName func(string)
	// Web may be nil.
	Web Web
}

// Web is the browser client's server. It follows the node's rooms by itself.
type Web interface {
	// Open serves the page if it is not served yet, and returns the address
	// that controls this peer.
	Open() (string, error)
	// OpenToGuests serves the page on the node's own network.
	OpenToGuests() error
	// GuestLink is the address for guests, or "" while it is closed to them.
	GuestLink() string
	// HasClient reports whether the room's game brings a web client of its own.
	HasClient() bool
	// Problem is what is wrong with a game that is being written, or "".
	Problem() string
}

// Lobby runs the lobby, and the rooms entered from it, until the player quits or ctx ends.
func Lobby(ctx context.Context, n *node.Node, options Options) error {
	a := &app{node: n, options: options}
	a.lobby = newLobby(a)
	return a.run(ctx)
}

// Play shows a room until the player quits, the room ends, or ctx does.
func Play(ctx context.Context, room *node.Room, options Options) error {
	a := &app{node: room.Node(), options: options}
	a.room = newRoomScreen(a, room)
	return a.run(ctx)
}

const (
	playRefresh  = 20 * time.Millisecond
	lobbyRefresh = 100 * time.Millisecond
)

type tickMsg struct{}

// app shows the room if there is one, and otherwise the lobby.
type app struct {
	ctx     context.Context
	node    *node.Node
	options Options
	lobby   *lobby // nil under Play
	room    *roomScreen
	err     error

	width, height int
	art           bool // the terminal has enough colours for pictures
	releases      bool // it reports the release of keys
}

func (a *app) run(ctx context.Context) error {
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithCancel(ctx)
	defer cancel()
	program := tea.NewProgram(a, tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	if err != nil && ctx.Err() == nil {
		return err
	}
	return a.err
}

func (a *app) Init() tea.Cmd { return func() tea.Msg { return tickMsg{} } }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		a.art = msg.Profile >= colorprofile.ANSI256
	case tea.KeyboardEnhancementsMsg:
		a.releases = msg.SupportsEventTypes()
	case tickMsg:
		return a, a.tick()
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			return a, tea.Quit
		}
	}
	if a.room != nil {
		return a, a.room.update(msg)
	}
	return a, a.lobby.update(msg)
}

func (a *app) tick() tea.Cmd {
	if a.room != nil && a.room.ended() {
		err := a.room.room.Err()
		if a.lobby == nil {
			a.err = err
			return tea.Quit
		}
		a.room = nil
		a.lobby.reset(err)
	}
	wait := playRefresh
	if a.room != nil {
		a.room.tick(time.Now())
	} else {
		a.lobby.tick()
		wait = lobbyRefresh
	}
	return tea.Tick(wait, func(time.Time) tea.Msg { return tickMsg{} })
}

func (a *app) View() tea.View {
	width, height := a.width, a.height
	if width <= 0 || height <= 0 {
		width, height = 80, 24 // A terminal that does not know its size.
	}
	view := tea.View{AltScreen: true, ReportFocus: true}
	view.KeyboardEnhancements.ReportEventTypes = true
	var lines []string
	if a.room != nil {
		lines = a.room.draw(width, height)
		// Elsewhere the mouse must stay free to select an invite.
		if a.room.page == gamePage && a.room.view.Pick != 0 {
			view.MouseMode = tea.MouseModeCellMotion
		}
	} else {
		lines = a.lobby.draw(width, height)
	}
	view.Content = clip(lines, width, height)
	return view
}
