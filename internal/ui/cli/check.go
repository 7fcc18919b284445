package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/games/gametest"
	"github.com/understudy/understudy/internal/core/plain"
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
			if t.HasObjects {
				_, err = fmt.Fprintf(a.stdout, "%s passes: it is a state room, which has no rules to check\n", plain.Text(args[0]))
				return err
			}
			if opts.Set, err = parseSet(set); err != nil {
				return err
			}
			if _, err := t.Resolve(opts.Set); err != nil {
				return usageError{err}
			}
			if err := cmp.Or(inRange("matches", opts.Matches, 1, 100_000), inRange("ticks", opts.Ticks, 1, 10_000_000)); err != nil {
				return err
			}
			if err := interruptibly(cmd.Context(), func() error { return gametest.Check(t, opts) }); err != nil {
				return fmt.Errorf("%s has not passed: %v", t.Name, err) //nolint:errorlint // An interrupted check must not exit 0.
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
