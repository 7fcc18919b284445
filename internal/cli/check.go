package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/games/gametest"
)

func (a *app) checkCommand() *cobra.Command {
	var opts gametest.Options
	var set []string
	cmd := &cobra.Command{
		Use:       "check GAME",
		Short:     "Test that a game is deterministic and survives snapshots and rollback",
		Long:      "Play random, hostile and bots' inputs on several copies of a game, and name the first tick at which they differ.",
		Args:      a.needsGame,
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, _, err := a.catalog(a.dataDir).Game(args[0])
			if err != nil {
				return usageError{err}
			}
			if opts.Set, err = parseSet(set); err != nil {
				return err
			}
			if _, err := t.Resolve(opts.Set); err != nil {
				return usageError{err}
			}
			if err := errors.Join(inRange("matches", opts.Matches, 1, 100_000), inRange("ticks", opts.Ticks, 1, 10_000_000)); err != nil {
				return err
			}
			verdict := make(chan error, 1)
			go func() { verdict <- gametest.Check(t, opts) }()
			select {
			case <-cmd.Context().Done():
				return errors.New("the check was interrupted")
			case err := <-verdict:
				if err != nil {
					return fmt.Errorf("%s fails: %w", t.Name, err)
				}
			}
			_, err = fmt.Fprintf(a.stdout, "%s passes: determinism, snapshots, rollback and hostile packets, in %d matches\n", t.Name, opts.Matches)
			return err
		},
	}
	cmd.Flags().Uint64Var(&opts.Seed, "seed", 1, "chooses the inputs")
	cmd.Flags().IntVar(&opts.Matches, "matches", 4, "how many matches to play")
	cmd.Flags().IntVar(&opts.Ticks, "ticks", 500, "the most ticks in each")
	cmd.Flags().StringArrayVar(&set, "set", nil, "a game option, as `KEY=VALUE`; may be repeated")
	return cmd
}
