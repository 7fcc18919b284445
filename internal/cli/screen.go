package cli

import (
	"context"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/understudy/understudy/internal/live"
)

func (a *app) hasTerminal() bool {
	is := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(file.Fd())
	}
	return is(a.stdin) && is(a.stdout) && os.Getenv("TERM") != "dumb"
}

// showScreen gives the terminal to a room, or with none to the lobby.
func (a *app) showScreen(ctx context.Context, _ *peerFlags, _ *live.Node, room *live.Room) error {
	if room == nil {
		return usagef("this build has no lobby; use understudy host GAME or understudy join")
	}
	return a.playPlain(ctx, room)
}
