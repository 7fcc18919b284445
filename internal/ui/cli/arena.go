package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/ai/arena"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/elo"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/node"
)

const arenaHelp = `Run a tournament between programs. The same command resumes one that was interrupted.

Each PLAYER is one argument: settings, then a command.

  COMMAND   a Gomocup engine in gomoku, and otherwise a bot that speaks JSON lines
  bot       the game's built-in AI
  remote    a peer that joins with: understudy arena GAME "name=NAME COMMAND" --join HOST:PORT

The settings are name=, dir=, proto=json, info.KEY= (an extra INFO line), and those of the flags
turn, match, increment, tolerance, start and memory, which they override for that player.`

// sprtGames is how many an SPRT may take, unless told.
const sprtGames = 100_000

type arenaFlags struct {
	arena.Tournament
	defaults                     contestant.Spec
	set                          []string
	openings, sprt, out, webAddr string
	listen, password, join       string
	json                         bool
	tableSize                    int
}

func (a *app) arenaCommand() *cobra.Command {
	f := &arenaFlags{defaults: contestant.Defaults()}
	cmd := &cobra.Command{
		Use:   "arena GAME PLAYER...",
		Short: "Run a tournament between AIs",
		Long:  arenaHelp,
		Example: `  understudy arena gomoku bot "name=brain understudy brain" --games 20
  understudy arena bomber bot bot bot "python3 mine.py" --players 4 --games 40
  understudy arena gomoku ./pbrain-new ./pbrain-old --openings openings.txt --turn 200ms --sprt 0,10`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return usagef("arena takes a game and its players, as in understudy arena gomoku bot ./pbrain-mine")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.planArena(f, cmd.Flags(), args); err != nil {
				return usageError{err}
			}
			if f.join == "" {
				return a.runArena(cmd.Context(), f)
			}
			return arena.Offer{
				Arena: f.join, Listen: cmp.Or(f.listen, anyPort), Password: f.password, Game: f.Type, Player: f.Players[0],
				Seats: f.Concurrency, Notify: func(line string) { a.say("%s", line) },
			}.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&f.tableSize, "players", 2, "the `number` of players in each game")
	flags.IntVar(&f.Games, "games", 0, "games at each table, with the seats rotated; a multiple of --players (default: once round)")
	flags.BoolVar(&f.Gauntlet, "gauntlet", false, "the first player is in every game")
	flags.IntVar(&f.Concurrency, "concurrency", 1, "games at once; with --join, the most that this machine takes (16)")
	flags.StringArrayVar(&f.set, "set", nil, "a game option, as `KEY=VALUE`, such as rule=renju or moves=200 for a draw")
	flags.StringVar(&f.openings, "openings", "", "gomoku: a `file` of openings, each played with both colours, or none (default: random ones after the first pair)")
	flags.StringVar(&f.sprt, "sprt", "", "stop once the first of two players is shown `ELO0,ELO1[,ALPHA,BETA]` stronger")
	flags.IntVar(&f.MaxTicks, "max-ticks", 90_000, "ticks after which a game is a draw")
	flags.StringVar(&f.out, "out", "", "the `folder` for results and records (default: under arena in the data folder)")
	flags.BoolVar(&f.Log, "log", false, "keep each program's input, output and stderr, with times")
	flags.BoolVar(&f.json, "json", false, "print an event for each game, and then the table, as JSON")
	flags.StringVar(&f.webAddr, "web", "", "show the games live at `IP:PORT`")
	flags.StringVar(&f.listen, "listen", "", "the `IP:PORT` at which remote players join (default: 4747)")
	flags.StringVar(&f.password, "password", "", "needed by remote players; with none, only those on this network may join")
	flags.StringVar(&f.join, "join", "", "offer the one PLAYER to the arena at `HOST:PORT`")
	for name, help := range map[string]string{
		"turn": "`time` for one move (default 5s)", "match": "`time` for all of a player's moves (default: no limit)",
		"increment": "`time` added after each move", "tolerance": "`time` allowed past either limit (default 1s)",
		"start": "`time` for a program to start (default 15s)", "memory": "`megabytes` for each program, enforced on Linux (default 1024)",
	} {
		flags.Func(name, help, func(value string) error { return f.defaults.Set(name, value) })
	}
	return cmd
}

func (a *app) planArena(f *arenaFlags, flags *pflag.FlagSet, args []string) error {
	if err := a.planArenaGame(f, args[0]); err != nil {
		return err
	}
	for _, text := range args[1:] {
		spec, err := contestant.Parse(text, f.defaults, f.Type)
		if err != nil {
			return err
		}
		for n, name := 2, spec.Name; slices.ContainsFunc(f.Players, func(p contestant.Spec) bool { return p.Name == spec.Name }); n++ {
			spec.Name = fmt.Sprint(name, "-", n)
		}
		f.Players = append(f.Players, spec)
	}
	if f.tableSize != 2 {
		f.Seats = f.tableSize
	}
	if !flags.Changed("games") {
		f.Games = f.tableSize
		if f.sprt != "" {
			f.Games = sprtGames
		}
	}
	if f.join != "" && !flags.Changed("concurrency") {
		f.Concurrency = 16
	}
	err := cmp.Or(inRange("games", f.Games, 2, arena.MaxGames), inRange("concurrency", f.Concurrency, 1, arena.MaxConcurrency), inRange("max-ticks", f.MaxTicks, 1, 1<<30))
	switch {
	case err != nil:
		return err
	case f.join != "" && (len(f.Players) != 1 || f.Players[0].Kind == contestant.Remote):
		return errors.New("--join takes one player, which runs on this machine")
	case f.join == "" && (len(f.Players) < f.tableSize || len(f.Players) > arena.MaxPlayers):
		return fmt.Errorf("a tournament needs from %d to %d players; one may be named twice", f.tableSize, arena.MaxPlayers)
	case f.tableSize == 2 && f.Games%2 != 0:
		return errors.New("--games must be even, since each opening is played from both seats")
	case f.Games%f.tableSize != 0 && f.sprt == "":
		return fmt.Errorf("--games must be a multiple of %d, so that each player has each seat as often", f.tableSize)
	case f.Total() > arena.MaxGames:
		return fmt.Errorf("that makes over the limit of %d games; lower --games, or name fewer players", arena.MaxGames)
	case f.sprt != "" && len(f.Players) != 2:
		return errors.New("--sprt needs exactly two players")
	case f.sprt != "":
		f.SPRT, err = parseSPRT(f.sprt)
	}
	return err
}

func (a *app) planArenaGame(f *arenaFlags, game string) error {
	catalog := a.catalog(a.storeFolder()) // The replays need their module kept.
	t, ref, err := catalog.Game(game)
	if err != nil {
		return err
	}
	set, err := parseSet(f.set)
	if err != nil {
		return err
	}
	set["seed"] = cmp.Or(set["seed"], "1")
	err = inRange("players", f.tableSize, 2, arena.MaxPlayers)
	for clock, seconds := range gomocup.ForTournament(t, set) {
		err = cmp.Or(err, f.defaults.Set(clock, seconds))
	}
	if f.join != "" {
		f.tableSize = max(f.tableSize, t.MinSeats) // The arena decides; this only has to be one that the game allows.
	}
	plan, planErr := catalog.Plan(node.Choice{Game: game, Options: set, Players: f.tableSize}, rand.Uint64())
	if err = cmp.Or(err, planErr); err != nil {
		return err
	}
	f.Type, f.Digest, f.Game, f.GameVersion, f.Options, f.Seed = t, ref.Digest, t.Name, t.Rules, plan.Options, plan.Seed
	if f.openings != "" {
		f.Openings, err = gomocup.ReadOpenings(f.openings, t, f.Options)
	}
	return err
}

func parseSPRT(text string) (*elo.SPRT, error) {
	s := &elo.SPRT{Alpha: 0.05, Beta: 0.05}
	parts, numbers := strings.Split(text, ","), []*float64{&s.Elo0, &s.Elo1, &s.Alpha, &s.Beta}
	ok := len(parts) == 2 || len(parts) == 4
	for i := 0; ok && i < len(parts); i++ {
		var err error
		*numbers[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		ok = err == nil
	}
	if ok = ok && s.Elo0 >= -1000 && s.Elo0 < s.Elo1 && s.Elo1 <= 1000 && min(s.Alpha, s.Beta) > 0 && max(s.Alpha, s.Beta) < 0.5; !ok {
		return nil, fmt.Errorf("--sprt cannot be %q; write ELO0,ELO1 with the first lower, such as 0,10, and optionally ALPHA,BETA under 0.5", text)
	}
	return s, nil
}

// openArena resumes this tournament's last folder, or starts one if that is finished or is another build's.
func (a *app) openArena(f *arenaFlags) error {
	if f.out != "" {
		return f.Open(f.out)
	}
	data := a.dataFolder()
	if data == "" {
		return usagef("the results need a folder; name one with --out")
	}
	for run := 1; ; run++ {
		dir := func(run int) string {
			return filepath.Join(data, "arena", fmt.Sprintf("%s-%s-%d", f.Game, f.Fingerprint(), run))
		}
		if _, err := os.Stat(dir(run + 1)); err == nil {
			continue
		}
		if err := f.Open(dir(run)); errors.Is(err, arena.ErrChanged) {
			continue
		} else if err != nil || !f.Finished() {
			return err
		}
		f.Close()
	}
}

func (a *app) runArena(ctx context.Context, f *arenaFlags) (err error) {
	if err := a.openArena(f); err != nil {
		return err
	}
	defer f.Close()
	if f.out != "" {
		a.library(a.storeFolder()).Pin(f.Digest)
	}
	if table := f.Table(); table.Played > 0 {
		a.say("resuming, with %d of %d games played", table.Played, table.Total)
	}
	if f.webAddr != "" {
		server := web.New(web.Config{Log: a.logs.Logger})
		sendEnd := f.Serve(server)
		if err := listenWeb(server, f.webAddr); err != nil {
			return err
		}
		defer server.Close()
		defer func() {
			if sendEnd(); err == nil {
				a.serveWhileWatched(ctx, f.Watched)
			}
		}()
		a.say("watch at %s", server.URL())
	}
	var remotes []string
	for _, spec := range f.Players {
		if spec.Kind == contestant.Remote {
			remotes = append(remotes, spec.Name)
		}
	}
	if len(remotes) > 0 {
		if f.Remotes, err = f.OpenLobby(f.listen, f.password, remotes, func(line string) { a.say("%s", line) }); err != nil {
			return err
		}
		defer f.Remotes.Close()
		a.say("waiting for %s, who join with --join %s", strings.Join(remotes, ", "), f.Remotes.Addr())
	}
	bar := a.hasTerminal() && !f.json
	f.OnGame = func(o arena.Outcome) { a.showGame(f, o, bar) }
	err = f.Run(ctx)
	if bar {
		fmt.Fprint(a.stderr, clearLine)
	}
	if f.json {
		_, _ = a.stdout.Write(session.AppendObject(nil, "table", f.Table()))
	} else {
		fmt.Fprint(a.stdout, f.Table().Text())
	}
	if ctx.Err() != nil {
		return errors.New("the tournament was interrupted; the same command resumes it")
	}
	return err
}

// serveWhileWatched keeps the last table up for as long as a page shows it.
func (a *app) serveWhileWatched(ctx context.Context, watched func() bool) {
	if watched() {
		a.say("the results stay up until their page is closed, or Ctrl-C")
	}
	for watched() && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
}

const clearLine = "\r\x1b[K"

func (a *app) showGame(f *arenaFlags, o arena.Outcome, bar bool) {
	names := f.Names(o.Players)
	switch {
	case f.json:
		result := map[string]any{
			"game": o.Number + 1, "reason": o.Reason, "forfeit": o.Forfeit, "moves": o.Moves,
			"players": names, "places": o.Places, "scores": o.Scores, "faults": o.Faults,
		}
		if len(names) == 2 {
			result["first"], result["second"], result["winner"] = names[0], names[1], o.Winner
		}
		_, _ = a.stdout.Write(session.AppendObject(nil, "result", result))
	case bar:
		table := f.Table()
		fmt.Fprintf(a.stderr, "%s%s %d/%d", clearLine, progressBar(table.Played, table.Total), table.Played, table.Total)
		if table.SPRT != nil {
			fmt.Fprintf(a.stderr, "  LLR %.2f in (%.2f, %.2f)", table.SPRT.LLR, table.SPRT.Lower, table.SPRT.Upper)
		}
	case len(names) > 2:
		fmt.Fprintf(a.stderr, "game %d: %s; %s\n", o.Number+1, strings.Join(names, " v "), o.Verdict(names))
	default:
		score := map[string]string{"first": "1-0", "second": "0-1", "none": "draw"}[o.Winner]
		fmt.Fprintf(a.stderr, "game %d: %s v %s %s, %s\n", o.Number+1, names[0], names[1], score, o.Reason)
	}
}
