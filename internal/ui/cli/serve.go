package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/serve/pool"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

type serveFlags struct {
	nodeFlags
	storageFlags
	room     roomFlags
	player   node.Player
	games    []string
	maxRooms int
	webAddr  string
	json     bool
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [GAME...]",
		Short: "Run an always-on peer that pools rooms and may relay",
		Long: "Run an always-on peer that pools rooms and may relay. With no GAME it serves every game.\n" +
			"understudy join HOST:PORT/GAME puts a player in a room with a free seat, or a new one.",
		Example:   "  understudy serve\n  understudy serve gomoku bomber --players 4 --set gomoku.rule=renju --relay",
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				f.games = args
			}
			options, err := f.room.options(cmd.Flags(), "")
			if err == nil {
				err = a.serve(cmd.Context(), &f, options)
			}
			if err != nil {
				return a.refused(&peerFlags{json: f.json}, err)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	f.addListen(flags)
	f.addStorage(flags)
	f.room.addRules(flags)
	flags.Lookup("set").Usage = "an option of every game that has it, as `KEY=VALUE`, or of one, as GAME.KEY=VALUE; may be repeated"
	flags.BoolVar(&f.relayService, "relay", false, "relay for peers that cannot reach each other")
	flags.StringArrayVar(&f.games, "game", nil, "a `game` to serve, in place of arguments; may be repeated")
	flags.IntVar(&f.room.Players, "players", 0, "the `number` of seats in a room, as far as each game allows (default: its most)")
	flags.IntVar(&f.room.Bots, "bots", 0, "the `number` of seats that bots take; one is always left for a player")
	flags.IntVar(&f.room.MaxMembers, "max-members", 0, "the most peers in a room, watchers included (default 300)")
	flags.IntVar(&f.maxRooms, "max-rooms", node.MaxRooms, "the most `rooms` at once; 0 only relays")
	flags.StringVar(&f.player.Name, "name", "server", "this peer's `name` in its rooms")
	flags.StringVar(&f.player.Password, "password", "", "the `password` of every room")
	flags.IntVar(&f.player.Priority, "priority", 1, "rank ahead of every peer with a lower `N`")
	flags.StringVar(&f.webAddr, "web", "", "serve the page of results at `IP:PORT`")
	flags.BoolVar(&f.json, "json", false, "print a ready event in place of text")
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags, options node.RoomConfig) error {
	switch {
	case f.maxRooms < 0 || f.maxRooms > node.MaxRooms:
		return usagef("there cannot be %d rooms; use --max-rooms from 0 to %d", f.maxRooms, node.MaxRooms)
	case f.maxRooms == 0 && !f.relayService:
		return usagef("there is nothing to serve with --max-rooms 0; add --relay")
	case options.Players < 0 || options.Bots < 0:
		return usagef("--players and --bots cannot be negative")
	}
	if err := options.Check(f.player); err != nil {
		return err
	}
	cfg := pool.Config{Player: f.player, MaxRooms: f.maxRooms, Log: a.logs.With().Str("component", "pool").Logger()}
	rooms := pool.New()
	kept, err := a.openKept(&f.nodeFlags, &f.storageFlags, rooms)
	if err != nil {
		return err
	}
	defer a.closeKept(kept)
	if f.maxRooms > 0 {
		if cfg.Games, err = pooledGames(kept.Catalog(), f.games, options); err != nil {
			return usageError{err}
		}
	}
	cfg.Reopen = func(options node.RoomConfig) (node.RoomConfig, error) { return kept.reopen(ctx, options) }
	ready := struct {
		Peer    string   `json:"peer"`
		Addr    string   `json:"addr"`
		Games   []string `json:"games"`
		Relay   bool     `json:"relay"`
		Web     string   `json:"web,omitempty"`
		Metrics string   `json:"metrics,omitempty"`
	}{Peer: kept.ID(), Addr: kept.Addr(), Relay: f.relayService}
	if f.webAddr != "" {
		server := a.statsServer(kept.source, "")
		if err := listenWeb(server, f.webAddr); err != nil {
			return err
		}
		defer server.Close()
		ready.Web, _, _ = strings.Cut(server.URL(), "#")
	}
	if kept.metrics != nil {
		ready.Metrics = "http://" + kept.metrics.Addr() + "/metrics"
	}
	rooms.Start(ctx, kept.Node, cfg)
	ready.Games = append([]string{}, rooms.Games()...)
	if f.json {
		_, _ = a.stdout.Write(session.AppendObject(nil, "ready", ready)) // A server goes on with no reader.
	} else {
		tell := func(wanted bool, format string, args ...any) {
			if wanted {
				fmt.Fprintln(a.stdout, plain.Text(fmt.Sprintf(format, args...)))
			}
		}
		tell(len(ready.Games) > 0, "Serving %s at %s. Players run: understudy join %[2]s/GAME", strings.Join(ready.Games, ", "), ready.Addr)
		tell(ready.Relay, "Relaying at %s. Hosts name it with --relay, and their invites pass it on.", ready.Addr)
		tell(ready.Web != "", "Results are at %s", ready.Web)
		tell(ready.Metrics != "", "Metrics are at %s", ready.Metrics)
	}
	<-ctx.Done()
	return nil
}

// reopen returns options that carry on the last world that this server saved with the same ones, if the game is played as
// a world: in regions, or with no time limit. Otherwise they are unchanged.
func (n *keptNode) reopen(ctx context.Context, options node.RoomConfig) (node.RoomConfig, error) {
	plan, err := n.Catalog().Plan(options.Choice(), 0)
	if t, _ := n.Catalog().Find(plan.Game); err != nil || t == nil || !t.Regional || plan.Game.Regions == "" && plan.Options["time"] != "0" {
		return options, err
	}
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	_, seeded := options.Options["seed"]
	save, err := n.archive.LastSave(ctx, plan.Game.Name, func(s *store.Save) bool {
		return s.Pooled && s.Regions == plan.Game.Regions && s.Digest == plan.Game.Digest && len(s.Seats) == plan.Seats &&
			maps.Equal(s.Options, plan.Options) && (!seeded || s.Seed == plan.Seed)
	})
	switch {
	case errors.Is(err, store.ErrEmpty):
		return options, nil
	case err != nil:
		return options, fmt.Errorf("its saved world cannot be looked for: %w", err)
	}
	return archive.Resume(n.Catalog(), save, options)
}

// pooledGames fits one set of options to each game, and checks that each can start.
func pooledGames(catalog setup.Catalog, names []string, shared node.RoomConfig) (map[string]node.RoomConfig, error) {
	everyGame := len(names) == 0
	if everyGame {
		names = catalog.Games()
	}
	pooled, unused := map[string]node.RoomConfig{}, maps.Clone(shared.Options)
	for _, name := range strings.Split(strings.Join(names, ","), ",") {
		o := shared
		o.Game, o.Options = strings.TrimSpace(name), map[string]string{}
		t, ref, err := catalog.Game(o.Game)
		if err != nil {
			return nil, err
		}
		for _, option := range append(slices.Clone(t.Options), games.Option{Name: "seed"}) {
			for _, key := range []string{option.Name, t.Name + "." + option.Name} {
				if value, given := shared.Options[key]; given {
					o.Options[option.Name] = value
					delete(unused, key)
				}
			}
		}
		if o.Players > 0 {
			o.Players = min(max(o.Players, t.MinSeats), t.MaxSeats)
		}
		if o.Bots = min(o.Bots, cmp.Or(o.Players, t.MaxSeats)-1); t.NewBot == nil {
			o.Bots = 0
		}
		if !t.Regional && everyGame {
			o.Regions = ""
		}
		if _, err := catalog.Plan(o.Choice(), 0); err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		if other, taken := pooled[t.Name]; taken && t.Name == stateroom.Name && ref.Digest != "" && other.Game != t.Name && other.Game != o.Game {
			return nil, fmt.Errorf("%s and %s have no module, so players would ask for both as %s; serve one of them", other.Game, o.Game, t.Name)
		}
		pooled[t.Name] = o
	}
	if keys := slices.Sorted(maps.Keys(unused)); len(keys) > 0 {
		return nil, fmt.Errorf("no game that is served has the option %q; see understudy host --help", keys[0])
	}
	return pooled, nil
}
