package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) serveCommand() *cobra.Command {
	var f nodeFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run an always-on peer that relays for others",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !f.relayService {
				return usagef("there is nothing to serve; add --relay")
			}
			node, err := a.openNode(&f)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Relaying at %s. Hosts name it with --relay, and their invites pass it on.\n", node.Addr())
			<-cmd.Context().Done()
			return node.Close()
		},
	}
	f.addListen(cmd.Flags())
	cmd.Flags().BoolVar(&f.relayService, "relay", false, "relay for peers that cannot reach each other")
	return cmd
}
