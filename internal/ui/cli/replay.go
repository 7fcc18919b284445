package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/secrets"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/ui/tui"
	"github.com/understudy/understudy/internal/ui/web"
)

type replayFlags struct {
	recordFlags
	verify, json bool
	webAddr      string
}

func (a *app) replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:     "replay FILE",
		Short:   "Watch, verify or convert a recorded match",
		Long:    "Watch or verify a recorded match. Every peer records in replays/ in its data folder.\nFILE is a path, a name in that folder, or \"last\" for the newest there.\nA gomoku record, .psq or .sgf, is judged and drawn.",
		Example: "  understudy replay last\n  understudy replay final.replay --verify\n  understudy replay last --web 127.0.0.1:8747",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("replay takes one file, or \"last\" for the newest in %s", filepath.Join(a.storeFolder(), "replays"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.webAddr != "" && (f.verify || f.json || f.to != "") {
				return usagef("--web only plays a replay; leave it out to use --verify, --json or --to")
			}
			path := a.findReplay(args[0])
			if f.game != 1 && !isSGF(path) {
				return usagef("--game is for an .sgf collection")
			}
			if isPSQ(path) || isSGF(path) {
				return a.showRecord(&f, path)
			}
			recorded, err := archive.OpenReplay(path)
			if errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("there is no replay %q; matches are recorded in %s", args[0], filepath.Join(a.storeFolder(), "replays"))
			} else if err != nil {
				return err
			}
			if f.to != "" {
				return a.convertReplay(recorded, &f.recordFlags)
			}
			return a.showReplay(cmd.Context(), &f, path, recorded)
		},
	}
	cmd.Flags().BoolVar(&f.verify, "verify", false, "run the match again, and its shuffles; exit 1 if a hash differs, or someone cheated or withheld a seed")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the setup, inputs and result as one object")
	cmd.Flags().StringVar(&f.webAddr, "web", "", "play it in a browser, served at `IP:PORT`")
	f.add(cmd.Flags())
	return cmd
}

// storeFolder returns --data-dir or the per-user folder without touching it, or "" if there is none.
func (a *app) storeFolder() string {
	if a.dataDir != "" {
		return a.dataDir
	}
	if dir, err := identity.UserFolder(); err == nil {
		return dir
	}
	return ""
}

func (a *app) findReplay(name string) string {
	if _, err := os.Stat(name); err == nil {
		return name
	}
	dir := filepath.Join(a.storeFolder(), "replays")
	entries, _ := os.ReadDir(dir) // Names begin with the date.
	for _, entry := range slices.Backward(entries) {
		if entry.Name() == name || name == "last" && strings.HasSuffix(entry.Name(), replay.Extension) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return name
}

func (a *app) showReplay(ctx context.Context, f *replayFlags, path string, recorded *replay.Replay) error {
	game, err := a.catalog(a.storeFolder()).Recorded(room.GameRef{Name: recorded.Game, Rules: recorded.Rules, Digest: recorded.Digest})
	if err != nil {
		return fmt.Errorf("%s cannot be played: %w", path, err)
	}
	var verdict *secrets.Verdict
	if err = recorded.Damage; f.verify {
		verdict, err = recorded.Prove(game)
	}
	switch {
	case f.json:
		err = errors.Join(err, a.printReplay(recorded, game, f.verify, verdict, err))
	case f.verify && err == nil && verdict != nil:
		fmt.Fprintln(a.stdout, plain.Text(fmt.Sprintf("%s is verified: %s; %v", path, summarise(recorded), verdict)))
	case f.verify && err == nil:
		fmt.Fprintln(a.stdout, plain.Text(fmt.Sprintf("%s is verified: %s", path, summarise(recorded))))
	case f.verify:
	case f.webAddr != "":
		server := web.New(web.Config{Log: a.logs.Logger})
		server.ShowReplay(recorded, game)
		return a.servePage(ctx, server, f.webAddr, "the replay")
	case a.hasTerminal():
		var player *replay.Player
		if player, err = recorded.Play(game); err == nil {
			err = tui.Watch(ctx, replay.NewDeck(player))
		}
	default:
		fmt.Fprintln(a.stdout, plain.Text(summarise(recorded)))
	}
	if err != nil {
		return fmt.Errorf("%s %w", path, err)
	}
	return nil
}

// servePage serves a page that needs no token, until ctx ends.
func (a *app) servePage(ctx context.Context, server *web.Server, addr, what string) error {
	if err := listenWeb(server, addr); err != nil {
		return err
	}
	url, _, _ := strings.Cut(server.URL(), "#")
	a.say("see %s at %s", what, url)
	<-ctx.Done()
	return server.Close()
}

func summarise(r *replay.Replay) string {
	ticks := r.LastTick - r.FirstTick
	text := fmt.Sprintf("%d ticks (%s) of %s with %s; %s", ticks, replay.Clock(ticks), r.Game, strings.Join(r.Everyone(), ", "), r.Ending())
	if missing := r.Missing(); missing > 0 {
		text += fmt.Sprintf("; %d ticks (%s) of the match are in no file here", missing, replay.Clock(missing))
	}
	return text
}

// seatNews describes what the room tells a game about a seat.
var seatNews = []games.Op{
	{Code: games.OpSeated, Name: "SEATED", Fields: []games.Field{{Name: "name", Kind: games.Text}}},
	{Code: games.OpAway, Name: "AWAY"}, {Code: games.OpBack, Name: "BACK"}, {Code: games.OpLeft, Name: "LEFT"},
	{Code: games.OpDelay, Name: "DELAY", Fields: []games.Field{{Name: "max_ms"}, {Name: "usual_ms"}}},
	{Code: games.OpIdentity, Name: "IDENTITY", Fields: []games.Field{{Name: "id", Kind: games.Text}, {Name: "owner", Kind: games.Bool}, {Name: "bot", Kind: games.Bool}}},
}

func (a *app) printReplay(r *replay.Replay, game *games.Type, verified bool, verdict *secrets.Verdict, problem error) error {
	type step struct {
		Tick  int             `json:"tick"`
		Seat  int             `json:"seat"`
		Lag   int             `json:"lag_ms"`
		Input json.RawMessage `json:"input"`
	}
	out := struct {
		replay.Header
		replay.End
		*secrets.Verdict
		// Everyone has those too whose seat another took later.
		Everyone []string `json:"everyone"`
		Ticks    int      `json:"ticks"`
		Complete bool     `json:"complete"`
		Missing  int      `json:"missing_ticks"`
		Void     bool     `json:"void"`
		Verified *bool    `json:"verified,omitempty"`
		Problem  string   `json:"problem,omitempty"`
		Inputs   []step   `json:"inputs"`
	}{Header: r.Header, Verdict: verdict, End: replay.End{Outcome: r.Ending()}, Ticks: r.LastTick - r.FirstTick, Complete: r.End != nil, Missing: r.Missing(), Void: r.Void, Inputs: []step{}}
	out.Players, out.Everyone = r.SeatedAt(r.LastTick), r.Everyone()
	if r.End != nil {
		out.End = *r.End
	}
	if verified {
		out.Verified = new(problem == nil)
	}
	if problem != nil {
		out.Problem = "it " + problem.Error()
	}
	ops := slices.Concat(game.Inputs, seatNews)
	for _, s := range r.Steps {
		for _, in := range s.Inputs {
			if in.Op == secrets.OpMessage || in.Op == secrets.OpNews {
				continue
			}
			if move := dealer.ReadMove(game, in.Packet); move != nil && !r.PlainDealer {
				in.Data = move.Public
			}
			op := &games.Op{Name: "0x" + strconv.FormatUint(uint64(in.Op), 16)}
			if i := slices.IndexFunc(ops, func(op games.Op) bool { return op.Code == in.Op }); i >= 0 {
				op = &ops[i]
			}
			out.Inputs = append(out.Inputs, step{s.Tick, in.Seat, in.Lag, append(opjson.Append([]byte("{"), op, in.Data), '}')})
		}
	}
	return json.NewEncoder(a.stdout).Encode(out)
}
