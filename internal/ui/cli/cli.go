// Package cli is the command line. Each command has a file, and a line in commands.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	stdlog "log"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/node"
)

// app is what every command shares.
type app struct {
	games          []*games.Type
	sdk            fs.FS // the sources that a new game is built against
	stdin          io.Reader
	stdout, stderr io.Writer
	ownsProcess    bool // and so its signals and globals
	transport      func(transport.Config) (node.Transport, error)
	dataDir        string // as given; see dataFolder
	configFile     string
	settings       []setting // those in force
	logs           logs
	database       *store.Source          // that of --db, once a node keeps its play there
	unsaid         atomic.Pointer[string] // see sayOffScreen
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.hostCommand(),
		a.joinCommand(),
		a.partyCommand(),
		a.roomsCommand(),
		a.testnetCommand(),
		a.serveCommand(),
		a.doctorCommand(),
		a.labCommand(),
		a.newCommand(),
		a.checkCommand(),
		a.arenaCommand(),
		a.brainCommand(),
		a.envCommand(),
		a.replayCommand(),
		a.statsCommand(),
		a.manCommand(),
	}
}

// Run carries out a command line as the whole of this process, and returns its
// exit status. Of games with one name, the last is kept.
func Run(args []string, linked []*games.Type, sdk fs.FS) int {
	a := &app{sdk: sdk, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, ownsProcess: true}
	for _, t := range linked {
		a.games = append(slices.DeleteFunc(a.games, func(old *games.Type) bool { return old.Name == t.Name }), t)
	}
	cobra.MousetrapHelpText = "" // Or cobra would refuse a double-click on Windows.
	zerolog.TimeFieldFormat = time.RFC3339Nano
	stdlog.SetFlags(0)
	return a.run(untilSignal(), args)
}

// Embedded is a command line that shares its process, as whole nodes do in a
// test. It catches no signal and sets no global.
type Embedded struct {
	Games          []*games.Type
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Transport, unless nil, replaces the sockets.
	Transport func(transport.Config) (node.Transport, error)
}

// Run returns the exit status. The end of ctx is the request to stop.
func (e Embedded) Run(ctx context.Context, args []string) int {
	a := &app{games: e.Games, stdin: e.Stdin, stdout: e.Stdout, stderr: e.Stderr, transport: e.Transport}
	return a.run(ctx, args)
}

func (a *app) root() *cobra.Command {
	root := a.lobbyCommand()
	root.AddCommand(a.commands()...)
	root.Version = version()
	root.SetVersionTemplate("understudy {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().StringVar(&a.dataDir, "data-dir", "", "`folder` for the identity key and stored data (default: the per-user folder)")
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "`file` of settings (default: "+configName+" in the data folder)")
	a.logs.addFlags(root.PersistentFlags())
	return root
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	refuseUnknownTopics(root)
	// What fails before this hook is cobra's refusal of the command line.
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		parsed = true
		if err := a.configure(cmd); err != nil {
			return err
		}
		err := a.logs.open(a.stderr)
		if err == nil && a.ownsProcess {
			stdlog.SetOutput(libraryLog{&a.logs.Logger})
		}
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	a.logs.close()
	if line := a.unsaid.Load(); line != nil {
		a.say("%s", *line)
	}
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return 0
	}
	if !parsed && !isUsage(err) {
		err = usagef("%v; see %s --help", err, cmd.CommandPath())
	}
	a.say("%v", a.blame(withFlags(err)))
	_, _ = a.stderr.Write(node.Stack(err)) // A game's author needs it.
	if isUsage(err) {
		return 2
	}
	return 1
}

// refuseUnknownTopics makes cobra's own commands fail on a wrong word, as ours do.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = func(*cobra.Command, []string) error {
				return usagef("completion takes a shell: bash, zsh, fish or powershell")
			}
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				if _, rest, _ := root.Find(topic); len(rest) > 0 {
					return usagef("there is no command %q; understudy help lists them", strings.Join(topic, " "))
				}
				return nil
			}
		}
	}
}

// say writes one line to stderr.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, "understudy:", plain.Text(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; ")))
}

// sayOffScreen is say, but while a screen has the terminal it keeps its latest line for the end.
func (a *app) sayOffScreen(line string) {
	if a.logs.onScreen.Load() {
		a.unsaid.Store(&line)
	} else {
		a.say("%s", line)
	}
}

// usageError makes the exit status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func isUsage(err error) bool { return errors.As(err, new(usageError)) || node.Code(err) == "option" }

// needsGame accepts one argument, the game.
func (a *app) needsGame(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usagef("%s takes one game: %s, a package or a .wasm file", cmd.Name(), strings.Join(a.gameNames(), ", "))
	}
	return nil
}

func (a *app) gameNames() []string {
	names := make([]string, len(a.games))
	for i, t := range a.games {
		names[i] = t.Name
	}
	return names
}

// stampedRelease is set by the linker in a release's binaries.
var stampedRelease string

func version() string {
	const module = "github.com/understudy/understudy"
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				release = m.Version
			}
		}
	}
	return fmt.Sprintf("%s, protocol %d", cmp.Or(stampedRelease, release), wire.Version)
}
