package secrets

import (
	"bytes"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"filippo.io/edwards25519"
)

type jobKind int

const (
	shuffling jobKind = iota
	// picking shuffles rows whose first cell is the index less the row's number, and blinds that cell.
	// Three more passes then open the first cells, and the one that is zero marks the row.
	picking
	// switching puts cells under a newer generation's key.
	switching
)

// unencrypted stands for the A of a cell whose B is a block that everyone knows. Only a job's first pass takes one.
var unencrypted = strings.Repeat("\x00", pointSize)

// A pass is one seed's work on a job. It follows from the seed and these fields alone, so it can be redone.
type pass struct {
	kind jobKind
	// stage counts the passes before it.
	stage int
	// salt tells the job from every other.
	salt string
	// width is the cells in a row.
	width int
	// input is the last pass's output, and origin what the first was given.
	input, origin string
	// under are the keys whose sum encrypts the output.
	under [seeds]string
}

func (p pass) seed() int  { return p.stage % seeds }
func (p pass) cells() int { return len(p.input) / cellSize }

// piece returns some cells of the output.
func (p pass) piece(seed *keyPair, first, count int) string {
	stream, key := p.stream(seed), sum(p.under)
	order := p.order(stream)
	var piece []byte
	for at := first; at < first+count; at++ {
		row, column := order[at/p.width], at%p.width
		a, b := p.cell(row*p.width + column)
		switch {
		case p.kind == switching:
			b.Subtract(b, seed.times(decode(p.origin[at*cellSize:][:pointSize])))
			if p.stage == 0 {
				a = edwards25519.NewIdentityPoint()
			}
		case p.stage >= seeds:
			piece = append(append(piece, a.Bytes()...), b.Subtract(b, seed.times(a)).Bytes()...)
			continue
		case p.kind == picking && column == 0:
			if p.stage == 0 {
				b.Subtract(b, new(point).ScalarBaseMult(scalarOf(row)))
			}
			blind := stream.scalar("blind", at)
			a.ScalarMult(blind, a)
			b.ScalarMult(blind, b)
		}
		r := stream.scalar("encrypt", at)
		piece = append(piece, a.Add(a, new(point).ScalarBaseMult(r)).Bytes()...)
		piece = append(piece, b.Add(b, new(point).ScalarMult(r, key)).Bytes()...)
	}
	return string(piece)
}

func (p pass) cell(i int) (a, b *point) {
	cell := p.input[i*cellSize:][:cellSize]
	if p.stage == 0 && cell[:pointSize] == unencrypted {
		return edwards25519.NewIdentityPoint(), pointOf(cell[pointSize:])
	}
	return decode(cell[:pointSize]), decode(cell[pointSize:])
}

// order returns the row of the input that goes in each row of the output. A shuffle sorts them by random tags.
func (p pass) order(s stream) []int {
	order, tags := make([]int, p.cells()/p.width), make([][]byte, p.cells()/p.width)
	permutes := p.kind != switching && p.stage < seeds
	for row := range order {
		if order[row] = row; permutes {
			tags[row] = s.bytes("order", row, 16)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return bytes.Compare(tags[a], tags[b]) })
	return order
}

// A stream is a pass's chance. It depends on all of the pass, so no other input is ever given the same.
type stream []byte

func (p pass) stream(seed *keyPair) stream {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %d %s%s%s%s", p.kind, p.stage, p.width, p.cells(), strings.Join(p.under[:], ""), p.input, p.origin, p.salt))
	return derive(seed.private.Seed(), "pass"+string(digest[:]), sha256.Size)
}

func (s stream) bytes(use string, i, size int) []byte {
	return must(hkdf.Expand(sha256.New, s, use+strconv.Itoa(i), size))
}

func (s stream) scalar(use string, i int) *edwards25519.Scalar {
	return must(edwards25519.NewScalar().SetUniformBytes(s.bytes(use, i, 64)))
}
