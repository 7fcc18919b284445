package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/live/bridge"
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
func (a *app) showScreen(ctx context.Context, f *peerFlags, n *live.Node, room *live.Room) error {
	a.logs.onScreen.Store(true)
	defer a.logs.onScreen.Store(false)
	p, h := f.player, f.host
	opts := tui.Options{
		Player: node.Player{Name: cmp.Or(p.Name, neutralName), Bot: p.Bot, Watch: p.Watch, Priority: p.Priority, Password: p.Password},
		Host:   node.RoomConfig{Game: h.Game, Options: h.Options, Players: h.Players, Bots: h.Bots, Name: h.Room, Internet: f.internet},
		Web:    f.web, KeepName: a.keepName,
	}
	if room == nil {
		return tui.Lobby(ctx, bridge.WrapNode(n).(*node.Node), opts)
	}
	return tui.Play(ctx, bridge.WrapRoom(room, false).(*node.Room), opts)
}
