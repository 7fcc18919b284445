package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/understudy/understudy/node"
)

const partyAddr = "0.0.0.0:8747"

func (a *app) partyCommand() *cobra.Command {
	var f peerFlags
	var room roomFlags
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "party [GAME]",
		Short: "Show a room on this screen, for phones to join and run",
		Long: "Open a room, and show it in a browser for a television. Phones scan its code, and the first one leads.\n" +
			"Run it again after a crash, and the phones draw it back.\n\n" + a.describeGames(),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if f.host, err = room.options(cmd.Flags(), cmp.Or(strings.Join(args, ""), "bomber")); err != nil {
				return a.refused(&f, err)
			}
			f.webAddr, f.host.Name, f.player.Name = cmp.Or(f.webAddr, partyAddr), cmp.Or(f.host.Name, "party"), cmp.Or(f.player.Name, "the screen")
			f.returns, f.host.Returning, f.player.Watch = true, true, true
			return a.runPeer(cmd.Context(), &f, func(n *node.Node) (*node.Room, error) {
				r, err := returnOrHost(cmd.Context(), n, func() (*node.Room, error) { return n.Host(f.host, f.player) })
				if err != nil {
					return nil, err
				}
				a.say("show the room at %s", f.web.ScreenURL())
				if !noOpen && !f.web.ShowsScreen() {
					go a.openPage(f.web.ScreenURL())
				}
				return r, r.ShowScreen()
			})
		},
	}
	f.add(cmd.Flags())
	f.addJSON(cmd.Flags())
	room.add(cmd.Flags())
	f.addPrompts(cmd.Flags())
	for _, name := range []string{"bot", "watch", "engine", "engine-log"} {
		cmd.Flags().Lookup(name).Hidden = true // It has no seat.
	}
	cmd.Flags().Lookup("web").Usage = fmt.Sprintf("serve the screen and the phones at `IP:PORT` (default %s)", partyAddr)
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open the screen in a browser")
	return cmd
}

func (a *app) openPage(url string) {
	browser.Stdout, browser.Stderr = nil, nil // They would spoil the terminal's screen.
	if err := browser.OpenURL(url); err != nil {
		a.logs.Warn().Err(err).Msg("no browser could be started; open " + url)
	}
}
