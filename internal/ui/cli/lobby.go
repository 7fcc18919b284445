package cli

import "github.com/spf13/cobra"

func (a *app) lobbyCommand() *cobra.Command {
	var f peerFlags
	cmd := &cobra.Command{
		Use:   "understudy",
		Short: "Peer-to-peer games that outlive their host",
		Long:  "Peer-to-peer games that outlive their host.\nWith no command, the lobby opens: rooms on the LAN, host, join, or play against bots.",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("unknown command %q; did you mean %s?", args[0], near[0])
			}
			return usagef("unknown command %q; see understudy --help", args[0])
		},
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.hasTerminal() && f.webAddr == "" {
				return usagef("the lobby needs a terminal or --web; use understudy host GAME --json or understudy join --json, or see understudy --help")
			}
			return a.runPeer(cmd.Context(), &f, nil)
		},
	}
	f.add(cmd.Flags())
	return cmd
}
