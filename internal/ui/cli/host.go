package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/understudy/understudy/node"
)

func (a *app) hostCommand() *cobra.Command {
	var f peerFlags
	var room roomFlags
	var saved resumeFlags
	var dev bool
	cmd := &cobra.Command{
		Use:     "host GAME",
		Short:   "Open a room",
		Long:    "Open a room, and play in it.\n\n" + a.describeGames(),
		Example: "  understudy host bomber --players 4 --bots 2\n  understudy host gomoku --set rule=renju --password sesame\n  understudy host --resume",
		Args: func(cmd *cobra.Command, args []string) error {
			if saved.wanted() && len(args) == 0 {
				return nil
			}
			return a.needsGame(cmd, args)
		},
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if f.host, err = room.options(cmd.Flags(), strings.Join(args, "")); err != nil {
				return a.refused(&f, err)
			}
			if dev {
				if f.dev, err = startDevLoop(cmd.Context(), f.host.Choice()); err != nil {
					return a.refused(&f, usagef("--dev: %v", err))
				}
			}
			f.returns = saved.wanted()
			return a.runPeer(cmd.Context(), &f, func(n *node.Node) (*node.Room, error) {
				if !saved.wanted() {
					return hosted(n.Host(f.host, f.player))
				}
				resume := func() (*node.Room, error) {
					options, err := a.resume(cmd.Context(), &saved, &f, n, cmd.Flags().Changed("password"))
					if err != nil {
						return nil, err
					}
					return n.Host(options, f.player)
				}
				if f.webAddr == "" {
					return hosted(resume())
				}
				return returnOrHost(cmd.Context(), n, resume)
			})
		},
	}
	f.add(cmd.Flags())
	f.addJSON(cmd.Flags())
	room.add(cmd.Flags())
	saved.add(cmd.Flags())
	f.addPrompts(cmd.Flags())
	cmd.Flags().BoolVar(&dev, "dev", false, "GAME is a folder: build it, and play each version that is saved")
	return cmd
}

// hosted blames the command line for a game that cannot be hosted.
func hosted(r *node.Room, err error) (*node.Room, error) {
	if node.Code(err) == "game" {
		err = usageError{err}
	}
	return r, err
}

// returnOrHost lets the phones of this peer's last room draw it back, and hosts if they do not.
func returnOrHost(ctx context.Context, n *node.Node, host func() (*node.Room, error)) (*node.Room, error) {
	for {
		if r := n.AwaitCall(ctx); r != nil {
			return r, nil
		}
		// A phone may call just as the room opens.
		if r, err := host(); node.Code(err) != "joined" || ctx.Err() != nil {
			return hosted(r, err)
		}
	}
}

// roomFlags describe a new room.
type roomFlags struct {
	node.RoomConfig
	set []string
}

// addRules adds the flags that say how a room runs.
func (f *roomFlags) addRules(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.set, "set", nil, "a game option, as `KEY=VALUE`; may be repeated")
	flags.StringVar(&f.Failover, "failover", "hot", "the `strategy`: reelect, standby or hot")
	flags.IntVar(&f.Groups, "groups", 0, "split the members into `N` groups (default: as the uplink needs)")
	flags.StringVar(&f.Regions, "regions", "", "play one world of `COLUMNSxROWS` regions, each with stewards of its own")
	flags.DurationVar(&f.Grace, "grace", node.DefaultGrace, "how long to wait for a majority before forking")
	flags.DurationVar(&f.Hold, "hold", node.DefaultHold, "how long to keep a lost player's seat")
}

func (f *roomFlags) add(flags *pflag.FlagSet) {
	f.addRules(flags)
	flags.StringVar(&f.Name, "room", "", "the room's `name` (default: the player's)")
	flags.IntVar(&f.Players, "players", 0, "the `number` of seats (default: the game's most)")
	flags.IntVar(&f.Bots, "bots", 0, "the `number` of seats that bots take")
	flags.IntVar(&f.MaxMembers, "max-members", 0, "the most peers in the room, watchers included (default 300)")
	flags.BoolVar(&f.KeepSeats, "keep-seats", false, "players stay seated after a match, and do not take turns with the queue")
	flags.BoolVar(&f.Private, "private", false, "hide the room from those without its invite or password")
	flags.BoolVar(&f.Public, "public", false, "let anyone who reaches this port join, from any network, with no invite")
}

// options keeps a zero that was typed apart from one that means the default.
func (f *roomFlags) options(flags *pflag.FlagSet, game string) (node.RoomConfig, error) {
	o := f.RoomConfig
	o.Game = game
	for _, name := range []string{"players", "max-members", "grace"} {
		if flags.Changed(name) && strings.TrimSuffix(flags.Lookup(name).Value.String(), "s") == "0" {
			return o, usagef("--%s cannot be 0; give more, or leave it out", name)
		}
	}
	if o.Hold == 0 {
		o.Hold = node.NoHold
	}
	var err error
	o.Options, err = parseSet(f.set)
	return o, err
}

// parseSet reads the values of --set.
func parseSet(pairs []string) (map[string]string, error) {
	options := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, usagef("option %q has no value; write --set KEY=VALUE", pair)
		}
		options[strings.ToLower(strings.TrimSpace(name))] = value
	}
	return options, nil
}

func (a *app) describeGames() string {
	var text strings.Builder
	text.WriteString("GAME is a .wasm file, a package (./FOLDER or a .zip), or one of these. Each also takes --set seed=N.")
	for _, t := range a.games {
		text.WriteString("\n\n  " + t.Name + ": " + t.Summary)
		for _, o := range t.Options {
			text.WriteString("\n    --set " + o.Name + "=" + o.Default + ": " + o.Help)
			if len(o.Choices) > 0 {
				text.WriteString(" (" + strings.Join(o.Choices, ", ") + ")")
			}
		}
	}
	return text.String()
}
