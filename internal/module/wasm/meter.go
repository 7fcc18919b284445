package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// wazero's own guard against endless loops leaves compiled code at every loop,
// which makes a game five times slower. So we rewrite the module to count down
// a global instead. Only when that runs out does it call a function that we
// add, which lets Go's scheduler in and traps if the host has said to stop.
// All additions go at the end of their index spaces, so no index changes.

const (
	fuelExport = "understudy_fuel"
	stopExport = "understudy_stop"
	// depthExport holds how many more frames the stack may take.
	depthExport = "understudy_depth"
	// memoryExport lets a browser reach the memory, whatever the module calls it.
	memoryExport = "understudy_memory"
	// fuelSlice is about a millisecond of a tight loop.
	fuelSlice = 1 << 19

	// maxDepth is in frames. wazero's interpreter has room for 2,000, and a
	// worker in Chromium for some 2,800 with fewer than localsPerFrame each.
	maxDepth       = 1900
	localsPerFrame = 16
	// tooDeep is what a module sets its stop to, as it traps for that reason.
	tooDeep = -1

	maxTableSize = 1 << 20
	maxLocals    = 50_000
)

// Section ids of the WebAssembly binary format.
const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
)

var sectionOrder = []byte{
	typeSection, importSection, functionSection, tableSection, memorySection, globalSection,
	exportSection, elementSection, dataCountSection, codeSection, dataSection,
}

const preamble = "\x00asm\x01\x00\x00\x00"

var errDamaged = errors.New("it is not a whole WebAssembly module")

// meter holds the indexes of what we add.
type meter struct {
	fuel, stop, scratch  uint64     // globals
	scratch32, scratch64 uint64     // globals, for floats
	depth                uint64     // a global
	refill               uint64     // a function
	functions            []function // those of the code section
	canonicalNaNs        bool
}

// addMeter returns a module that can be stopped. It checks only what it relies
// on; wazero validates the result.
func addMeter(module []byte) ([]byte, error) {
	sections, err := splitSections(module)
	if err != nil {
		return nil, err
	}
	engine := isEngine(sections[exportSection])
	imported, err := countImports(sections[importSection], engine)
	if err != nil {
		return nil, err
	}
	if err := checkTables(sections[tableSection]); err != nil {
		return nil, err
	}
	globals := entries(sections[globalSection])
	m := meter{fuel: globals, stop: globals + 1, scratch: globals + 2, refill: imported + entries(sections[functionSection])}
	m.scratch32, m.scratch64, m.canonicalNaNs = globals+3, globals+4, engine || isVersion2(sections[exportSection])
	m.depth, m.functions = globals+5, listFunctions(sections, imported)
	if sections[codeSection], err = m.rewriteCode(sections[codeSection]); err != nil {
		return nil, err
	}
	mostMemory := uint64(MaxMemory)
	if engine {
		mostMemory = engineMemory
	}
	if sections[memorySection], err = limitMemory(sections[memorySection], mostMemory); err != nil {
		return nil, err
	}
	const f32, f64, mutable, functionType, memoryKind, globalKind = 0x7d, 0x7c, 1, 0x60, 2, 3
	zeroGlobal := []byte{i32, mutable, opConst, 0, opEnd}
	export := func(name string, global uint64) []byte {
		return binary.AppendUvarint(append(sized([]byte(name)), globalKind), global)
	}
	sections[functionSection] = extend(sections[functionSection], binary.AppendUvarint(nil, entries(sections[typeSection])))
	sections[typeSection] = extend(sections[typeSection], []byte{functionType, 0, 0})
	sections[globalSection] = extend(sections[globalSection], zeroGlobal, zeroGlobal, zeroGlobal,
		slices.Concat(code{f32, mutable}, nan32, code{opEnd}), slices.Concat(code{f64, mutable}, nan64, code{opEnd}),
		append(code{i32, mutable}.constant(maxDepth), opEnd))
	sections[exportSection] = extend(sections[exportSection], export(fuelExport, m.fuel), export(stopExport, m.stop), export(depthExport, m.depth),
		append(sized([]byte(memoryExport)), memoryKind, 0))
	sections[codeSection] = extend(sections[codeSection], sized(m.refillBody()))

	out := []byte(preamble)
	for _, id := range sectionOrder {
		if sections[id] != nil {
			out = append(append(out, id), sized(sections[id])...)
		}
	}
	return out, nil
}

// splitSections drops custom sections, whose offsets would no longer hold.
func splitSections(module []byte) (sections [dataCountSection + 1][]byte, err error) {
	body, ok := bytes.CutPrefix(module, []byte(preamble))
	if !ok {
		return sections, errors.New("it is not a WebAssembly module")
	}
	for r := (games.Reader{Data: body}); len(r.Data) > 0; {
		switch id, content := r.Byte(), r.Bytes(len(body)); {
		case r.Err() != nil || id > dataCountSection || sections[id] != nil:
			return sections, errDamaged
		case id == startSection:
			return sections, errors.New("it has a start function; export _initialize instead")
		case id != customSection:
			sections[id] = content
		}
	}
	return sections, nil
}

// entries returns the count that starts a section, or 0 if there is no section.
func entries(section []byte) uint64 {
	r := games.Reader{Data: section}
	return r.Uint64()
}

func extend(section []byte, more ...[]byte) []byte {
	r := games.Reader{Data: section}
	out := binary.AppendUvarint(nil, r.Uint64()+uint64(len(more)))
	return append(append(out, r.Data...), bytes.Join(more, nil)...)
}

func sized(content []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(content))), content...)
}

func countImports(section []byte, engine bool) (uint64, error) {
	r := games.Reader{Data: section}
	count := r.Uint64()
	for range count {
		from, name, kind := r.Text(256), r.Text(256), r.Byte()
		if r.Uint64(); r.Err() != nil {
			return 0, errDamaged
		}
		_, known := engineImports[name]
		if from != "wasi_snapshot_preview1" && (!engine || from != "env" || !known) || kind != 0 {
			return 0, fmt.Errorf("it imports %q from %q; a game may import only WASI functions", name, from)
		}
	}
	return count, nil
}

func checkTables(section []byte) error {
	r := games.Reader{Data: section}
	var total uint64
	for range r.Count(len(section)) {
		_, bounded := r.Byte(), r.Byte()
		if total += min(r.Uint64(), maxTableSize+1); bounded != 0 {
			r.Uint64()
		}
	}
	if total > maxTableSize {
		return fmt.Errorf("its tables have more than %d entries", maxTableSize)
	}
	return nil
}

// limitMemory writes a limit into the module, since a browser has no other way to hold it to that.
func limitMemory(section []byte, limit uint64) ([]byte, error) {
	const hasMaximum = 1
	mostPages := limit / pageBytes
	r := games.Reader{Data: section}
	count, flags, least, most := r.Uint64(), r.Byte(), r.Uint64(), mostPages
	if flags == hasMaximum {
		most = min(r.Uint64(), most)
	}
	switch {
	case count != 1 || flags > hasMaximum || r.End() != nil:
		return nil, errors.New("it must have one memory of its own, which is not shared")
	case least > mostPages:
		return nil, fmt.Errorf("it starts with more memory than the limit of %d MB", limit>>20)
	}
	return binary.AppendUvarint(binary.AppendUvarint([]byte{1, hasMaximum}, least), most), nil
}
