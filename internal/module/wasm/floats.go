package wasm

import (
	"encoding/binary"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/module/abi"
)

// WebAssembly fixes the result of all floating point but for the bits of a NaN,
// which differ between processors. So in a module of ABI 2 we follow each
// instruction that can make one with code that replaces it by the canonical NaN.

const (
	opSelect   = 0x1b
	opF32Const = 0x43
	opF64Const = 0x44
	opF32Equal = 0x5b
	opF64Equal = 0x61

	// From ceil to max. The others, abs, neg and copysign, only move the sign bit.
	opF32Ceil, opF32Max = 0x8d, 0x97
	opF64Ceil, opF64Max = 0x9b, 0xa5
	opF32Demote         = 0xb6
	opF64Promote        = 0xbb
)

var (
	nan32 = code(binary.LittleEndian.AppendUint32([]byte{opF32Const}, 0x7fc0_0000))
	nan64 = code(binary.LittleEndian.AppendUint64([]byte{opF64Const}, 0x7ff8_0000_0000_0000))
)

// mendNaN follows an instruction, and adds nothing unless that can make a NaN.
func (m meter) mendNaN(c code, op byte) code {
	switch {
	case !m.canonicalNaNs:
	case op >= opF32Ceil && op <= opF32Max, op == opF32Demote:
		return replaceNaN(c, m.scratch32, nan32, opF32Equal)
	case op >= opF64Ceil && op <= opF64Max, op == opF64Promote:
		return replaceNaN(c, m.scratch64, nan64, opF64Equal)
	}
	return c
}

// replaceNaN turns the x on top of the stack into: x == x ? x : nan.
func replaceNaN(c code, scratch uint64, nan code, equal byte) code {
	c = append(c.indexed(opGlobalSet, scratch).indexed(opGlobalGet, scratch), nan...)
	return append(c.indexed(opGlobalGet, scratch).indexed(opGlobalGet, scratch), equal, opSelect)
}

// isVersion2 looks for the export by which a module says so before it has run.
func isVersion2(exports []byte) bool { return lists(exports, abi.Version2Export) }

// isEngine tells QuickJS from a game.
func isEngine(exports []byte) bool { return lists(exports, exportNames[jsEval]) }

func lists(exports []byte, name string) bool {
	r := games.Reader{Data: exports}
	for range r.Count(len(exports)) {
		if r.Text(len(exports)) == name {
			return true
		}
		r.Byte()
		r.Uint64()
	}
	return false
}
