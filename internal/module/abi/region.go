package abi

import "github.com/understudy/understudy/games"

// The calls of a module that is Regional: those of games.Borderer and games.Counter. A game that is neither answers with empty lists.
const (
	Near Call = 0x20 + iota
	Glimpse
	Overlay
	Objects
)

const (
	// maxNear is the most regions that touch one.
	maxNear = 8
	// maxObjects bounds a region's count.
	maxObjects = 1 << 20
)

func (g *Guest) answerForRegion(call Call, r *games.Reader, w *games.Writer) {
	game, borders := g.game.(games.Borderer)
	switch call {
	case Near:
		var x, y int
		var regions []int
		if borders {
			x, y, regions = game.Near(r.Int())
		}
		w.Int(x)
		w.Int(y)
		putList(w, regions, (*games.Writer).Int)
	case Glimpse:
		var seen []byte
		if borders {
			seen = game.Glimpse(r.Int(), r.Int())
		}
		w.Bytes(seen)
	case Overlay:
		if borders {
			game.Overlay(getList(r, maxNear, GetGlimpse))
		}
	case Objects:
		var ids []uint64
		if counter, ok := g.game.(games.Counter); ok {
			ids = counter.Objects(GetPackets(r))
		}
		putList(w, ids, (*games.Writer).Uint64)
	}
}

// GetNear reads the answer to Near.
func GetNear(r *games.Reader) (x, y int, regions []int) {
	return r.Int(), r.Int(), getList(r, maxNear, (*games.Reader).Int)
}

// GetGlimpse reads the answer to Glimpse, into memory of its own.
func GetGlimpse(r *games.Reader) []byte { return []byte(r.Text(maxPacket)) }

// PutGlimpses writes the request of Overlay.
func PutGlimpses(w *games.Writer, glimpses [][]byte) { putList(w, glimpses, (*games.Writer).Bytes) }

// GetObjects reads the answer to Objects.
func GetObjects(r *games.Reader) []uint64 { return getList(r, maxObjects, (*games.Reader).Uint64) }
