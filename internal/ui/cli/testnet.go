package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/internal/verify/cluster"
	"github.com/understudy/understudy/node"
)

const maxTestnetDelay = 2 * time.Second

type testnetFlags struct {
	cluster.Options
	room          roomFlags
	duration      time.Duration
	kills, pauses []string
	tmux, json    bool
	webAddr       string
}

func (a *app) testnetCommand() *cobra.Command {
	var f testnetFlags
	cmd := &cobra.Command{
		Use:       "testnet GAME",
		Short:     "Run real local peers played by bots, break them, and judge the room",
		Long:      "Run real peers on loopback, played by bots that also send numbered CHATs.\nThe run passes if the survivors agree on every hash and each of their CHATs is confirmed once, in order.\nWHO is coordinator, backup or a peer's number, from 1; in a world, the roles are those of the busiest region. Times count from when the room is whole.",
		Example:   "  understudy testnet bomber --peers 5 --duration 10s --kill coordinator@5s",
		Args:      a.needsGame,
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Game = args[0]
			steps, err := f.steps()
			if err == nil {
				err = a.planTestnet(&f, cmd.Flags())
			}
			if err != nil {
				return err
			}
			return a.runTestnet(cmd.Context(), &f, steps)
		},
	}
	flags := cmd.Flags()
	f.room.addRules(flags)
	flags.IntVar(&f.Peers, "peers", 5, "the `number` of processes")
	flags.DurationVar(&f.duration, "duration", 10*time.Second, "how long to play")
	flags.StringArrayVar(&f.kills, "kill", nil, "kill a peer, as `WHO@TIME`; may be repeated")
	flags.StringArrayVar(&f.pauses, "pause", nil, "freeze a peer for a while, as `WHO@TIME:LENGTH`; may be repeated")
	flags.DurationVar(&f.Faults.Delay, "delay", 0, "delay every packet by this much, each way")
	flags.DurationVar(&f.Faults.Jitter, "jitter", 0, "vary the delay by up to this much, up or down")
	flags.Float64Var(&f.Faults.Loss, "loss", 0, "the `share` of packets to drop: 0.05 is 5%")
	flags.BoolVar(&f.tmux, "tmux", false, "tile the peers' screens in tmux")
	flags.BoolVar(&f.json, "json", false, "print only the verdict, as one JSON object")
	flags.IntVar(&f.FlagTicks, "flag-ticks", 0, "silent ticks before the departure flag, for experiments")
	flags.Lookup("flag-ticks").Hidden = true
	addTestnetWeb(cmd, &f)
	return cmd
}

func (f *testnetFlags) steps() ([]cluster.Step, error) {
	switch faults := f.Faults; {
	case f.Peers < 1 || f.Peers > cluster.MaxPeers:
		return nil, usagef("there cannot be %d peers; use --peers from 1 to %d", f.Peers, cluster.MaxPeers)
	case f.duration <= 0:
		return nil, usagef("the duration cannot be %v; use one such as --duration 10s", f.duration)
	case !(faults.Loss >= 0 && faults.Loss < 1):
		return nil, usagef("the loss cannot be %v; use --loss from 0 to below 1, where 0.05 is 5%%", faults.Loss)
	case min(faults.Delay, faults.Jitter) < 0 || max(faults.Delay, faults.Jitter) > maxTestnetDelay:
		return nil, usagef("--delay and --jitter must be from 0 to %v", maxTestnetDelay)
	}
	var steps []cluster.Step
	for i, text := range append(f.kills, f.pauses...) {
		step, err := cluster.ParseStep(text, i >= len(f.kills), f.Peers, f.duration)
		if err != nil {
			return nil, usageError{err}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// planTestnet fits the seats to the peers, and tries the room here so that a
// mistake is named before any process starts.
func (a *app) planTestnet(f *testnetFlags, flags *pflag.FlagSet) error {
	options, err := f.room.options(flags, f.Game)
	if err != nil {
		return err
	}
	n, err := a.openNode(&nodeFlags{listen: "127.0.0.1:0", onlyLooks: true})
	if err != nil {
		return err
	}
	defer n.Close()
	t, ref, err := n.Catalog().Game(f.Game)
	if err != nil {
		return usageError{err}
	}
	if ref.Digest != "" { // The peers have data folders of their own.
		f.Game = wasm.NewLibrary(a.dataFolder()).Path(f.Game)
	}
	f.Players = max(min(f.Peers, t.MaxSeats, room.MaxSeats), t.MinSeats)
	options.Players, options.Bots = f.Players, max(f.Players-f.Peers, 0)
	if f.Regions = options.Regions; f.Regions != "" {
		options.Players, options.Bots = 0, 0
	}
	if t.NewBot == nil {
		// Its seats stand idle, and the CHATs are the only inputs.
		f.Idle, options.Bots = true, 0
	}
	f.Hot = strings.EqualFold(options.Failover, "hot")
	f.HostArgs = []string{
		fmt.Sprint("--bots=", options.Bots), "--failover=" + options.Failover, fmt.Sprint("--groups=", options.Groups),
		fmt.Sprint("--grace=", options.Grace), fmt.Sprint("--hold=", options.Hold),
	}
	for _, pair := range f.room.set {
		f.HostArgs = append(f.HostArgs, "--set="+pair)
	}
	_, err = n.Host(options, node.Player{Watch: f.Regions != ""})
	return err
}

func (a *app) runTestnet(ctx context.Context, f *testnetFlags, steps []cluster.Step) (err error) {
	timeline := a.stdout
	if f.json {
		timeline = io.Discard
	}
	notes, told := make(chan cluster.Note, 4096), make(chan struct{})
	f.OnNote = func(note cluster.Note) {
		select {
		case notes <- note:
		default:
		}
	}
	if f.tmux {
		if f.Tmux, err = cluster.NewTmux(); err != nil {
			return err
		}
		defer f.Tmux.Close()
	}
	showDashboard, err := a.openDashboard(f)
	if err != nil {
		return err
	}
	net, err := cluster.Start(ctx, f.Options)
	if err != nil {
		return err
	}
	// While tmux has the terminal, the timeline is its caption and is printed later.
	var held strings.Builder
	detached := make(chan error, 1)
	if f.tmux && a.hasTerminal() && !f.json {
		timeline = &held
		go func() { detached <- f.Tmux.Attach() }()
	} else if detached <- nil; f.tmux {
		a.say("see the screens with: %s", f.Tmux.AttachCommand())
	}
	go func() {
		defer close(told)
		for note := range notes {
			if fmt.Fprintln(timeline, note); f.tmux {
				f.Tmux.Say(note.String())
			}
		}
	}()
	stopDashboard := showDashboard(net)
	net.Run(ctx, steps, f.duration)
	stopDashboard()
	verdict := net.Verdict(context.WithoutCancel(ctx))
	net.Close()
	close(notes)
	<-told
	if err := <-detached; err != nil {
		a.logs.Debug().Err(err).Msg("tmux")
	}
	if f.json {
		err = json.NewEncoder(a.stdout).Encode(verdict)
	} else {
		_, err = fmt.Fprintf(a.stdout, "%s\n%v\n", held.String(), verdict)
	}
	if !verdict.OK {
		return errors.New("the testnet failed: " + verdict.Problems[0])
	}
	return err
}
