package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/rollback"
)

// record has bots play, and records from a tick on. It also returns the hash after each tick.
func record(t testing.TB, game *games.Type, seats int, options map[string]string, from, until int) (file []byte, hashes []uint64) {
	t.Helper()
	resolved, err := game.Resolve(options)
	must(t, err)
	header := Header{Game: game.Name, Rules: game.Rules, Options: resolved, Seed: 1<<63 + 7, FirstTick: from}
	var bots []games.Bot
	for seat := range seats {
		header.Players, bots = append(header.Players, fmt.Sprint("bot ", seat)), append(bots, game.NewBot(seat, uint64(seat)))
	}
	match, err := game.New(header.Setup())
	must(t, err)
	timeline, random := rollback.New(match, rollback.OneStepATick, 0), games.Rand(1)
	var recorder *Recorder
	var out games.Output
	for tick := 0; ; tick++ {
		hashes = append(hashes, timeline.Hash())
		if tick == from {
			var state []byte
			if from > 0 {
				state = timeline.Save()
			}
			recorder = NewRecorder(header, state, timeline.Hash())
		}
		if out.Result != nil {
			recorder.Finish(End{"over", out.Result.Places, out.Result.Scores})
			return recorder.Take(), hashes
		} else if tick == until {
			recorder.Finish(End{Outcome: "stopped"})
			return recorder.Take(), hashes
		}
		var inputs []games.Input
		for seat, bot := range bots {
			for _, p := range bot.Act(match.(games.Observer).Observe(seat)) {
				inputs = append(inputs, games.Input{Packet: p, Seat: seat, Lag: int(random.Uint64() % games.DefaultMaxLag)})
			}
		}
		out = games.Output{}
		if timeline.Confirm(inputs, &out); recorder != nil {
			recorder.Step(inputs, timeline.Hash())
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, file []byte) *Replay {
	t.Helper()
	r, err := Parse(file)
	must(t, err)
	return r
}

func TestSeekingReachesTheStatesThatWerePlayed(t *testing.T) {
	for _, game := range []*games.Type{bomber.Type(), relic.Type()} {
		for _, from := range []int{0, 123} {
			file, hashes := record(t, game, 3, nil, from, 900)
			r := parse(t, file)
			must(t, r.Verify(game))
			p, err := r.Play(game)
			must(t, err)
			for _, tick := range []int{300, 899, 124, 900, 500, 499, 623, from} {
				if must(t, p.Seek(tick)); p.Tick() != tick || p.timeline.Hash() != hashes[tick] {
					t.Errorf("%s from %d: seeking %d gave another state, at %d", game.Name, from, tick, p.Tick())
				}
			}
		}
	}
}

func TestACutFilePlaysToItsLastWholeTick(t *testing.T) {
	file, hashes := record(t, bomber.Type(), 4, nil, 0, 150)
	whole, reached := parse(t, file), map[int]bool{}
	last := -1
	for size := range file {
		r, err := Parse(file[:size])
		if err != nil && last < 0 {
			continue
		}
		must(t, err)
		p, err := r.Play(bomber.Type())
		must(t, err)
		if must(t, p.Seek(r.LastTick)); r.End != nil || r.Damage != nil || r.LastTick < last || p.timeline.Hash() != hashes[r.LastTick] {
			t.Fatalf("%d bytes play to tick %d, after %d: %v", size, r.LastTick, last, r.Damage)
		}
		last, reached[r.LastTick] = r.LastTick, true
	}
	for _, step := range whole.Steps {
		if !reached[step.Tick] {
			t.Errorf("no cut stops at tick %d", step.Tick)
		}
	}
	must(t, parse(t, append(bytes.Clone(NewRecorder(whole.Header, nil, hashes[0]).Take()), make([]byte, 4096)...)).Verify(bomber.Type()))
}

func TestEveryFlippedBitIsNoticed(t *testing.T) {
	file, _ := record(t, bomber.Type(), 2, nil, 20, 80)
	for bit := range 8 * len(file) {
		flipped := bytes.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		if r, err := Parse(flipped); err == nil && r.Damage == nil {
			t.Fatalf("bit %d of byte %d passed", bit%8, bit/8)
		}
	}
}

type trapping struct{ games.Game }

func (trapping) Step([]games.Input, *games.Output) { panic("a trap") }

func TestVerifyNamesWhatDiffers(t *testing.T) {
	file, _ := record(t, gomoku.Type(), 2, map[string]string{"size": "7"}, 0, 500)
	must(t, parse(t, file).Verify(gomoku.Type()))
	for want, change := range map[string]func(*Replay, *games.Type){
		"differs at tick 10": func(r *Replay, _ *games.Type) { r.Steps = slices.Delete(r.Steps, 2, 3) },
		"another result":     func(r *Replay, _ *games.Type) { r.End.Places[0]++ },
		"of its rules":       func(_ *Replay, game *games.Type) { game.Rules++ },
		"cannot have 3":      func(r *Replay, _ *games.Type) { r.Players = append(r.Players, "third") },
		"a trap": func(_ *Replay, game *games.Type) {
			game.New = func(s games.Setup) (games.Game, error) {
				inner, err := gomoku.Type().New(s)
				return trapping{inner}, err
			}
		},
	} {
		r, game := parse(t, file), gomoku.Type()
		change(r, game)
		if err := r.Verify(game); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := Parse([]byte(magic + "3\n")); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gave %v", err)
	}
}

func TestDeck(t *testing.T) {
	file, _ := record(t, bomber.Type(), 2, nil, 0, 200)
	p, err := parse(t, file).Play(bomber.Type())
	must(t, err)
	d, now := NewDeck(p), time.Unix(1, 0)
	must(t, d.Advance(now))
	for _, step := range []struct {
		control string
		tick    int
	}{{"", 5}, {"faster", 15}, {"pause", 15}, {"forward", 140}, {"forward", 200}, {"back", 75}, {"pause", 85}, {"forward", 200}, {"pause", 10}} {
		d.Do(step.control)
		now = now.Add(200 * time.Millisecond)
		if must(t, d.Advance(now)); d.Tick() != step.tick {
			t.Fatalf("after %q it is at %d, not %d", step.control, d.Tick(), step.tick)
		}
	}
}

func tenMinutes(t testing.TB) []byte {
	file, _ := record(t, bomber.Type(), 8, map[string]string{"rounds": "0"}, 0, 10*60*TicksPerSecond)
	return file
}

func TestTenMinutesOfBomberForEightAreSmall(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays for ten minutes")
	}
	file := tenMinutes(t)
	if r := parse(t, file); len(file) > 300_000 || r.LastTick != 15_000 {
		t.Errorf("%d ticks take %d bytes", r.LastTick, len(file))
	}
}

func BenchmarkVerify(b *testing.B) {
	file := tenMinutes(b)
	for b.Loop() {
		must(b, parse(b, file).Verify(bomber.Type()))
	}
	b.ReportMetric(float64(len(file))/1000, "kB")
	b.ReportMetric(float64(b.N)*600/b.Elapsed().Seconds(), "x-real-time")
}

// These were recorded by real peers. Raising a game's Rules makes its file unplayable, but never unreadable.
func TestFilesOfVersionOne(t *testing.T) {
	for _, game := range []*games.Type{bomber.Type(), gomoku.Type(), relic.Type()} {
		r, err := Open("testdata/v1-" + game.Name + Extension)
		if must(t, err); r.Game != game.Name || len(r.Steps) == 0 || r.Damage != nil {
			t.Errorf("%s reads as %+v", game.Name, r.Header)
		}
		if r.Rules == game.Rules {
			must(t, r.Verify(game))
		}
	}
}

// FuzzBlocks gives its bytes right checksums, so that they reach the parsers and the game.
func FuzzBlocks(f *testing.F) {
	file, hashes := record(f, bomber.Type(), 2, nil, 0, 0)
	header := parse(f, file).Header
	f.Add(byte(kindTicks), []byte("\x03\x01\x00\x00\x80\x02\x01\x02\x0012345678"))
	f.Add(byte(kindEnd), []byte(`{"places":[1]}`))
	f.Add(byte(kindHeader), file)
	f.Fuzz(func(t *testing.T, kind byte, data []byte) {
		_, _ = Parse(data)
		recorder := NewRecorder(header, nil, hashes[0])
		recorder.block(kind, data)
		r := parse(t, recorder.Take())
		if err := r.Verify(bomber.Type()); r.LastTick > idleTicks || err != nil && strings.Contains(err.Error(), "makes its game fail") {
			t.Errorf("%d ticks: %v", r.LastTick, err)
		}
	})
}
