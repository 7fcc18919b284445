package cli

import (
	"fmt"

	"github.com/muesli/mango"
	mangocobra "github.com/muesli/mango-cobra"
	"github.com/muesli/roff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man",
		Short:  "Write the manual page, as roff",
		Args:   cobra.NoArgs,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			page, err := mangocobra.NewManPage(6, cmd.Root()) // Section 6 is games.
			if err != nil {
				return err
			}
			tidyFlags(&page.Root, cmd.Root())
			page = page.WithSection("Exit status", "0 for done, 1 for failed and 2 for a mistake in the command line.")
			_, err = fmt.Fprintln(a.stdout, page.Build(roff.NewDocument()))
			return err
		},
	}
}

// tidyFlags makes the page agree with --help: no hidden flags, and no back quotes.
func tidyFlags(page *mango.Command, cmd *cobra.Command) {
	for name, entry := range page.Flags {
		flag := cmd.Flag(name)
		if flag == nil || flag.Hidden {
			delete(page.Flags, name)
			continue
		}
		_, entry.Usage = pflag.UnquoteUsage(flag)
		page.Flags[name] = entry
	}
	for _, sub := range cmd.Commands() {
		if section := page.Commands[sub.Name()]; section != nil {
			tidyFlags(section, sub)
		}
	}
}
