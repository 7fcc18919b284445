package wasm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gametest"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/module/abi"
)

var (
	scratch  string
	library  *Library
	building sync.Mutex
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "wasm"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	library = NewLibrary("")
	m.Run()
}

// build returns the path of gomoku, bomber, relic or faulty as a module.
func build(t testing.TB, name string) string {
	t.Helper()
	// That test is the one in which goroutines meet.
	if testing.Short() && t.Name() != "TestFaultsAreContainedAndNamed" {
		t.Skip("compiling a module takes long under the race detector")
	}
	building.Lock()
	defer building.Unlock()
	path, source := filepath.Join(scratch, name+".wasm"), "./testdata/builtin"
	if name == "faulty" || name == "relic" {
		source = "./testdata/" + name
	}
	if _, err := os.Stat(path); err != nil {
		cmd := exec.Command("go", "build", "-buildmode=c-shared", "-ldflags=-X main.name="+name, "-o", path, source)
		cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	return path
}

func load(t testing.TB, path string) *games.Type {
	t.Helper()
	gameType, _, err := library.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return gameType
}

func start(t testing.TB, kind *games.Type, players int, set map[string]string) games.Game {
	t.Helper()
	options, err := kind.Resolve(set)
	if err != nil {
		t.Fatal(err)
	}
	g, err := kind.New(games.Setup{Players: slices.Repeat([]string{"p"}, players), Options: options, Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// record has the game's bots play a match.
func record(t testing.TB, kind *games.Type, players, ticks int) (match [][]games.Input) {
	g, out := start(t, kind, players, nil), games.Output{}
	bots := make([]games.Bot, players)
	for seat := range bots {
		bots[seat] = kind.NewBot(seat, 1)
	}
	for len(match) < ticks && out.Result == nil {
		var inputs []games.Input
		for seat, b := range bots {
			for _, p := range b.Act(g.(games.Observer).Observe(seat)) {
				inputs = append(inputs, games.Input{Packet: p, Seat: seat})
			}
		}
		g.Step(inputs, &out)
		match = append(match, inputs)
	}
	return match
}

func TestModulesMatchTheNativeGames(t *testing.T) {
	for native, players := range map[*games.Type]int{gomoku.Type(): 2, bomber.Type(): 8} {
		loaded := load(t, build(t, native.Name))
		if !reflect.DeepEqual(loaded.Inputs, native.Inputs) || !reflect.DeepEqual(loaded.Options, native.Options) {
			t.Errorf("%s describes itself differently", native.Name)
		}
		options, _ := native.Resolve(nil)
		spaces := native.Spaces(options, players)
		if loaded.Signals == nil || *loaded.Signals != *native.Signals || fmt.Sprint(loaded.Spaces(options, players)) != fmt.Sprint(spaces) {
			t.Errorf("%s has other signals or spaces", native.Name)
		}
		perceive := func(timeline *rollback.Timeline) *games.Percept {
			p := spaces.NewPercept()
			timeline.Confirmed().(games.Perceiver).Perceive(1, p)
			return p
		}
		a, b := rollback.New(start(t, native, players, nil), rollback.OneStepATick, 0), rollback.New(start(t, loaded, players, nil), rollback.OneStepATick, 0)
		match := record(t, native, players, 1500)
		for tick, inputs := range match {
			var outA, outB games.Output
			b.Predict(nil)
			a.Confirm(inputs, &outA)
			b.Confirm(inputs, &outB)
			if a.Hash() != b.Hash() || fmt.Sprint(outA.Messages, outA.Result) != fmt.Sprint(outB.Messages, outB.Result) {
				t.Fatalf("%s differs at tick %d", native.Name, tick)
			}
			if tick%50 == 0 && fmt.Sprint(a.Confirmed().View(0)) != fmt.Sprint(b.Confirmed().View(0)) {
				t.Fatalf("%s looks different at tick %d", native.Name, tick)
			}
			if tick%10 == 0 && !reflect.DeepEqual(perceive(a), perceive(b)) {
				t.Fatalf("%s is perceived differently at tick %d", native.Name, tick)
			}
		}
		if opening := record(t, loaded, players, 4); fmt.Sprint(opening) != fmt.Sprint(match[:4]) {
			t.Errorf("%s's bots play differently", native.Name)
		}
	}
}

func stepUntilFault(g games.Game) (out games.Output, fault any) {
	defer func() { fault = recover() }()
	for range 10 {
		g.Step(nil, &out)
	}
	return out, nil
}

func TestFaultsAreContainedAndNamed(t *testing.T) {
	faulty := load(t, build(t, "faulty"))
	for fault, want := range map[string]string{
		"trap": `saying panic: oh ␛\[2J no, at \S+/faulty/main.go:33$`, "loop": "endless loop", "recurse": "endless loop", "fill": "endless loop",
		"wasi": "endless loop", "hoard": "256 MB", "grow": "it ran ", "exit": "exit", "deep": "over 1900 deep",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			g := start(t, faulty, 1, map[string]string{"fault": fault})
			go runtime.GC() // It stops the world, and must not wait on the module for ever.
			if _, got := stepUntilFault(g); !regexp.MustCompile(want).MatchString(fmt.Sprint(got)) {
				t.Errorf("got %v, want %q", got, want)
			}
		})
	}
}

func TestAModuleSeesNothingOfTheMachine(t *testing.T) {
	out, fault := stepUntilFault(start(t, load(t, build(t, "faulty")), 1, map[string]string{"fault": "peek"}))
	if fault != nil || out.Result.Reason != "true 0 2022" {
		t.Errorf("want no file, no environment and the fake clock; got %+v, %v", out.Result, fault)
	}
}

func TestCheckCatchesModules(t *testing.T) {
	faulty := load(t, build(t, "faulty"))
	for fault, want := range map[string]string{"none": "", "map": "not deterministic", "forget": "incomplete", "unsaved": "the field hidden", "wide": "use Int64"} {
		err := gametest.Check(faulty, gametest.Options{Matches: 1, Ticks: 60, Set: map[string]string{"fault": fault}})
		if failure := (*gametest.Failure)(nil); errors.As(err, &failure) != (want != "") || want != "" && (failure.Tick < 5 || !strings.Contains(failure.Problem, want)) {
			t.Errorf("%s: %v", fault, err)
		}
	}
}

func TestAReplayMayGoDeeperThanARoom(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("the interpreter never went that deep")
	}
	catalog := setup.Catalog{Modules: library}
	_, ref, err := catalog.Game(build(t, "faulty"))
	recorded, recordedErr := catalog.Recorded(ref)
	if err = errors.Join(err, recordedErr); err != nil {
		t.Fatal(err)
	}
	if _, fault := stepUntilFault(start(t, recorded, 1, map[string]string{"fault": "deep"})); fault != nil {
		t.Error(fault)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	whole, err := os.ReadFile(build(t, "faulty"))
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{
		"": "not a WebAssembly", "\xef\xbb\xbfhello": "not a WebAssembly", string(whole[:len(whole)/2]): "not a whole",
		preamble + "\x05\x03\x01\x00\x01\x0a\x01\x00":         "does not export understudy_abi",
		preamble + "\x08\x01\x00":                             "start function",
		preamble + "\x02\x09\x01\x03env\x01f\x00\x00":         "only WASI",
		preamble + "\x04\x07\x01\x70\x00\x80\x80\x80\x20":     "tables",
		preamble + "\x0a\x08\x01\x06\x00\x41\x00\x24\x00\x0b": "not a whole",
		preamble + "\x0a\x05\x01\x03\x00\xfd\x0b":             "SIMD",
		strings.Repeat("x", 33<<20):                           "32 MB",
	} {
		path := filepath.Join(t.TempDir(), "bad.wasm")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, err := library.Open(path); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLibraryKeepsWhatWasPlayed(t *testing.T) {
	dir := t.TempDir()
	source, err := os.ReadFile(build(t, "faulty"))
	if err = errors.Join(err, os.Mkdir(filepath.Join(dir, "modules"), 0o700), os.WriteFile(filepath.Join(dir, "modules", "Mine.WASM"), source, 0o600)); err != nil {
		t.Fatal(err)
	}
	first := NewLibrary(dir)
	_, digest, err := first.Open(first.Names()[0])
	if err = errors.Join(err, os.Remove(filepath.Join(dir, "modules", "Mine.WASM"))); err != nil {
		t.Fatal(err)
	}
	cached, _ := filepath.Glob(filepath.Join(dir, "cache", "*", "*"))
	if compiles := runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"; compiles && len(cached) == 0 {
		t.Error("no compiled code was cached")
	}
	second := NewLibrary(dir)
	if found, err := second.Load(digest); !found || err != nil || second.Find(digest).Name != "faulty" {
		t.Errorf("found %v, %v", found, err)
	}
	if _, err := second.Load("../../keys/1"); err == nil || second.Add(digest, source[1:]) == nil {
		t.Error("a false hash was accepted")
	}
}

func FuzzAddMeter(f *testing.F) {
	f.Add([]byte("\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x05\x03\x01\x00\x01\x0a\x09\x01\x07\x00\x03\x40\x0c\x00\x0b\x0b"))
	f.Fuzz(func(t *testing.T, sections []byte) {
		metered, err := addMeter(append([]byte(preamble), sections...))
		if err != nil {
			return
		}
		if _, err := splitSections(metered); err != nil {
			t.Errorf("the result is damaged: %v", err)
		}
	})
}

func FuzzAnswers(f *testing.F) {
	var described, viewed games.Writer
	view := start(f, gomoku.Type(), 2, map[string]string{"size": "5"}).View(0)
	abi.PutType(&described, gomoku.Type())
	abi.PutView(&viewed, &view)
	f.Add(described.Data)
	f.Add(viewed.Data)
	f.Fuzz(func(t *testing.T, answer []byte) {
		abi.GetType(&games.Reader{Data: answer})
		abi.GetOutput(&games.Reader{Data: answer}, &games.Output{})
		abi.GetPackets(&games.Reader{Data: answer})
		if v := abi.GetView(&games.Reader{Data: answer}); len(v.Cells) != v.Width*v.Height {
			t.Errorf("%d cells for %d by %d", len(v.Cells), v.Width, v.Height)
		}
	})
}

// BenchmarkRollback is a screen's work for one tick of bomber with 8 players:
// confirm a tick, hash it, predict 8 and draw.
func BenchmarkRollback(b *testing.B) {
	match := record(b, bomber.Type(), 8, 1000)
	metered := load(b, build(b, "bomber"))
	guarded := wazero.NewRuntimeWithConfig(context.Background(), wazero.NewRuntimeConfig().WithCloseOnContextDone(true))
	wasi_snapshot_preview1.MustInstantiate(context.Background(), guarded)
	source, _ := os.ReadFile(build(b, "bomber"))
	withGuard, err := compile(guarded, source)
	if err != nil {
		b.Fatal(err)
	}
	for i, kind := range []*games.Type{bomber.Type(), metered, withGuard.gameType} {
		b.Run([]string{"native", "module", "module+wazero-guard"}[i], func(b *testing.B) {
			var timeline *rollback.Timeline
			for tick := 0; b.Loop(); tick = (tick + 1) % (len(match) - 9) {
				if tick == 0 {
					b.StopTimer()
					timeline = rollback.New(start(b, kind, 8, nil), rollback.OneStepATick, 0)
					b.StartTimer()
				}
				timeline.Confirm(match[tick], &games.Output{})
				timeline.Hash()
				for _, inputs := range match[tick+1 : tick+9] {
					timeline.Predict(inputs)
				}
				timeline.Predicted().View(0)
			}
		})
	}
}
