package cli

import (
	"encoding/json"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/verify/lab/fairness"
	"github.com/understudy/understudy/internal/verify/lab/scale"
	"github.com/understudy/understudy/internal/verify/lab/soak"
	"github.com/understudy/understudy/internal/verify/lab/takeover"
)

// lab holds the flags that the experiments share.
type lab struct {
	*app
	json  bool
	seed  uint64
	svg   string
	force bool
}

func (a *app) labCommand() *cobra.Command {
	l := &lab{app: a}
	cmd := &cobra.Command{
		Use:   "lab failover|fairness|regions|soak",
		Short: "Run the papers' experiments, or the simulator",
		Args:  cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("lab takes one experiment: failover, fairness, regions or soak")
		},
	}
	cmd.PersistentFlags().BoolVar(&l.json, "json", false, "print one JSON object")
	cmd.PersistentFlags().Uint64Var(&l.seed, "seed", 1, "the first seed")
	cmd.PersistentFlags().BoolVar(&l.force, "force", false, "let --svg replace a file")
	cmd.AddCommand(l.failoverCommand(), l.fairnessCommand(), l.regionsCommand(), l.soakCommand())
	return cmd
}

func inRange(flag string, value, low, high int) error {
	if value < low || value > high {
		return usagef("--%s cannot be %d; use from %d to %d", flag, value, low, high)
	}
	return nil
}

func (l *lab) failoverCommand() *cobra.Command {
	var opts takeover.Options
	cmd := &cobra.Command{
		Use:   "failover",
		Short: "Measure the longest wait for a frame when the coordinator dies",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := inRange("phases", opts.Phases, 0, 1000); err != nil {
				return err
			}
			opts.Seed = l.seed
			report, err := takeover.Run(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return l.show(report, report.SVG)
		},
	}
	cmd.Flags().IntVar(&opts.Phases, "phases", 0, "moments within a tick at which to crash (default 20, or 2 with --real)")
	cmd.Flags().BoolVar(&opts.Real, "real", false, "use real sockets with delay added; takes two minutes")
	cmd.Flags().StringVar(&l.svg, "svg", "", "draw a chart in this `file`")
	return cmd
}

func (l *lab) fairnessCommand() *cobra.Command {
	var opts fairness.Options
	cmd := &cobra.Command{
		Use:   "fairness",
		Short: "Compare the arbiters of contested objects",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.Seed = l.seed
			report, err := fairness.Run(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return l.show(report, report.SVG)
		},
	}
	cmd.Flags().IntVar(&opts.Runs, "runs", 0, "races for each row (default 5000, or 100 with --real)")
	cmd.Flags().DurationVar(&opts.Turn, "turn", 200*time.Millisecond, "the length of a user's turn")
	cmd.Flags().BoolVar(&opts.Real, "real", false, "run the servers on real sockets with delay added")
	cmd.Flags().StringVar(&l.svg, "svg", "", "draw a chart in this `file`")
	return cmd
}

func (l *lab) regionsCommand() *cobra.Command {
	var opts scale.Options
	var races bool
	cmd := &cobra.Command{
		Use:     "regions",
		Short:   "Measure what a player costs as a world grows, or races across a border",
		Example: "  understudy lab regions --players 400\n  understudy lab regions --players 64,144 --one-log 32,64 --svg cost.svg\n  understudy lab regions --races",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Seed = l.seed; races {
				opts.Players, opts.OneLog = nil, nil
			}
			if err := opts.Check(); err != nil {
				return usageError{err}
			}
			debug.SetGCPercent(200)
			if races {
				report, err := scale.Races(cmd.Context(), opts)
				if l.svg = ""; err != nil {
					return err
				}
				return l.show(report, nil)
			}
			report, err := scale.Run(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return l.show(report, report.SVG)
		},
	}
	cmd.Flags().IntSliceVar(&opts.Players, "players", []int{400}, "the `numbers` of players, at 16 to a region")
	cmd.Flags().IntSliceVar(&opts.OneLog, "one-log", nil, "also measure single rooms of these `numbers` of players")
	cmd.Flags().DurationVar(&opts.Duration, "duration", 0, "the simulated time to measure (default 5s, or 2m with --races)")
	cmd.Flags().BoolVar(&races, "races", false, "race for treasure at a border instead, on the two networks of lab fairness")
	cmd.Flags().StringVar(&l.svg, "svg", "", "draw a chart in this `file`")
	return cmd
}

func (l *lab) soakCommand() *cobra.Command {
	var runs int
	var worlds bool
	cmd := &cobra.Command{
		Use:   "soak",
		Short: "Run the protocol under random faults, and check its promises",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := inRange("runs", runs, 1, 1_000_000_000); err != nil {
				return err
			}
			debug.SetGCPercent(800) // A run keeps almost nothing, so the default collects constantly.
			run := soak.Run
			if worlds {
				run = soak.Worlds
			}
			report, err := run(cmd.Context(), l.seed, runs)
			if err != nil {
				return err
			}
			if err := l.show(report, nil); err != nil || report.Failure == nil {
				return err
			}
			return fmt.Errorf("seed %d failed %s", report.Failure.Seed, report.Failure.Problem)
		},
	}
	cmd.Flags().IntVar(&runs, "runs", 100, "how many seeds to try")
	cmd.Flags().BoolVar(&worlds, "worlds", false, "try worlds of regions, and count their objects at every step")
	return cmd
}

func (l *lab) show(report interface{ Text() string }, svg func() string) (err error) {
	if l.json {
		err = json.NewEncoder(l.stdout).Encode(report)
	} else {
		_, err = fmt.Fprint(l.stdout, report.Text())
	}
	if err != nil || l.svg == "" {
		return err
	}
	return writeOutput(l.svg, []byte(svg()), l.force)
}
