package secrets

import (
	"encoding/binary"
	"strings"

	"filippo.io/edwards25519"

	"github.com/understudy/understudy/games"
)

type point = edwards25519.Point

// A cell is one ElGamal ciphertext, the points A and B. A number takes one cell, and a text takes textCells.
const (
	cellSize  = 2 * pointSize
	chunkSize = 30
	textCells = games.MaxSealedBytes / chunkSize
)

func cellsIn(isText bool) int {
	if isText {
		return textCells
	}
	return 1
}

func scalarOf(n int) *edwards25519.Scalar {
	var little [32]byte
	binary.LittleEndian.PutUint32(little[:], uint32(n))
	return must(edwards25519.NewScalar().SetCanonicalBytes(little[:]))
}

// decode gives the identity for what is no point. Only a false message has such a one, and the checks find those.
func decode(encoded string) *point {
	p, err := new(point).SetBytes([]byte(encoded))
	if err != nil {
		return edwards25519.NewIdentityPoint()
	}
	return p
}

func encode(p *point) string { return string(p.Bytes()) }

var (
	identity = encode(edwards25519.NewIdentityPoint())
	minusOne = edwards25519.NewScalar().Negate(scalarOf(1))
)

// inGroup reports whether bytes are a point of the prime-order group. Any other would carry a mark through a shuffle.
func inGroup(encoded string) bool {
	p, err := new(point).SetBytes([]byte(encoded))
	return err == nil && new(point).ScalarMult(minusOne, p).Equal(new(point).Negate(p)) == 1
}

// blocksOf spells a value in 32 bytes for each of its cells: 0 and the number plus one, or 1 and a chunk of text.
func blocksOf(v games.Value, isText bool) []string {
	blocks := make([]string, cellsIn(isText))
	text := v.Text + strings.Repeat("\x00", games.MaxSealedBytes-len(v.Text))
	for i := range blocks {
		var block [pointSize]byte
		if v.IsText {
			block[0] = 1
			copy(block[1:], text[i*chunkSize:][:chunkSize])
		} else {
			binary.LittleEndian.PutUint16(block[1:], uint16(v.Number+1))
		}
		blocks[i] = string(block[:])
	}
	return blocks
}

// A text's chunk lies between the two bytes of a counter, which rises until the whole is a point of the group. One in 16 is.
const maxCounter = 4 << 8

// pointOf maps a block to the group. The number n is n times the generator.
func pointOf(block string) *point {
	if block[0] == 0 {
		n := scalarOf(int(binary.LittleEndian.Uint16([]byte(block[1:3]))))
		return new(point).ScalarBaseMult(n.Add(n, minusOne))
	}
	candidate := []byte(block)
	for counter := 0; counter < maxCounter; counter++ {
		if candidate[0], candidate[pointSize-1] = byte(counter), byte(counter>>8); inGroup(string(candidate)) {
			break
		}
	}
	return decode(string(candidate))
}

// valueOf undoes blocksOf and pointOf.
func valueOf(points []*point) games.Value {
	none := games.Value{Number: games.NoValue}
	if len(points) == 1 {
		multiple, generator := edwards25519.NewIdentityPoint(), edwards25519.NewGeneratorPoint()
		for n := range games.MaxSecretNumber + 1 {
			if multiple.Equal(points[0]) == 1 {
				return games.Value{Number: n}
			}
			multiple.Add(multiple, generator)
		}
		return none
	}
	var text strings.Builder
	for _, p := range points {
		encoded := encode(p)
		if encoded[pointSize-1] >= maxCounter>>8 {
			return none
		}
		text.WriteString(encoded[1:][:chunkSize])
	}
	return games.Value{Text: strings.ToValidUTF8(strings.ReplaceAll(text.String(), "\x00", ""), ""), IsText: true}
}

// sharesOf returns a seed's part in opening some cells: its key times each A.
func sharesOf(seed *keyPair, cells string) (shares string) {
	for ; cells != ""; cells = cells[cellSize:] {
		shares += encode(seed.times(decode(cells[:pointSize])))
	}
	return shares
}

// open takes the three seeds' shares from each B.
func open(cells string, shares [seeds]string) games.Value {
	points := make([]*point, len(cells)/cellSize)
	for i := range points {
		points[i] = decode(cells[i*cellSize+pointSize:][:pointSize])
		for _, share := range shares {
			points[i].Subtract(points[i], decode(share[i*pointSize:][:pointSize]))
		}
	}
	return valueOf(points)
}

// sum returns the key that three seeds' keys make together.
func sum(keys [seeds]string) *point {
	key := edwards25519.NewIdentityPoint()
	for _, part := range keys {
		key.Add(key, decode(part))
	}
	return key
}
