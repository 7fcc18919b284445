package replay

import (
	"math"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
)

// hoard has a number that passes 32 bits, at once or at its tenth step.
type hoard struct{ gold int }

func (g *hoard) Step([]games.Input, *games.Output) { g.gold += math.MaxInt32 / 9 }
func (g *hoard) View(int) games.View               { return games.View{} }
func (g *hoard) Save(w *games.Writer)              { w.Int(g.gold) }
func (g *hoard) Load(r *games.Reader) error        { g.gold = r.Int(); return r.End() }

func TestReplaysWithAWideIntVerifyAndSeek(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no int is too wide here")
	}
	for release, written := range map[string]func(int) int64{"0.1.0": func(n int) int64 { return int64(n) }, "0.2.0": func(n int) int64 { return int64(int32(n)) }} {
		for _, first := range []int{0, math.MaxInt / 2} {
			kind := &games.Type{Name: "hoard", MaxSeats: 1, New: func(games.Setup) (games.Game, error) { return &hoard{first}, nil }}
			g := &hoard{first}
			hash := func() uint64 {
				var w games.Writer
				w.Int64(written(g.gold))
				return xxhash.Sum64(w.Data)
			}
			recorder := NewRecorder(Header{Game: "hoard"}, nil, hash())
			for range 600 {
				g.Step(nil, nil)
				recorder.Step(nil, hash())
			}
			recorder.Finish(End{})
			r := parse(t, recorder.Take())
			must(t, r.Verify(kind))
			p, err := r.Play(kind)
			must(t, err)
			for _, tick := range []int{600, 510, 3} {
				if err := p.Seek(tick); err != nil || p.Current().(*hoard).gold != first+tick*(math.MaxInt32/9) {
					t.Errorf("%s, tick %d: %+v, %v", release, tick, p.Current(), err)
				}
			}
		}
	}
}
