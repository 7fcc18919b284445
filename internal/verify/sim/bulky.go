package sim

import (
	"github.com/understudy/understudy/games"
)

// Bulky returns a real-time game that only counts its steps, and whose state has
// so many bytes that do not compress.
func Bulky(size int) *games.Type {
	ballast := Noise(size)
	return &games.Type{
		Name: "bulky", MinSeats: 1, MaxSeats: 256, DropIn: true, RealTime: true,
		Inputs: []games.Op{{Code: 0x200, Name: "CMSG_NUDGE"}},
		New:    func(games.Setup) (games.Game, error) { return &bulky{ballast: ballast}, nil },
	}
}

// Noise returns bytes that do not compress, the same each time.
func Noise(size int) []byte {
	source, noise := games.Rand(size), make([]byte, size)
	for i := range noise {
		noise[i] = byte(source.Uint64())
	}
	return noise
}

type bulky struct {
	steps, marked int
	ballast       []byte
}

func (b *bulky) Step([]games.Input, *games.Output) { b.steps++ }
func (b *bulky) View(int) games.View               { return games.View{} }
func (b *bulky) Mark()                             { b.marked = b.steps }
func (b *bulky) Rewind()                           { b.steps = b.marked }
func (b *bulky) Hash() uint64                      { return uint64(b.steps) }

func (b *bulky) Save(w *games.Writer) {
	w.Int(b.steps)
	w.Bytes(b.ballast)
}

func (b *bulky) Load(r *games.Reader) error {
	b.steps = r.Int()
	r.Bytes(len(b.ballast))
	return r.End()
}
