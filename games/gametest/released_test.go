package gametest_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/builtin"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/record/replay"
)

var record = flag.Bool("record", false, "record matches under rules that have none in testdata")

// recordedOptions are what the recordings of a new version are played with.
var recordedOptions = map[string][]set{
	"gomoku": {{"size": "9"}, {"rule": "renju", "opening": "swap2", "match": "60"}, {"rule": "caro", "size": "11"}, {"rule": "standard", "foul": "lose", "moves": "24"}},
	"bomber": {{"rounds": "2", "time": "25"}, {"rounds": "1", "time": "5", "arbiter": "predict"}},
	"relic":  {{"objects": "250", "size": "40", "time": "40"}, {"objects": "400", "time": "20", "arbiter": "fixed"}},
}

// TestEveryVersionOfTheRulesStillPlays runs matches that were recorded under each
// version, from the start and from a save. Recordings are never made again.
func TestEveryVersionOfTheRulesStillPlays(t *testing.T) {
	for _, game := range builtin.Games() {
		for rules := 1; rules <= game.Rules; rules++ {
			then := game.Under(rules)
			if then == nil {
				t.Errorf("%s has lost version %d of its rules; keep it in Type.Earlier", game.Name, rules)
				continue
			}
			prefix := filepath.Join("testdata", fmt.Sprintf("%s-rules%d-", game.Name, rules))
			paths, _ := filepath.Glob(prefix + "*")
			switch {
			case len(paths) == 0 && game.HasSecrets:
				t.Errorf("version %d of %s has no recordings; only a room deals for real, so copy a match's replay to %s1.replay", rules, game.Name, prefix)
			case len(paths) == 0 && *record:
				for i, options := range recordedOptions[game.Name] {
					recordMatch(t, then, options, uint64(i+1), fmt.Sprint(prefix, i+1))
				}
			case len(paths) == 0:
				t.Errorf("version %d of %s has no recordings; run this test with -record", rules, game.Name)
			}
			for _, path := range paths {
				recorded, err := replay.Open(path)
				if err == nil {
					err = recorded.Verify(then)
				}
				if err != nil || recorded.End == nil {
					t.Errorf("%s: %v\nTo change a game, raise its Rules and keep the old behaviour in Type.Earlier.", path, err)
				}
			}
		}
	}
}

// recordMatch has bots play, while the room's news comes as it would in a bad evening.
func recordMatch(t *testing.T, kind *games.Type, given set, seed uint64, name string) {
	options, err := kind.Resolve(given)
	if err != nil {
		t.Fatal(err)
	}
	header := replay.Header{Game: kind.Name, Rules: kind.Rules, Players: []string{"a", "b", "c", "d"}[:min(4, kind.MaxSeats)], Options: options, Seed: seed}
	game, err := kind.New(header.Setup())
	if err != nil {
		t.Fatal(err)
	}
	news := map[int]games.Input{
		2: {Seat: 0, Packet: games.NewPacket(games.OpDelay, 200, 120)},
		3: {Seat: 1, Packet: games.Packet{Op: games.OpAway}},
		6: {Seat: 1, Packet: games.Packet{Op: games.OpBack}},
	}
	saveAt := 10
	if kind.DropIn {
		news[300] = games.Input{Seat: 3, Packet: games.Packet{Op: games.OpLeft}}
		news[340] = games.Input{Seat: 3, Packet: games.Packet{Op: games.OpSeated, Data: []byte("\x01e")}}
		saveAt = 200
	}
	var bots []games.Bot
	for seat := range header.Players {
		bots = append(bots, kind.NewBot(seat, seed))
	}
	timeline := rollback.New(game, rollback.RateOf(kind), 0)
	recorders := map[string]*replay.Recorder{"": replay.NewRecorder(header, nil, timeline.Hash())}
	var out games.Output
	for tick := 0; out.Result == nil; tick++ {
		if tick == saveAt {
			header.FirstTick = tick
			recorders["-saved"] = replay.NewRecorder(header, timeline.Save(), timeline.Hash())
		}
		var inputs []games.Input
		if in, ok := news[tick]; ok {
			inputs = append(inputs, in)
		}
		for seat, bot := range bots {
			for _, p := range bot.Act(game.(games.Observer).Observe(seat)) {
				inputs = append(inputs, games.Input{Packet: p, Seat: seat, Lag: 20 * seat})
			}
		}
		timeline.Confirm(inputs, &out)
		for _, r := range recorders {
			r.Step(inputs, timeline.Hash())
		}
	}
	for suffix, r := range recorders {
		r.Finish(replay.End{Outcome: out.Result.Reason, Places: out.Result.Places, Scores: out.Result.Scores})
		if err := os.WriteFile(name+suffix+replay.Extension, r.Take(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
