package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/node"
)

// straggleTime is how long rooms waits for more, once it has found one.
const straggleTime = 700 * time.Millisecond

func (a *app) roomsCommand() *cobra.Command {
	f := nodeFlags{onlyLooks: true}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "rooms",
		Short: "List the rooms on the LAN",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			n, err := a.openNode(&f)
			if err != nil {
				return err
			}
			defer n.Close()
			rooms := n.Search(cmd.Context(), node.SearchTime, func(rooms []node.Found) bool { return len(rooms) > 0 })
			if len(rooms) == 0 {
				a.say("no room was found on the LAN; join by address as HOST:PORT, or run understudy doctor")
				return nil
			}
			if rooms = n.Search(cmd.Context(), straggleTime, nil); !asJSON {
				return listRooms(a.stdout, rooms)
			}
			for _, room := range rooms {
				if err := json.NewEncoder(a.stdout).Encode(room); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "one JSON object a line")
	cmd.Flags().StringVar(&f.listen, "listen", anyPort, "UDP address to ask from, as `IP:PORT`")
	return cmd
}

// listRooms puts the name last, where its width on screen upsets no column.
func listRooms(out io.Writer, rooms []node.Found) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tGAME\tSEATS\tSTATE\tADDRESS\tROOM")
	for i, r := range rooms {
		state := "waiting"
		if r.Playing {
			state = "playing"
		}
		if r.Locked {
			state += ", password"
		}
		fmt.Fprintf(table, "%d\t%s\t%d/%d\t%s\t%s\t%s\n", i+1, r.Game, r.Seated, r.Seats, state, r.Addr, r.Name)
	}
	return table.Flush()
}
