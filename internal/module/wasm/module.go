// Package wasm loads games from WebAssembly modules and runs them in a
// sandbox: no files, network, real clock or real randomness, and limits on
// size, memory and time. docs/reference.md specifies the ABI.
package wasm

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/abi"
)

// MaxMemory limits the memory of one instance, in bytes.
const MaxMemory = 256 << 20

const pageBytes = 64 << 10

func notInNames(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }

func isValidName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '-' && !strings.ContainsFunc(strings.ReplaceAll(name, "-", ""), notInNames)
}

// module is a compiled game or, with no gameType, the engine of scripts.
type module struct {
	program  program
	name     string
	version2 bool
	anyDepth bool
	gameType *games.Type
}

// loadWith meters a module, has it compiled, and asks it to describe its game.
func loadWith(binary []byte, compile func(metered []byte) (program, error)) (*module, error) {
	metered, err := addMeter(binary)
	if err != nil {
		return nil, err
	}
	sections, _ := splitSections(binary) // addMeter has checked them.
	m := &module{version2: isVersion2(sections[exportSection])}
	if m.program, err = compile(metered); err != nil {
		return nil, err
	}
	if isEngine(sections[exportSection]) {
		return m, nil
	}
	if err := m.describe(); err != nil {
		m.program.close()
		return nil, err
	}
	return m, nil
}

func (m *module) describe() error {
	in, err := m.instantiate()
	if err != nil {
		return err
	}
	defer in.close()
	var hasBot bool
	if err := in.exchange(abi.Describe, func(r *games.Reader) { m.gameType, hasBot = abi.GetType(r) }); err != nil {
		return err
	}
	t := m.gameType
	if err := in.describeSections(t); err != nil {
		return err
	}
	if err := tidy(t); err != nil {
		return err
	}
	m.name, t.New = t.Name, m.newGame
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
	if !in.has(exportSections) {
		return nil
	}
	answer, err := in.answerOf(exportSections, 0, 0)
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

// tidy checks what a game says of itself, and makes its words safe to show.
func tidy(t *games.Type) error {
	if err := t.CheckPlay(); err != nil {
		return err
	}
	if !isValidName(t.Name) {
		return fmt.Errorf("its name is %q; use lower-case letters, digits and hyphens", t.Name)
	}
	t.Summary = plain.Text(t.Summary)
	for i, o := range t.Options {
		t.Options[i].Name, t.Options[i].Help, t.Options[i].Default = plain.Text(o.Name), plain.Text(o.Help), plain.Text(o.Default)
		for j, choice := range o.Choices {
			o.Choices[j] = plain.Text(choice)
		}
	}
	return nil
}
