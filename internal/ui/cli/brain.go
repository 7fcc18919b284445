package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/ai/gomocup"
)

func (a *app) brainCommand() *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use:   "brain",
		Short: "Play the gomoku bot as a Gomocup engine, on stdin and stdout",
		Long:  "Play the gomoku bot as a Gomocup engine, on stdin and stdout.\nA copy of this program whose name starts with pbrain- does so with no argument, as Piskvork needs.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return interruptibly(cmd.Context(), func() error { return gomocup.Brain(a.stdin, a.stdout, seed) })
		},
	}
	cmd.Flags().Uint64Var(&seed, "seed", 1, "chooses among similar moves")
	return cmd
}

// interruptibly abandons work that cannot be cancelled, such as a read of stdin.
func interruptibly(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
