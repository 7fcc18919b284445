package wasm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/abi"
)

const (
	// A call is stopped after callPatience checks, patienceStep apart. Counting
	// checks, not time, spares a call during which the process was suspended.
	callPatience = 8
	patienceStep = 250 * time.Millisecond
	maxAnswer    = 48 << 20
	keptOutput   = 2048
)

// An instance is one running copy of a module.
type instance struct {
	name         string
	module       api.Module
	call, buffer api.Function
	stack        [2]uint64
	request      games.Writer
	at, space    uint32 // of the module's request buffer
	output       *output
	guard        *guard
}

// guard stops a call that runs too long.
type guard struct {
	timer      *time.Timer
	checks     atomic.Int32 // -1 between calls
	fuel, stop api.MutableGlobal
}

func (g *guard) check() {
	checks := g.checks.Load()
	if checks < 0 || !g.checks.CompareAndSwap(checks, checks+1) {
		return
	}
	if checks+1 >= callPatience {
		g.stop.Set(1)
		g.fuel.Set(0) // For a loop that spends its time in WASI calls.
	}
	g.timer.Reset(patienceStep)
}

// output keeps the start of what a module prints during a call, since a Go
// module explains its panic there.
type output struct{ text []byte }

func (o *output) Write(b []byte) (int, error) {
	o.text = append(o.text, b[:min(len(b), keptOutput-len(o.text))]...)
	return len(b), nil
}

// instances seeds each one's stand-in for randomness differently, so that a
// game which leans on it fails its check instead of failing in play.
var instances atomic.Uint64

func (m *module) instantiate() (*instance, error) {
	in := &instance{name: m.name, output: &output{}, guard: &guard{}}
	var seed [32]byte
	copy(seed[:], fmt.Sprint(instances.Add(1)))
	// By default there are no files, sockets, arguments or environment, and the clocks are fake.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithStderr(in.output).WithRandSource(rand.NewChaCha8(seed))
	var err error
	if in.module, err = m.runtime.InstantiateModule(context.Background(), m.compiled, config); err != nil {
		return nil, errors.New(firstLine(err.Error()))
	}
	runtime.AddCleanup(in, func(m api.Module) { _ = m.Close(context.Background()) }, in.module)
	in.guard.fuel = in.module.ExportedGlobal(fuelExport).(api.MutableGlobal)
	in.guard.stop = in.module.ExportedGlobal(stopExport).(api.MutableGlobal)
	in.guard.timer = time.AfterFunc(time.Hour, in.guard.check)
	in.guard.timer.Stop()
	in.call, in.buffer = in.module.ExportedFunction("understudy_call"), in.module.ExportedFunction("understudy_buffer")
	if initialize := in.module.ExportedFunction("_initialize"); initialize != nil {
		if _, err := in.run(initialize, 0, 0); err != nil {
			return nil, err
		}
	}
	version, err := in.run(in.module.ExportedFunction("understudy_abi"), 0, 0)
	if err == nil && uint32(version) != abi.Version {
		err = fmt.Errorf("it uses version %d of the module ABI, and this program knows version %d", uint32(version), abi.Version)
	}
	return in, err
}

func (in *instance) run(f api.Function, a, b uint32) (uint64, error) {
	in.stack, in.output.text = [2]uint64{uint64(a), uint64(b)}, in.output.text[:0]
	in.guard.checks.Store(0)
	in.guard.timer.Reset(patienceStep)
	err := f.CallWithStack(context.Background(), in.stack[:])
	checks := in.guard.checks.Swap(-1)
	in.guard.timer.Stop()
	if err == nil {
		return in.stack[0], nil
	}
	said := string(in.output.text)
	switch {
	case checks >= callPatience:
		return 0, fmt.Errorf("it ran for over %v in one call, perhaps in an endless loop", callPatience*patienceStep)
	case strings.Contains(said, "out of memory"), in.module.Memory().Size() > MaxMemory-MaxMemory/16:
		return 0, fmt.Errorf("it ran out of memory; the limit is %d MB", MaxMemory>>20)
	case said != "":
		return 0, fmt.Errorf("it trapped, saying %s%s", firstLine(said), panicPlace(said))
	}
	return 0, fmt.Errorf("it trapped: %s", firstLine(err.Error()))
}

// goFrame matches a call in a Go traceback: the function, then its file and line.
var goFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+\.go:\d+)`)

// panicPlace finds where a Go module panicked, in what it printed.
func panicPlace(said string) string {
	for _, frame := range goFrame.FindAllStringSubmatch(said, -1) {
		if function := frame[1]; function != "panic" && !strings.HasPrefix(function, "runtime.") {
			return ", at " + firstLine(frame[2])
		}
	}
	return ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return plain.Cut(plain.Text(line), 200)
}

// begin returns the writer for the next request.
func (in *instance) begin() *games.Writer {
	in.request.Data = in.request.Data[:0]
	return &in.request
}

// ask sends the request, and returns an answer that is valid until the next.
func (in *instance) ask(call abi.Call) ([]byte, error) {
	request := in.request.Data
	if size := uint32(len(request)); size > in.space {
		at, err := in.run(in.buffer, size+size/4, 0)
		if err != nil {
			return nil, err
		}
		in.at, in.space = uint32(at), size+size/4
	}
	if !in.module.Memory().Write(in.at, request) {
		return nil, errors.New("its buffer lies outside its memory")
	}
	return in.answerOf(in.call, uint32(call), uint32(len(request)))
}

// answerOf runs an export that returns the place of its answer.
func (in *instance) answerOf(f api.Function, a, b uint32) ([]byte, error) {
	place, err := in.run(f, a, b)
	if err != nil {
		return nil, err
	}
	answer, ok := in.module.Memory().Read(uint32(place>>32), uint32(place))
	if !ok || len(answer) > maxAnswer {
		return nil, fmt.Errorf("its answer lies outside its memory, or is over %d MB", maxAnswer>>20)
	}
	return answer, nil
}

// exchange is ask with the answer read to its end.
func (in *instance) exchange(call abi.Call, read func(*games.Reader)) error {
	answer, err := in.ask(call)
	if err != nil {
		return err
	}
	r := games.Reader{Data: answer}
	if read != nil {
		read(&r)
	}
	if r.End() != nil {
		return fmt.Errorf("its answer to call %d is malformed, or past a limit", call)
	}
	return nil
}

// must panics as a linked game would. The room contains that, and leaves.
func (in *instance) must(err error) {
	if err != nil {
		panic(fmt.Errorf("module %s: %w", in.name, err))
	}
}
