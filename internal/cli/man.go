package cli

import (
	"fmt"

	mango "github.com/muesli/mango-cobra"
	"github.com/muesli/roff"
	"github.com/spf13/cobra"
)

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man",
		Short:  "Write the manual page, as roff",
		Args:   cobra.NoArgs,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			page, err := mango.NewManPage(6, cmd.Root()) // Section 6 is games.
			if err != nil {
				return err
			}
			page = page.WithSection("Exit status", "0 for done, 1 for failed and 2 for a mistake in the command line.")
			_, err = fmt.Fprintln(a.stdout, page.Build(roff.NewDocument()))
			return err
		},
	}
}
