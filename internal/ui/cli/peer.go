package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/internal/verify/cluster/control"
	"github.com/understudy/understudy/node"
)

// peerFlags are those that the lobby, host and join share.
type peerFlags struct {
	nodeFlags
	prompts []string
	storageFlags
	player node.Player
	host   node.RoomConfig // what the screen offers for a new room
	json   bool
	// tethered ends the peer with its stdin, and controlled lets stdin set faults.
	tethered, controlled bool
	// reportTo is a testnet's socket, for events and inputs beside the screen.
	reportTo string
	webAddr  string
	web      *web.Server
	// returns lets the phones of the last run's room draw this peer back.
	returns bool
	engine  engineFlags
	dev     *devLoop // nil without --dev
}

func (f *peerFlags) add(flags *pflag.FlagSet) {
	f.nodeFlags.add(flags)
	f.addStorage(flags)
	flags.StringVar(&f.player.Name, "name", "", "the player's `name` (default: a person is asked once; a program is \"player\")")
	flags.StringVar(&f.player.Password, "password", "", "the room's `password`")
	flags.StringVar(&f.webAddr, "web", "", "serve the browser client at `IP:PORT`; any address but loopback lets guests in")
	flags.BoolVar(&f.player.Bot, "bot", false, "let the built-in AI play this seat")
	flags.BoolVar(&f.player.Watch, "watch", false, "take no seat")
	flags.IntVar(&f.player.Priority, "priority", 0, "rank ahead of every peer with a lower `N`, and vote even with no seat")
}

func (f *peerFlags) addJSON(flags *pflag.FlagSet) {
	f.engine.add(flags)
	flags.BoolVar(&f.json, "json", false, "no screen: events on stdout, inputs on stdin")
	flags.BoolVar(&f.tethered, "tethered", false, "leave when stdin ends")
	flags.BoolVar(&f.controlled, "controlled", false, "take FAULTS and PROBE on stdin")
	flags.StringVar(&f.reportTo, "report-to", "", "a testnet's socket")
	for _, name := range []string{"tethered", "controlled", "report-to"} {
		flags.Lookup(name).Hidden = true
	}
}

func (f *peerFlags) playedByProgram() bool { return f.json || f.player.Bot || f.engine.command != "" }

// runPeer opens a node, enters a room, and plays there until it is told to stop.
// With no enter it shows the lobby.
func (a *app) runPeer(ctx context.Context, f *peerFlags, enter func(*node.Node) (*node.Room, error)) error {
	if err := f.engine.prepare(f); err != nil {
		return a.refused(f, err)
	}
	name, err := a.playerName(ctx, f, a.hasTerminal())
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	f.player.Name = name
	report, err := dialTestnet(f.reportTo)
	if err != nil {
		return err
	}
	f.returns = f.returns || enter == nil
	kept, err := a.openKept(&f.nodeFlags, &f.storageFlags, nil)
	if err != nil {
		return a.refused(f, err)
	}
	defer a.closeKept(kept)
	n := kept.Node
	if f.web, err = a.openWeb(f, kept); err != nil {
		return a.refused(f, err)
	}
	defer f.web.Close()
	if enter == nil {
		if f.internet {
			a.say("Entering the public network. %s.", node.ExposureNotice)
		}
		a.tellWeb(f.web)
		if !a.hasTerminal() {
			<-ctx.Done() // The page is the only screen.
			return nil
		}
		return a.showScreen(ctx, f, n, nil)
	}
	f.player.AwaitsPage = f.webAddr != "" && !f.playedByProgram()
	if f.json || report == nil && !a.hasTerminal() {
		a.stdout = kept.archive.Reporter(a.stdout)
	}
	if f.dev != nil {
		return a.develop(ctx, f, func() error { return a.playRoom(ctx, f, n, enter, report) })
	}
	return a.playRoom(ctx, f, n, enter, report)
}

// playRoom enters a room, and plays there until it ends. report is a testnet's, or nil.
func (a *app) playRoom(ctx context.Context, f *peerFlags, n *node.Node, enter func(*node.Node) (*node.Room, error), report net.Conn) error {
	stopBar := func() {}
	if a.hasTerminal() && !f.json {
		stopBar = showFetching(a.stderr, n)
	}
	room, err := a.enterTelling(ctx, &f.nodeFlags, n, enter)
	stopBar()
	defer f.engine.play(ctx, room)()
	if err == nil {
		a.tellWeb(f.web)
	}
	if err == nil && len(f.prompts) > 0 {
		go givePrompts(ctx, room, f.prompts)
	}
	if err == nil && f.dev != nil {
		defer f.dev.follow(ctx, room)()
	}
	switch {
	case err != nil && ctx.Err() != nil && !isUsage(err):
		return nil
	case err != nil:
		return a.refused(f, err)
	case f.json:
		if a.ownsProcess {
			allowBackground()
		}
		return playJSON(ctx, f, room, a.stdin, a.stdout)
	case report != nil:
		go func() { _ = playJSON(ctx, f, room, report, report) }() // The screen has the same error.
		return a.showScreen(ctx, f, n, room)
	case a.hasTerminal():
		return a.showScreen(ctx, f, n, room)
	}
	return a.playPlain(ctx, room)
}

// refused tells a program, as well as the user, why the peer is not in a room.
func (a *app) refused(f *peerFlags, err error) error {
	if f.json {
		_, _ = a.stdout.Write(session.AppendError(nil, "failed", withFlags(err))) // stderr has it too.
	}
	return err
}

func playJSON(ctx context.Context, f *peerFlags, room *node.Room, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opts := jsonio.Options{Web: f.web.URL(), PackagePort: f.web.SitePort()}
	if f.tethered {
		opts.OnEnd = cancel
	}
	if f.controlled {
		opts.Extra = control.Handlers(room)
	}
	return jsonio.Serve(ctx, room, in, out, opts)
}

// dialTestnet tells the testnet that put this peer in tmux which process it is.
func dialTestnet(socket string) (net.Conn, error) {
	if socket == "" {
		return nil, nil
	}
	conn, err := net.Dial("unix", socket)
	if err == nil {
		_, err = fmt.Fprintln(conn, os.Getpid())
	}
	return conn, err
}
