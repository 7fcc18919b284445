package games

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed is the error of a Reader whose data is short or out of range.
var ErrMalformed = errors.New("malformed data")

// A Writer appends values to Data, in the same form on every machine.
type Writer struct {
	Data []byte
	// Wide has Int write all of a number, as release 0.1.0 did. Reader.Int refuses
	// that, so it is only for checking that release's hashes.
	Wide bool
	err  error
}

// ErrTooWide is the error of a Writer that had to cut an Int down to 32 bits.
var ErrTooWide = errors.New("a number beyond 32 bits was given to Writer.Int; keep it in an int64, and use Int64")

// Err returns ErrTooWide if any Int did not fit, or what Fail was given.
func (w *Writer) Err() error { return w.err }

// Fail marks the data as unfit to be read. In Save, that stops the match.
func (w *Writer) Fail(cause error) { w.err = cause }

// Int writes the low 32 bits of n, as a zigzag varint, since an int is no wider
// on some machines. A larger number is an error, which in Save stops the match.
// Use Int64 for a number that may grow so large.
func (w *Writer) Int(n int) {
	if int(int32(n)) != n {
		if w.err = ErrTooWide; !w.Wide {
			n = int(int32(n))
		}
	}
	w.Int64(int64(n))
}

// Int64 writes a zigzag varint.
func (w *Writer) Int64(n int64) { w.Data = binary.AppendVarint(w.Data, n) }

// Uint64 writes an unsigned varint.
func (w *Writer) Uint64(n uint64) { w.Data = binary.AppendUvarint(w.Data, n) }

// Count writes the length of a list, as an unsigned varint.
func (w *Writer) Count(n int) { w.Uint64(uint64(n)) }

// Byte writes one byte.
func (w *Writer) Byte(b byte) { w.Data = append(w.Data, b) }

// Bool writes one byte, 0 or 1.
func (w *Writer) Bool(b bool) {
	if b {
		w.Byte(1)
	} else {
		w.Byte(0)
	}
}

// Bytes writes a count and the bytes.
func (w *Writer) Bytes(b []byte) {
	w.Count(len(b))
	w.Data = append(w.Data, b...)
}

// Text writes a count and the string's bytes.
func (w *Writer) Text(s string) {
	w.Count(len(s))
	w.Data = append(w.Data, s...)
}

// A Reader takes values from the front of Data. After a failure every read
// gives its lowest valid value, so check Err once, at the end.
type Reader struct {
	Data   []byte
	failed bool
}

// Fail marks the data as malformed.
func (r *Reader) Fail() { r.Data, r.failed = nil, true }

// Err returns ErrMalformed if any read has failed.
func (r *Reader) Err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// End is Err, and also fails if data is left over.
func (r *Reader) End() error {
	if len(r.Data) > 0 {
		r.Fail()
	}
	return r.Err()
}

// Uint64 reads an unsigned varint.
func (r *Reader) Uint64() uint64 {
	n, size := binary.Uvarint(r.Data)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.Data = r.Data[size:]
	return n
}

// Int64 reads what Writer.Int64 or Writer.Int wrote.
func (r *Reader) Int64() int64 {
	zigzag := r.Uint64()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Int reads what Writer.Int wrote. It refuses more than 32 bits on every
// machine, so that no packet means one thing here and another there.
func (r *Reader) Int() int {
	zigzag := r.Uint64()
	if zigzag > math.MaxUint32 {
		r.Fail()
		return 0
	}
	return int(int32(zigzag>>1) ^ -int32(zigzag&1))
}

// IntIn reads an Int that must lie from low to high, inclusive.
func (r *Reader) IntIn(low, high int) int {
	n := r.Int()
	if r.failed || n < low || n > high {
		r.Fail()
		return low
	}
	return n
}

// Count reads the length of a list of at most limit elements. An element takes
// a byte or more, so a count beyond the data fails before anyone allocates.
func (r *Reader) Count(limit int) int {
	n := r.Uint64()
	if n > uint64(max(0, min(limit, len(r.Data)))) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.Data) == 0 {
		r.Fail()
		return 0
	}
	b := r.Data[0]
	r.Data = r.Data[1:]
	return b
}

// Bool reads what Writer.Bool wrote.
func (r *Reader) Bool() bool {
	b := r.Byte()
	if b > 1 {
		r.Fail()
	}
	return b == 1
}

// Bytes reads at most limit bytes. The result shares memory with Data.
func (r *Reader) Bytes(limit int) []byte {
	n := r.Count(limit)
	b := r.Data[:n:n]
	r.Data = r.Data[n:]
	return b
}

// Text reads a string of at most limit bytes.
func (r *Reader) Text(limit int) string { return string(r.Bytes(limit)) }
