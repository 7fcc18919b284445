package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/understudy/understudy/internal/ui/tui"
	"github.com/understudy/understudy/node"
)

func (a *app) hasTerminal() bool {
	is := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(file.Fd())
	}
	return is(a.stdin) && is(a.stdout) && os.Getenv("TERM") != "dumb"
}

// showScreen gives the terminal to a room, or with none to the lobby.
func (a *app) showScreen(ctx context.Context, f *peerFlags, n *node.Node, room *node.Room) error {
	a.logs.onScreen.Store(true)
	defer a.logs.onScreen.Store(false)
	opts := tui.Options{Player: f.player, Host: f.host, Web: f.web, KeepName: a.keepName}
	opts.Player.Name, opts.Player.AwaitsPage, opts.Host.Internet = cmp.Or(f.player.Name, neutralName), false, f.internet
	if room == nil {
		return tui.Lobby(ctx, n, opts)
	}
	return tui.Play(ctx, room, opts)
}
