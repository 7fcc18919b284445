package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/node"
)

// engineFlags put a program in this peer's seat.
type engineFlags struct {
	command, logPath string
	spec             contestant.Spec
	log              io.Writer
}

func (e *engineFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&e.command, "engine", "", "let a `COMMAND` play this seat: a Gomocup engine, or a bot as for arena")
	flags.StringVar(&e.logPath, "engine-log", "", "append the engine's input, output and stderr to this `file`")
}

// prepare checks the command before any room is entered.
func (e *engineFlags) prepare(f *peerFlags) (err error) {
	if e.command == "" {
		return nil
	}
	defaults := contestant.Defaults()
	if turn := gomocup.ForRoom(f.host.Game, f.host.Options); turn > 0 {
		defaults.Turn = turn
	}
	if e.spec, err = contestant.Parse(e.command, defaults, nil); err != nil {
		return usageError{err}
	}
	if f.player.Bot || f.player.Watch || e.spec.Kind == contestant.Remote {
		return usagef("--engine needs a command and a seat; leave out --bot and --watch")
	}
	if f.player.Name == "" {
		f.player.Name = e.spec.Name
	}
	if e.logPath != "" {
		e.log, err = os.OpenFile(e.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	}
	return err
}

// play starts the program, and returns what stops it.
func (e *engineFlags) play(ctx context.Context, room *node.Room) (stop func()) {
	if e.command == "" || room == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		contestant.Play(ctx, room, e.spec, e.log)
	}()
	return func() {
		cancel()
		<-done
	}
}
