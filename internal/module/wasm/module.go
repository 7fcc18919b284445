// Package wasm loads games from WebAssembly modules and runs them in a
// sandbox: no files, network, real clock or real randomness, and limits on
// size, memory and time. docs/modules.md specifies the ABI.
package wasm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/abi"
)

// MaxMemory limits the memory of one instance, in bytes.
const MaxMemory = 256 << 20

const pageBytes = 64 << 10

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)

// module is a compiled game.
type module struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	name     string
	source   []byte
	gameType *games.Type
}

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
	return r
}

func compile(r wazero.Runtime, source []byte) (*module, error) {
	metered, err := addMeter(source)
	if err != nil {
		return nil, err
	}
	m := &module{runtime: r, source: source}
	if m.compiled, err = r.CompileModule(context.Background(), metered); err != nil {
		return nil, errors.New(firstLine(err.Error()))
	}
	if err := m.describe(); err != nil {
		_ = m.compiled.Close(context.Background())
		return nil, err
	}
	return m, nil
}

func (m *module) checkExports() error {
	const i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	exports := m.compiled.ExportedFunctions()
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
	if exports["_start"] != nil && exports["_initialize"] == nil {
		return errors.New("it is a command; in Go, build with -buildmode=c-shared")
	}
	return nil
}

func (m *module) describe() error {
	if err := m.checkExports(); err != nil {
		return err
	}
	in, err := m.instantiate()
	if err != nil {
		return err
	}
	defer in.module.Close(context.Background())
	var hasBot bool
	if err := in.exchange(abi.Describe, func(r *games.Reader) { m.gameType, hasBot = abi.GetType(r) }); err != nil {
		return err
	}
	t := m.gameType
	if err := in.describeSections(t); err != nil {
		return err
	}
	if !validName.MatchString(t.Name) {
		return fmt.Errorf("its name is %q; use lower-case letters, digits and hyphens", t.Name)
	}
	m.name, t.Summary, t.New = t.Name, plain.Text(t.Summary), m.newGame
	for i, o := range t.Options {
		t.Options[i].Name, t.Options[i].Help, t.Options[i].Default = plain.Text(o.Name), plain.Text(o.Help), plain.Text(o.Default)
		for j, choice := range o.Choices {
			o.Choices[j] = plain.Text(choice)
		}
	}
	if t.Spaces != nil {
		t.Spaces = m.spaces
	}
	if hasBot {
		t.NewBot = func(seat int, seed uint64) games.Bot { return &bot{module: m, seat: seat, seed: seed} }
	}
	return nil
}

// describeSections adds the optional parts of a description, if the module has any.
func (in *instance) describeSections(t *games.Type) error {
	export := in.module.ExportedFunction(abi.SectionsExport)
	if export == nil {
		return nil
	}
	if f := export.Definition(); len(f.ParamTypes()) != 0 || !slices.Equal(f.ResultTypes(), []api.ValueType{api.ValueTypeI64}) {
		return fmt.Errorf("it does not export %s as the ABI says", abi.SectionsExport)
	}
	answer, err := in.answerOf(export, 0, 0)
	if err != nil {
		return err
	}
	r := games.Reader{Data: answer}
	abi.GetSections(&r, t)
	if r.End() != nil {
		return fmt.Errorf("its answer to %s is malformed, or past a limit", abi.SectionsExport)
	}
	return nil
}
