package cli

import (
	"context"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/ui/tui"
)

func (a *app) hasTerminal() bool {
	is := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(file.Fd())
	}
	return is(a.stdin) && is(a.stdout) && os.Getenv("TERM") != "dumb"
}

// showScreen gives the terminal to a room, or with none to the lobby.
func (a *app) showScreen(ctx context.Context, f *peerFlags, node *live.Node, room *live.Room) error {
	a.logs.onScreen.Store(true)
	defer a.logs.onScreen.Store(false)
	opts := tui.Options{Player: f.player, Host: f.host, Web: f.web}
	if room == nil {
		return tui.Lobby(ctx, node, opts)
	}
	return tui.Play(ctx, room, opts)
}
