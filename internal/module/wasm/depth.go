package wasm

import "github.com/understudy/understudy/games"

// Engines run out of stack at different depths, so the module counts its own.
// Each function keeps in a new local how many frames are left below it, traps
// if there are none, and puts that number in a global before each call.

// A function is what the other sections say of one in the code section.
type function struct {
	parameters uint64
	exported   bool
}

// listFunctions may give nonsense for a module that will fail validation.
func listFunctions(sections [dataCountSection + 1][]byte, imported uint64) []function {
	types := games.Reader{Data: sections[typeSection]}
	parameters := make([]uint64, types.Count(len(types.Data)))
	for i := range parameters {
		types.Byte()
		parameters[i] = uint64(len(types.Bytes(len(types.Data))))
		types.Bytes(len(types.Data))
	}
	declared := games.Reader{Data: sections[functionSection]}
	functions := make([]function, declared.Count(len(declared.Data)))
	for i := range functions {
		if index := declared.Uint64(); index < uint64(len(parameters)) {
			functions[i].parameters = parameters[index]
		}
	}
	const functionKind = 0
	exports := games.Reader{Data: sections[exportSection]}
	for range exports.Count(len(exports.Data)) {
		exports.Bytes(len(exports.Data))
		if kind, index := exports.Byte(), exports.Uint64()-imported; kind == functionKind && index < uint64(len(functions)) {
			functions[index].exported = true
		}
	}
	return functions
}

// A frame writes one function's share of that counting.
type frame struct {
	function
	depth, stop uint64 // globals
	local       uint64
	size        int
}

func (m meter) frameOf(f function, locals uint64) frame {
	locals += f.parameters
	return frame{function: f, depth: m.depth, stop: m.stop, local: locals, size: 1 + int(locals/localsPerFrame)}
}

func (f frame) enter(c code) code {
	c = append(c.indexed(opGlobalGet, f.depth).constant(f.size), opSub).indexed(opLocalTee, f.local).constant(0)
	c = append(c, opLessSigned, opIf, noResult, opConst, tooDeep&0x7f)
	return append(c.indexed(opGlobalSet, f.stop), opUnreachable, opEnd)
}

func (f frame) call(c code, instruction []byte) code {
	c = append(c.indexed(opLocalGet, f.local).indexed(opGlobalSet, f.depth), instruction...)
	if f.exported { // The host's next call must find the global as this one did.
		c = append(c.indexed(opLocalGet, f.local).constant(f.size), opAdd).indexed(opGlobalSet, f.depth)
	}
	return c
}
