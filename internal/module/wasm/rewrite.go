package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/understudy/understudy/games"
)

// The instructions that we write, or look for.
const (
	opUnreachable   = 0x00
	opBlock         = 0x02
	opLoop          = 0x03
	opIf            = 0x04
	opEnd           = 0x0b
	opBrTable       = 0x0e
	opCall          = 0x10
	opCallIndirect  = 0x11
	opLocalGet      = 0x20
	opLocalTee      = 0x22
	opAdd           = 0x6a
	opDrop          = 0x1a
	opSelectTyped   = 0x1c
	opGlobalGet     = 0x23
	opGlobalSet     = 0x24
	opMemoryGrow    = 0x40
	opConst         = 0x41
	opEqual         = 0x46
	opGreaterSigned = 0x4a
	opLessSigned    = 0x48
	opSub           = 0x6b
	opShiftRight    = 0x76
	opPrefixed      = 0xfc
	noResult        = 0x40
	i32             = 0x7f
)

// code is instructions being written.
type code []byte

func (c code) indexed(op byte, index uint64) code { return binary.AppendUvarint(append(c, op), index) }

// constant writes a number that is not negative, as signed LEB128.
func (c code) constant(n int) code {
	for c = append(c, opConst); n >= 0x40; n >>= 7 {
		c = append(c, byte(n)|0x80)
	}
	return append(c, byte(n))
}

// spend subtracts the top of the stack from the fuel below it.
func (m meter) spend(c code) code {
	c = append(c, opSub).indexed(opGlobalSet, m.fuel).indexed(opGlobalGet, m.fuel).constant(0)
	return append(append(c, opLessSigned, opIf, noResult).indexed(opCall, m.refill), opEnd)
}

func (m meter) charge(c code, cost int) code {
	return m.spend(c.indexed(opGlobalGet, m.fuel).constant(cost))
}

// chargeLength comes before a bulk instruction, whose length is on top of the stack.
func (m meter) chargeLength(c code) code {
	c = c.indexed(opGlobalSet, m.scratch).indexed(opGlobalGet, m.fuel).indexed(opGlobalGet, m.scratch).constant(5)
	return m.spend(append(c, opShiftRight)).indexed(opGlobalGet, m.scratch)
}

func (m meter) refillBody() code {
	c := code{0} // No locals.
	// Growing by nothing changes nothing, but returns to Go to find that out.
	c = append(c.constant(0), opMemoryGrow, 0, opDrop)
	// The host sets stop to trap on that refill from now, or leaves it 0.
	c = append(c.indexed(opGlobalGet, m.stop).constant(1), opEqual, opIf, noResult, opUnreachable, opEnd)
	c = append(c.indexed(opGlobalGet, m.stop).indexed(opGlobalGet, m.stop).constant(0), opGreaterSigned, opSub).indexed(opGlobalSet, m.stop)
	return append(c.constant(fuelSlice).indexed(opGlobalSet, m.fuel), opEnd)
}

func (m meter) rewriteCode(section []byte) ([]byte, error) {
	r := games.Reader{Data: section}
	count := r.Count(len(section))
	out := binary.AppendUvarint(make([]byte, 0, len(section)*5/4), uint64(count))
	var body code
	for i := range count {
		var f function // If it is not listed, the module fails validation.
		if i < len(m.functions) {
			f = m.functions[i]
		}
		var err error
		if body, err = m.rewriteFunction(body[:0], r.Bytes(len(section)), f); err != nil {
			return nil, err
		}
		out = append(binary.AppendUvarint(out, uint64(len(body))), body...)
	}
	if r.End() != nil {
		return nil, errDamaged
	}
	return out, nil
}

// rewriteFunction charges on entry and at each turn of a loop, since between
// two such points code can only run forward.
func (m meter) rewriteFunction(out code, body []byte, f function) (code, error) {
	r := &games.Reader{Data: body}
	var locals uint64
	groups := r.Count(len(body))
	declarations := r.Data
	for range groups {
		locals += min(r.Uint64(), maxLocals+1)
		r.Byte()
	}
	if locals > maxLocals {
		return nil, fmt.Errorf("a function has more than %d locals", maxLocals)
	}
	cost := 1 + len(body)/128
	out = append(binary.AppendUvarint(out, uint64(groups+1)), declarations[:len(declarations)-len(r.Data)]...)
	frame := m.frameOf(f, locals)
	out = m.charge(frame.enter(append(out, 1, i32)), cost)
	for len(r.Data) > 0 {
		start := r.Data
		op := r.Byte()
		bulk, err := m.skipOperands(r, op, frame.local)
		if err != nil {
			return nil, err
		}
		if bulk {
			out = m.chargeLength(out)
		}
		switch instruction := start[:len(start)-len(r.Data)]; op {
		case opCall, opCallIndirect:
			out = frame.call(out, instruction)
		case opLoop:
			out = m.charge(append(out, instruction...), cost)
		default:
			out = append(out, instruction...)
		}
		out = m.mendNaN(out, op)
	}
	if r.Err() != nil {
		return nil, errDamaged
	}
	return out, nil
}

// skipOperands reads past an instruction, and reports whether its time grows with a length.
func (m meter) skipOperands(r *games.Reader, op byte, locals uint64) (bulk bool, err error) {
	numbers := 0
	switch {
	case op == opGlobalGet, op == opGlobalSet:
		if r.Uint64() >= m.fuel {
			return false, errDamaged // It could refill its own fuel, or read a raw NaN.
		}
	case op >= opLocalGet && op <= opLocalTee:
		if r.Uint64() >= locals {
			return false, errDamaged // It could change its own depth.
		}
	case op == opBrTable:
		numbers = r.Count(len(r.Data)) + 1
	case op == opSelectTyped:
		numbers = r.Count(1)
	case op == opPrefixed:
		return skipPrefixed(r)
	case op == opF32Const, op == opF64Const:
		for range 4 << (op - opF32Const) {
			r.Byte()
		}
	case op == opCallIndirect, op >= 0x28 && op <= 0x3e: // call_indirect, loads and stores
		numbers = 2
	case op >= opBlock && op <= opIf, op == 0x0c, op == 0x0d, op == opCall, op == 0x25, op == 0x26,
		op >= 0x3f && op <= 0x42, op == 0xd0, op == 0xd2:
		numbers = 1
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == opDrop, op == opSelect, op >= 0x45 && op <= 0xc4, op == 0xd1:
	default:
		return false, fmt.Errorf("it uses instruction %#x; build without SIMD, threads, exceptions and tail calls", op)
	}
	skipNumbers(r, numbers)
	return false, nil
}

func skipPrefixed(r *games.Reader) (bulk bool, err error) {
	switch op := r.Uint64(); op {
	case 0, 1, 2, 3, 4, 5, 6, 7: // saturating conversions
	case 9, 13, 16: // data.drop, elem.drop, table.size
		skipNumbers(r, 1)
	case 11, 17: // memory.fill, table.fill
		skipNumbers(r, 1)
		bulk = true
	case 8, 10, 12, 14: // init and copy, of memory and of tables
		skipNumbers(r, 2)
		bulk = true
	default:
		return false, errors.New("it grows a table, or uses an unknown instruction")
	}
	return bulk, nil
}

// skipNumbers reads past LEB128 numbers, signed or not.
func skipNumbers(r *games.Reader, count int) {
	for count > 0 {
		if r.Byte() < 0x80 {
			count--
		}
	}
}
