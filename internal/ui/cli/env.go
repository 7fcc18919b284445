package cli

import (
	"cmp"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/ai/env"
	"github.com/understudy/understudy/node"
)

func (a *app) envCommand() *cobra.Command {
	var choice node.Choice
	var set []string
	cmd := &cobra.Command{
		Use:   "env GAME",
		Short: "Reset and step a game over JSON lines, for training",
		Long: `Reset and step a game over JSON lines, with no network and no waiting. Each line gets one in answer.

  {"op":"spec"}
  {"op":"reset","seed":1}
  {"op":"step","inputs":[[{"op":"CMSG_MOVE","dir":"up"}],[]]}
  {"op":"step","actions":[0,4],"arrays":true}
  {"op":"save"}
  {"op":"load","state":"..."}

inputs has a list for each of your seats, or actions a number. The answer has tick and done; observations,
messages, rewards and terminated by seat; and at the end result. Add "env":N to keep many games at once.
For Gymnasium and PettingZoo, use the Python package in sdk/python.`,
		Args:      a.needsGame,
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			catalog := a.catalog(a.dataDir)
			t, _, err := catalog.Game(args[0])
			if err != nil {
				return usageError{err}
			}
			if choice.Options, err = parseSet(set); err != nil {
				return err
			}
			choice.Game, choice.Players = args[0], cmp.Or(choice.Players, max(min(t.MaxSeats, 4), t.MinSeats))
			plan, err := catalog.Plan(choice, rand.Uint64())
			if err != nil {
				return err
			}
			cfg := env.Config{Type: t, Options: plan.Options, Players: plan.Seats, Bots: plan.Bots, Seed: plan.Seed}
			cfg.Retries = choice.Options["foul"] != "" && plan.Options["foul"] == "retry"
			return interruptibly(cmd.Context(), func() error { return env.Serve(cfg, a.stdin, a.stdout) })
		},
	}
	cmd.Flags().IntVar(&choice.Players, "players", 0, "the `number` of seats (default: 4, or as near as the game allows)")
	cmd.Flags().IntVar(&choice.Bots, "bots", 0, "the `number` of last seats that the built-in AI takes")
	cmd.Flags().StringArrayVar(&set, "set", nil, "a game option, as `KEY=VALUE`; may be repeated")
	return cmd
}
