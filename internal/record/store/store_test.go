package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t testing.TB, source Source) *Store {
	t.Helper()
	s, err := Open(t.Context(), source)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func report(t testing.TB, source Source) Report {
	t.Helper()
	r, err := ReadReport(t.Context(), source, "", 0)
	must(t, err)
	return r
}

// won is a rated match whose players are given best first.
func won(n uint64, players ...string) Result {
	r := Result{
		ID: MatchID(n, 0), Game: "gomoku", Rules: 1, Options: map[string]string{"size": "15"}, Room: "den",
		Ended: time.UnixMilli(int64(n)).UTC(), Ticks: 100, Rated: true, Outcome: "five in a row",
	}
	for seat, name := range players {
		r.Players = append(r.Players, Player{Seat: seat, ID: name, Name: name, Place: seat + 1, Score: -seat})
	}
	return r
}

func saved(n uint64, branch uint32, state []byte) Save {
	return Save{
		ID: MatchID(n, branch), Date: time.UnixMilli(int64(n)).UTC(), Game: "relic", Seed: 1<<64 - 1,
		Seats: []Seat{{Name: "Ann", Kind: "player", Owner: []byte{0, 0xff}}, {}}, State: state,
	}
}

func runSuite(t *testing.T, empty func(*testing.T) Source) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) { test(t, empty(t)) })
	}
}

func TestSuiteOnSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) Source { return File(filepath.Join(t.TempDir(), "new folder #1%41", "results.db")) })
}

var suite = map[string]func(*testing.T, Source){
	"ReadingMakesNothing": func(t *testing.T, source Source) {
		report(t, source)
		if _, err := Read(t.Context(), source); !errors.Is(err, ErrEmpty) {
			t.Errorf("got %v", err)
		}
	},
	"ResultsComeBackAsTheyWent": func(t *testing.T, source Source) {
		s := opened(t, source)
		first, second := won(1, "Zoë 🎲 五", `'); DROP TABLE matches; --\`), won(2, "a", "A")
		second.Game, second.Rated, second.Players[1].Bot = "bomber", false, true
		must(t, s.Add(t.Context(), first, second))
		if got := report(t, source); !reflect.DeepEqual(got.Matches, []Result{second, first}) || len(got.Leaderboard) != 2 {
			t.Errorf("got %+v", got)
		}
		for game, want := range map[string]Result{"": second, "gomoku": first} {
			if got, err := s.History(t.Context(), game, 1); err != nil || !reflect.DeepEqual(got, []Result{want}) {
				t.Errorf("the latest of %q is %+v (%v)", game, got, err)
			}
		}
	},
	"RatingsAreElo": func(t *testing.T, source Source) {
		drawn := won(3, "x", "y")
		drawn.Game, drawn.Players[1].Place = "go", 1
		three := won(4, "a", "b", "c")
		three.Game = "race"
		must(t, opened(t, source).Add(t.Context(), won(1, "a", "A"), won(2, "a", "A"), drawn, three))
		got := ""
		for _, s := range report(t, source).Leaderboard {
			got += fmt.Sprintf("%s %d %s %.2f %d-%d-%d, ", s.Game, s.Rank, s.Name, s.Rating, s.Wins, s.Draws, s.Losses)
		}
		const want = "go 1 x 1500.00 0-1-0, go 1 y 1500.00 0-1-0, gomoku 1 a 1530.53 2-0-0, gomoku 2 A 1469.47 0-0-2, " +
			"race 1 a 1516.00 1-0-0, race 2 b 1500.00 0-0-1, race 3 c 1484.00 0-0-1, "
		if got != want {
			t.Errorf("got %s", got)
		}
	},
	"PeersThatStartTogetherStoreEachMatchOnce": func(t *testing.T, source Source) {
		var peers sync.WaitGroup
		for range 6 {
			peers.Go(func() {
				s, err := Open(t.Context(), source)
				if err == nil {
					defer s.Close()
				}
				for n := uint64(1); n <= 10 && err == nil; n++ {
					err = s.Add(t.Context(), won(n, "a", "b"))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		peers.Wait()
		if got := report(t, source); len(got.Matches) != 10 || got.Leaderboard[0].Wins != 10 || got.Leaderboard[1].Played != 10 {
			t.Errorf("got %+v", got)
		}
	},
	"ASaveLastsUntilItsMatchEnds": func(t *testing.T, source Source) {
		s, world := opened(t, source), saved(1, 0, bytes.Repeat([]byte{0, 0xff, '\''}, 1<<20))
		must(t, s.Save(t.Context(), saved(1, 0, nil), saved(1, 0xffffffff, nil), saved(2, 0, nil), world))
		if got, err := s.Load(t.Context(), world.ID); err != nil || !reflect.DeepEqual(got, world) {
			t.Fatalf("it changed (%v)", err)
		}
		must(t, s.Add(t.Context(), won(1, "a", "b")))
		must(t, s.Save(t.Context(), saved(1, 0, nil), saved(1, 5, nil))) // From a slower peer.
		if got := report(t, source).Saved; len(got) != 1 || got[0].ID != MatchID(2, 0) {
			t.Errorf("left: %+v", got)
		}
		_, err := s.db.Exec(`UPDATE saves SET state = ?`, []byte("damaged"))
		must(t, err)
		if _, err := s.Load(t.Context(), MatchID(2, 0)); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	},
	"TheOldestSavesGo": func(t *testing.T, source Source) {
		var saves []Save
		for n := range uint64(maxSaves + 3) {
			saves = append(saves, saved(n, 0, nil))
		}
		must(t, opened(t, source).Save(t.Context(), saves...))
		if got := report(t, source).Saved; len(got) != maxSaves || got[maxSaves-1].ID != MatchID(3, 0) {
			t.Errorf("%d are left", len(got))
		}
	},
	"AVoidResultIsKeptAndCountsForNothing": func(t *testing.T, source Source) {
		s, fork := opened(t, source), won(1, "b", "a")
		fork.ID, fork.Rated, fork.Cut = MatchID(1, 9), false, true
		must(t, s.Add(t.Context(), fork))
		if got := report(t, source).Cuts; len(got) != 2 || got[0].Matches != 1 {
			t.Errorf("the cuts are %+v", got)
		}
		fork.Void = true
		must(t, s.Add(t.Context(), fork))
		must(t, s.Save(t.Context(), Save{ID: MatchID(1, 0)}))
		must(t, s.Add(t.Context(), fork))
		outcome, err := s.Outcome(t.Context(), MatchID(1, 0))
		must(t, err)
		if got := report(t, source); !reflect.DeepEqual(got.Matches, []Result{fork}) || len(got.Cuts) != 0 || len(got.Saved) != 1 || outcome != "" {
			t.Errorf("got %+v, and the outcome %q", got, outcome)
		}
	},
	"ANewerStoreIsLeftUntouched": func(t *testing.T, source Source) {
		s := opened(t, source)
		_, err := s.db.Exec(`UPDATE understudy_schema SET version = 99`)
		must(t, err)
		before, _ := os.ReadFile(source.path)
		_, openErr := Open(t.Context(), source)
		_, readErr := ReadReport(t.Context(), source, "", 0)
		for _, err := range []error{openErr, readErr, s.Add(t.Context(), won(1, "a", "b")), s.Save(t.Context(), saved(1, 0, nil))} {
			if !errors.Is(err, ErrNewer) {
				t.Errorf("got %v", err)
			}
		}
		after, _ := os.ReadFile(source.path)
		var rows int
		must(t, s.db.QueryRow(`SELECT (SELECT COUNT(*) FROM matches) + (SELECT COUNT(*) FROM saves) + version - 99 FROM understudy_schema`).Scan(&rows))
		if rows != 0 || !bytes.Equal(before, after) {
			t.Error("it was changed")
		}
	},
	"VersionOneIsReadAsItIsAndGainsTeams": func(t *testing.T, source Source) {
		s, old, teams := opened(t, source), won(1, "a", "b"), won(2, "a", "b", "c", "d")
		must(t, s.Add(t.Context(), old))
		for _, statement := range []string{`ALTER TABLE players DROP COLUMN team`, `ALTER TABLE matches DROP COLUMN cut`, `ALTER TABLE matches DROP COLUMN void`, `UPDATE understudy_schema SET version = 1`} {
			_, err := s.db.Exec(statement)
			must(t, err)
		}
		read := report(t, source).Matches
		if version, err := s.version(t.Context(), s.db); version != 1 || !reflect.DeepEqual(read, []Result{old}) {
			t.Errorf("reading gave %+v, and left version %d: %v", read, version, err)
		}
		for seat := range teams.Players {
			teams.Players[seat].Team, teams.Players[seat].Place = 1+seat/2, 1+seat/2
		}
		reader, err := Read(t.Context(), source)
		must(t, err)
		must(t, errors.Join(reader.Add(t.Context(), teams), reader.Close()))
		if got := report(t, source).Matches; !reflect.DeepEqual(got, []Result{teams, old}) || got[0].Names() != "a + b, c + d" {
			t.Errorf("got %+v", got)
		}
	},
	"AnInterruptedMigrationIsFinished": func(t *testing.T, source Source) {
		s := opened(t, source)
		statements := []string{`DELETE FROM understudy_schema`, `DROP TABLE saves`}
		if !s.mysql { // It undoes the whole migration.
			statements = append(statements, `DROP TABLE matches`, `DROP TABLE players`)
		}
		for _, statement := range statements {
			_, err := s.db.Exec(statement)
			must(t, err)
		}
		must(t, opened(t, source).Save(t.Context(), saved(1, 0, nil)))
	},
}

func TestSources(t *testing.T) {
	for dsn, want := range map[string]string{
		"ann:s3cret@tcp(db:3307)/games?tls=true": "db:3307/games s3cret",
		"ann:s3@cr/et:@tcp(db)/games":            "db:3306/games s3@cr/et:",
		" MySQL://ann:s3cr%40t@db/games ":        "db:3306/games s3cr@t",
		"mysql://ann:s3cret@tcp(db:1)/games":     "db:1/games s3cret",
		"ann:s3cret@unix(/run/db)/games":         "/run/db/games s3cret",
		"data/results.db":                        "data/results.db",
		"sqlite:ann@home.db":                     "ann@home.db",
		"ann:s3cret@db/games":                    "",
		"ann:s3cret/games":                       "",
		"ann:s3cret@tcp(db)":                     "",
		"ann:s3cret@tcp(db)/":                    "",
		"mysql://ann:s3/cret@db/games":           "",
		"postgres://ann:s3cret@db/games":         "",
	} {
		source, err := ParseSource(dsn)
		got := source.String()
		if strings.Contains(fmt.Sprintf("%v %+v", err, source), "s3") {
			t.Errorf("%q shows its password", dsn)
		}
		if source.mysql != nil {
			got += " " + source.mysql.Passwd
		}
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%q is %q (%v)", dsn, got, err)
		}
	}
}

func FuzzSource(f *testing.F) {
	f.Add("ann:x@tcp(db:1)/games?tls=true")
	f.Add("mysql://ann:x@db/games?strict=1")
	f.Fuzz(func(t *testing.T, dsn string) {
		if source, err := ParseSource(dsn); err == nil && source.String() == "" {
			t.Error("it names nothing")
		}
	})
}

func TestOneMatchIsRatedOnceAndEqualRatingsShareARank(t *testing.T) {
	source := File(filepath.Join(t.TempDir(), "results.db"))
	s, err := Open(t.Context(), source)
	must(t, err)
	defer s.Close()
	inFork := won(1, "ann", "bo")
	inFork.ID = MatchID(1, 9)
	must(t, s.Add(t.Context(), inFork, won(1, "bo", "ann"), won(2, "cy", "di")))
	got, ranks := report(t, source), ""
	for _, standing := range got.Leaderboard {
		ranks += fmt.Sprint(standing.Name, standing.Rank, " ")
	}
	if ranks != "ann1 cy1 bo3 di3 " || len(got.Matches) != 3 {
		t.Errorf("%d matches, and the ranks %s", len(got.Matches), ranks)
	}
}
