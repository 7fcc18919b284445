package arena

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/elo"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/record/replay"
)

// filler is a bot that takes the first free point, or as "quitter" resigns.
type filler struct{ quits bool }

func (f filler) Act(observation []games.Packet) []games.Packet {
	if f.quits {
		return []games.Packet{{Op: 0x201}}
	}
	p := gomocup.ReadPosition(observation)
	board := rules.NewBoard(p.Size, p.Rule)
	for _, stone := range p.Moves {
		_ = board.Play(stone)
	}
	for i := 0; ; i++ {
		if stone := (rules.Point{X: i % p.Size, Y: i / p.Size}); board.Check(stone) == nil {
			return []games.Packet{gomocup.Place(stone)}
		}
	}
}

func withBot(bot games.Bot) *games.Type {
	t := gomoku.Type()
	t.NewBot = func(int, uint64) games.Bot { return bot }
	return t
}

func tournament(t testing.TB, count int, players ...string) *Tournament {
	options, _ := gomoku.Type().Resolve(map[string]string{"size": "6", "foul": "lose", "turn": "0"})
	tour := &Tournament{Type: withBot(filler{}), Games: count, Concurrency: 2, Rules: Rules{Game: "gomoku", GameVersion: 1, Options: options, MaxTicks: 1000}}
	for _, text := range players {
		spec, err := contestant.Parse(text, contestant.Defaults(), tour.Type)
		if err != nil {
			t.Fatal(err)
		}
		tour.Players = append(tour.Players, spec)
	}
	return tour
}

func play(t testing.TB, tour *Tournament, dir string) Table {
	t.Helper()
	if err := tour.Open(dir); err != nil {
		t.Fatal(err)
	}
	defer tour.Close()
	if err := tour.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tour.Table()
}

func TestGauntletSwapsColoursOnEachOpening(t *testing.T) {
	tour, dir := tournament(t, 4, "name=a bot", "name=b bot", "name=c bot"), t.TempDir()
	tour.Gauntlet, tour.Openings = true, [][]rules.Point{{{X: 3, Y: 3}}, {{X: 4, Y: 4}, {X: 5, Y: 5}}}
	if table := play(t, tour, dir); table.Played != 8 || table.Total != 8 {
		t.Fatalf("%+v", table)
	}
	for i, want := range []string{"a b {3 3}", "b a {3 3}", "a c {3 3}", "c a {3 3}", "a b {4 4}", "b a {4 4}", "a c {4 4}", "c a {4 4}"} {
		text, _ := gomocup.ReadText(filepath.Join(dir, "games", fmt.Sprintf("%05d.psq", i+1)))
		r, err := gomocup.ParsePSQ(text, rules.Freestyle, 1)
		if err != nil || fmt.Sprint(r.Black, " ", r.White, " ", r.Moves[0].Point) != want || len(r.Moves) != tour.results[i].Moves {
			t.Errorf("game %d: %+v, %v; want %s", i+1, r, err, want)
		}
	}
}

// testdata/v1 was written by the first version, and was cut short by a crash.
func TestResumesAFolderOfVersion1(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	other := tournament(t, 6, "name=a bot", "name=c bot")
	if err := other.Open(dir); !strings.Contains(fmt.Sprint(err), "another tournament") {
		t.Errorf("other players: %v", err)
	}
	tour, played := tournament(t, 6, "name=a bot", "name=b bot"), 0
	tour.OnGame = func(Outcome) { played++ }
	resumed, fresh := play(t, tour, dir), play(t, tournament(t, 6, "name=a bot", "name=b bot"), t.TempDir())
	if played != 3 || resumed.Players[0].Score != fresh.Players[0].Score || resumed.Players[0].Pairs != fresh.Players[0].Pairs {
		t.Errorf("%d games were played, giving %+v", played, resumed)
	}
}

func TestRemotePlayerSweptByAnSPRT(t *testing.T) {
	tour := tournament(t, 1000, "name=near bot", "name=far turn=1m tolerance=0 remote")
	tour.SPRT = &elo.SPRT{Elo1: 100, Alpha: 0.05, Beta: 0.05}
	var err error
	if tour.Remotes, err = tour.OpenLobby("127.0.0.1:0", "sesame", []string{"far"}, func(string) {}); err != nil {
		t.Fatal(err)
	}
	offer := Offer{
		Arena: tour.Remotes.Addr(), Listen: "127.0.0.1:0", Password: "sesame", Game: withBot(filler{quits: true}), Seats: 4,
		Player: contestant.Spec{Name: "far", Kind: contestant.BuiltIn}, Notify: func(string) {},
	}
	for cause, spoil := range map[string]func(*Offer){
		"wrong password":  func(o *Offer) { o.Password = "barley" },
		"plays gomoku":    func(o *Offer) { o.Game = &games.Type{Name: "chess", Rules: o.Game.Rules} },
		"rules version":   func(o *Offer) { o.Game = &games.Type{Name: "gomoku", Rules: o.Game.Rules + 1} },
		"--concurrency 2": func(o *Offer) { o.Seats = 1 },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		bad := offer
		bad.Notify = func(string) { cancel() }
		spoil(&bad)
		if err := bad.Run(ctx); !strings.Contains(fmt.Sprint(err), cause) {
			t.Fatalf("want a refusal with %q, got %v", cause, err)
		}
		cancel()
	}
	ended := make(chan error, 1)
	go func() { ended <- offer.Run(t.Context()) }()
	table := play(t, tour, t.TempDir())
	tour.Remotes.Close()
	// Each swept pair adds ln(0.640/0.5), so twelve pass ln(19).
	if err := <-ended; err != nil || table.SPRT.Verdict != "H1" || table.Played < 24 || table.Played > 60 || table.Players[0].Losses > 0 {
		t.Errorf("%v\n%s", err, table.Text())
	}
}

func TestTablesOfThreeRotateAndPlayOnPastAForfeit(t *testing.T) {
	tour, dir := tournament(t, 3, "name=a bot", "name=b bot", "name=c bot"), t.TempDir()
	tour.Type, tour.Game, tour.Seats, tour.MaxTicks = bomber.Type(), "bomber", 3, 5000
	tour.Options, _ = tour.Type.Resolve(map[string]string{"rounds": "1", "time": "5"})
	tour.Players = append(tour.Players, contestant.Spec{Name: "absent", Kind: contestant.Remote})
	table := play(t, tour, dir)
	if last := table.Players[3]; table.Played != 12 || last.Name != "absent" || last.Score != (Score{Losses: 18}) || last.MeanPlace != 3 || len(last.Forfeits) != 1 {
		t.Fatal(table.Text())
	}
	var seated [4][3]int
	for number, o := range tour.results {
		for seat, player := range o.Players {
			seated[player][seat]++
		}
		recorded, err := replay.Open(filepath.Join(dir, "games", fmt.Sprintf("%05d.replay", number+1)))
		if err == nil {
			err = recorded.Verify(tour.Type)
		}
		if err != nil || !strings.Contains(o.Reason, "round") || recorded.LastTick != o.Moves || !slices.Equal(recorded.Players, tour.Names(o.Players)) {
			t.Errorf("%+v: %v", o, err)
		}
	}
	if want := [3]int{3, 3, 3}; seated != [4][3]int{want, want, want, want} {
		t.Errorf("seats by player: %v", seated)
	}
	if resumed := play(t, tour, dir); resumed.Text() != table.Text() {
		t.Errorf("it was\n%s\nand is read back as\n%s", table.Text(), resumed.Text())
	}
}

func TestTwoGamesBoundNothingAndThePageGetsTheLast(t *testing.T) {
	tour := tournament(t, 2, "name=a bot", "name=b bot")
	if text := play(t, tour, t.TempDir()).Text(); strings.Count(text, "+0 ± inf") != 2 {
		t.Error(text)
	}
	page, sent := tour.newWatcher(), make(chan struct{})
	go func() {
		tour.sendEnd()
		close(sent)
	}()
	var last pageState
	for open := true; open; {
		select {
		case <-sent:
			open = false
		default:
			state, _ := page.State()
			last = state.(pageState)
		}
	}
	if _, drawn := page.Frame(0); !drawn || !last.Ended || last.Played != 2 || len(last.Recent) != 2 || last.Players[1].Rank != 1 {
		t.Errorf("%+v", last)
	}
}

func TestARefusedMoveForfeitsAsInARoom(t *testing.T) {
	tour := tournament(t, 2, "name=a bot", "name=b bot")
	tour.Type, tour.Options["foul"] = withBot(stubborn{}), "retry"
	play(t, tour, t.TempDir())
	if o := tour.results[0]; o.Winner != "first" || !o.Forfeit || o.Reason != "illegal move, that point is taken" {
		t.Errorf("%+v", o)
	}
}

// stubborn is a bot that always takes the corner.
type stubborn struct{}

func (stubborn) Act([]games.Packet) []games.Packet {
	return []games.Packet{gomocup.Place(rules.Point{})}
}

func FuzzResults(f *testing.F) {
	text, err := os.ReadFile("testdata/v1/results.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	rules := &tournament(f, 6, "name=a bot", "name=b bot").Rules
	f.Fuzz(func(t *testing.T, text []byte) {
		outcomes, whole, err := parseResults(text, rules)
		if err == nil && len(outcomes) > bytes.Count(text[:whole], []byte("\n")) {
			t.Errorf("%d outcomes from %d bytes", len(outcomes), whole)
		}
	})
}

func TestThePageTellsAnInterruptedTournamentFromAFinishedOne(t *testing.T) {
	tour := tournament(t, 2, "name=a bot", "name=b bot")
	if err := tour.Open(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	defer tour.Close()
	page := &watcher{tournament: tour}
	early, _ := page.State()
	if err := tour.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if late, _ := page.State(); early.(pageState).Finished || !late.(pageState).Finished {
		t.Errorf("it is told %+v, and then %+v", early, late)
	}
}
