//go:build !wasip1

package wasm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/understudy/understudy/internal/module/abi"
)

// A call is stopped after patienceChecks checks. Counting checks, not time,
// spares a call during which the process was suspended.
const patienceChecks = 8

// newRuntime keeps compiled code in cacheDir, if that is set and usable.
func newRuntime(cacheDir string) wazero.Runtime {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(MaxMemory / pageBytes).WithDebugInfoEnabled(false)
	if cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			config = config.WithCompilationCache(cache)
		}
	}
	r := wazero.NewRuntimeWithConfig(context.Background(), config)
	wasi_snapshot_preview1.MustInstantiate(context.Background(), r)
	addEngineImports(r)
	return r
}

// addEngineImports gives QuickJS the functions that it expects of its host. Only the poll does anything.
func addEngineImports(r wazero.Runtime) {
	const i32 = api.ValueTypeI32
	env := r.NewHostModuleBuilder("env")
	for name, f := range engineImports {
		answer := func(_ context.Context, _ api.Module, stack []uint64) { clear(stack) }
		if name == pollImport {
			answer = func(ctx context.Context, _ api.Module, stack []uint64) {
				m := ctx.Value(machineKey{}).(*wazeroMachine)
				if stack[0], m.polls = 0, m.polls-1; m.polls < 0 || m.memoryBytes() > maxScriptMemory {
					stack[0] = 1
				}
			}
		}
		types := []api.ValueType{i32, i32, i32, i32, i32}
		env.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(answer), types[:f.parameters], types[:f.results]).Export(name)
	}
	if _, err := env.Instantiate(context.Background()); err != nil {
		panic(err) // Only the table could cause it.
	}
}

type machineKey struct{}

func compile(r wazero.Runtime, source []byte) (*module, error) {
	return loadWith(source, func(metered []byte) (program, error) {
		compiled, err := r.CompileModule(context.Background(), metered)
		if err != nil {
			return nil, errors.New(firstLine(err.Error()))
		}
		p := wazeroProgram{r, compiled}
		if err := checkExports(compiled); err != nil {
			p.close()
			return nil, err
		}
		return p, nil
	})
}

func checkExports(compiled wazero.CompiledModule) error {
	const i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	exports := compiled.ExportedFunctions()
	if exports[exportNames[jsEval]] != nil {
		return nil
	}
	for _, want := range []struct {
		name            string
		params, results []api.ValueType
	}{
		{"understudy_abi", nil, []api.ValueType{i32}},
		{"understudy_buffer", []api.ValueType{i32}, []api.ValueType{i32}},
		{"understudy_call", []api.ValueType{i32, i32}, []api.ValueType{i64}},
	} {
		if f := exports[want.name]; f == nil || !slices.Equal(f.ParamTypes(), want.params) || !slices.Equal(f.ResultTypes(), want.results) {
			return fmt.Errorf("it does not export %s as the ABI says; in Go, import games/module", want.name)
		}
	}
	if f := exports[abi.SectionsExport]; f != nil && (len(f.ParamTypes()) != 0 || !slices.Equal(f.ResultTypes(), []api.ValueType{i64})) {
		return fmt.Errorf("it does not export %s as the ABI says", abi.SectionsExport)
	}
	if exports["_start"] != nil && exports["_initialize"] == nil {
		return errors.New("it is a command; in Go, build with -buildmode=c-shared")
	}
	return nil
}

type wazeroProgram struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func (p wazeroProgram) close() { _ = p.compiled.Close(context.Background()) }

// instances seeds each one's stand-in for randomness differently, so that a
// game which leans on it fails its check instead of failing in play.
var instances atomic.Uint64

func (p wazeroProgram) start(stderr io.Writer, anyDepth bool) (machine, error) {
	var seed [32]byte
	copy(seed[:], fmt.Sprint(instances.Add(1)))
	// By default there are no files, sockets, arguments or environment, and the clocks are fake.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithStderr(stderr).WithRandSource(rand.NewChaCha8(seed))
	module, err := p.runtime.InstantiateModule(context.Background(), p.compiled, config)
	if err != nil {
		return nil, errors.New(firstLine(err.Error()))
	}
	m := &wazeroMachine{module: module}
	m.ctx = context.WithValue(context.Background(), machineKey{}, m)
	if anyDepth {
		module.ExportedGlobal(depthExport).(api.MutableGlobal).Set(math.MaxInt32)
	}
	m.guard.fuel = module.ExportedGlobal(fuelExport).(api.MutableGlobal)
	m.guard.stop = module.ExportedGlobal(stopExport).(api.MutableGlobal)
	m.guard.timer = time.AfterFunc(time.Hour, m.guard.check)
	m.guard.timer.Stop()
	m.guard.step = callPatience / patienceChecks
	return m, nil
}

type wazeroMachine struct {
	module  api.Module
	exports [len(exportNames)]api.Function
	ctx     context.Context // by which an import finds its machine
	stack   [len(arguments{})]uint64
	polls   int
	guard   guard
}

func (m *wazeroMachine) has(f export) bool {
	if m.exports[f] == nil {
		m.exports[f] = m.module.ExportedFunction(exportNames[f])
	}
	return m.exports[f] != nil
}

func (m *wazeroMachine) growTo(bytes uint32) bool {
	_, ok := m.module.Memory().Grow((max(bytes, m.memoryBytes()) - m.memoryBytes()) / pageBytes)
	return ok
}

func (m *wazeroMachine) copyOut(into []byte) {
	memory, _ := m.read(0, uint32(len(into)))
	copy(into, memory)
}

func (m *wazeroMachine) allowPolls(polls int) {
	if m.polls = polls; m.guard.step != scriptPatience/patienceChecks { // The guard's timer reads it.
		m.guard.step = scriptPatience / patienceChecks
	}
}
func (m *wazeroMachine) read(at, size uint32) ([]byte, bool) { return m.module.Memory().Read(at, size) }
func (m *wazeroMachine) write(at uint32, data []byte) bool   { return m.module.Memory().Write(at, data) }
func (m *wazeroMachine) memoryBytes() uint32                 { return m.module.Memory().Size() }
func (m *wazeroMachine) close()                              { _ = m.module.Close(context.Background()) }

func (m *wazeroMachine) run(f export, given arguments) (uint64, error) {
	if !m.has(f) {
		return 0, fmt.Errorf("it does not export %s", exportNames[f])
	}
	for i, a := range given {
		m.stack[i] = uint64(a)
	}
	m.guard.checks.Store(0)
	m.guard.timer.Reset(m.guard.step)
	err := m.exports[f].CallWithStack(m.ctx, m.stack[:])
	checks := m.guard.checks.Swap(-1)
	m.guard.timer.Stop()
	if err != nil && checks >= patienceChecks {
		return 0, errTooLong
	} else if err != nil && int32(m.guard.stop.Get()) == tooDeep {
		return 0, errTooDeep
	}
	return m.stack[0], err
}

// guard stops a call that runs too long.
type guard struct {
	timer      *time.Timer
	step       time.Duration // between checks
	checks     atomic.Int32  // -1 between calls
	fuel, stop api.MutableGlobal
}

func (g *guard) check() {
	checks := g.checks.Load()
	if checks < 0 || !g.checks.CompareAndSwap(checks, checks+1) {
		return
	}
	if checks+1 >= patienceChecks {
		g.stop.Set(1)
		g.fuel.Set(0) // For a loop that spends its time in WASI calls.
	}
	g.timer.Reset(g.step)
}
