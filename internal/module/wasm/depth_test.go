package wasm

import (
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
)

func section(id byte, items ...[]byte) []byte {
	return append([]byte{id}, sized(extend(nil, items...))...)
}

// recursion returns a metered module whose f(n) stores n and calls itself with n+1,
// until a limit. It has that many more locals, all in use across the call.
func recursion(t *testing.T, locals, limit int) []byte {
	const i64, opReturn, opLocalSet, opLoad64, opStore, opStore64 = 0x7e, 0x0f, 0x21, 0x29, 0x36, 0x37
	body := code{1, byte(locals), i64}
	body = append(body.constant(0).indexed(opLocalGet, 0), opStore, 0, 0)
	body = append(body.indexed(opLocalGet, 0).constant(limit), opEqual, opIf, noResult, opReturn, opEnd)
	for i := range locals {
		body = append(body.constant(8+8*i), opLoad64, 0, 0).indexed(opLocalSet, uint64(1+i))
	}
	body = append(body.indexed(opLocalGet, 0).constant(1), opAdd, opCall, 0)
	for i := range locals {
		body = append(body.constant(16+8*i).indexed(opLocalGet, uint64(1+i)), opStore64, 0, 0)
	}
	metered, err := addMeter(slices.Concat([]byte(preamble),
		section(typeSection, []byte{0x60, 1, i32, 0}), section(functionSection, []byte{0}), section(memorySection, []byte{0, 1}),
		section(exportSection, []byte("\x01f\x00\x00")), section(codeSection, sized(append(body, opEnd)))))
	if err != nil {
		t.Fatal(err)
	}
	return metered
}

// deepest has, by a function's further locals, how deep it gets. 14 is the largest that counts as one frame.
var deepest = map[int]int{0: maxDepth, 14: maxDepth, 100: maxDepth / 7}

func TestRecursionTrapsAtOneDepthInBothEngines(t *testing.T) {
	for name, config := range map[string]wazero.RuntimeConfig{"default": wazero.NewRuntimeConfig(), "interpreter": wazero.NewRuntimeConfigInterpreter()} {
		engine := wazero.NewRuntimeWithConfig(t.Context(), config)
		defer engine.Close(t.Context())
		for locals, want := range deepest {
			module, err := engine.InstantiateWithConfig(t.Context(), recursion(t, locals, want), wazero.NewModuleConfig().WithName(""))
			if err != nil {
				t.Fatal(err)
			}
			// A call that has returned leaves the whole depth to the next.
			for _, from := range []uint64{1, 1, 0} {
				_, err := module.ExportedFunction("f").Call(t.Context(), from)
				if reached, _ := module.Memory().ReadUint32Le(0); (err != nil) != (from == 0) || int(reached) != want-1+int(from) {
					t.Errorf("%s, %d locals, from %d: it reached %d: %.60v", name, locals, from, reached, err)
				}
			}
		}
	}
}
