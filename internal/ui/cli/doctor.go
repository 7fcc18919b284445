package cli

import (
	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/net/doctor"
	"github.com/understudy/understudy/internal/net/transport"
)

func (a *app) doctorCommand() *cobra.Command {
	var opts doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor [HOST[:PORT]]",
		Short: "Say why two machines cannot reach each other",
		Long:  "Check interfaces, multicast, firewall, NAT, relay and clock, and say what to do.\nHOST is a machine on which a room is open. Nothing beyond the LAN is contacted unless you name it.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.Target = args[0]
			}
			var relays []string
			if opts.Relay != "" {
				relays = append(relays, opts.Relay)
			}
			if err := transport.CheckAddresses(opts.Listen, relays...); err != nil {
				return usageError{err}
			}
			return doctor.Run(cmd.Context(), opts, a.stdout)
		},
	}
	cmd.Flags().StringVar(&opts.Listen, "listen", "", "the `IP:PORT` to test for incoming packets (default: the port that a peer takes, 4747)")
	cmd.Flags().StringVar(&opts.Relay, "relay", "", "a relay to test, as `HOST:PORT`; it also tells the kind of NAT")
	cmd.Flags().StringVar(&opts.NTP, "ntp", "", "a time `server` to compare the clock with")
	return cmd
}
