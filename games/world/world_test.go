package world

import (
	"bytes"
	"cmp"
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
)

const width, height = 70, 50

func saved(w *World) []byte {
	var out games.Writer
	w.Save(&out)
	return out.Data
}

// churn changes a world at random, and a plain list of its entities alike.
func churn(w *World, model []Entity, random *games.Rand, changes int) []Entity {
	for range changes {
		x, y, state := random.Below(width), random.Below(height), random.Uint64()>>random.Below(64)
		switch i, action := random.Below(len(model)+1), random.Below(5); {
		case action == 0:
			w.SetTile(x, y, byte(random.Below(3)))
		case action == 1 || i == len(model):
			model = append(model, w.Spawn(Player+Kind(random.Below(4)), x, y, state))
		case action == 2:
			w.Remove(model[i])
			model = slices.Delete(model, i, i+1)
		default:
			w.Update(model[i], x, y, state)
			model[i] = Entity{model[i].GUID, x, y, state}
		}
	}
	return model
}

func sameSet(got, model []Entity, keep func(Entity) bool) bool {
	want := slices.DeleteFunc(slices.Clone(model), func(e Entity) bool { return !keep(e) })
	byGUID := func(a, b Entity) int { return cmp.Compare(a.GUID, b.GUID) }
	slices.SortFunc(got, byGUID)
	slices.SortFunc(want, byGUID)
	return slices.Equal(got, want)
}

func TestQueriesAgreeWithAPlainList(t *testing.T) {
	random, w := games.Rand(1), New(width, height)
	var model []Entity
	for range 300 {
		model = churn(w, model, &random, 5)
		a := Area{random.Below(120) - 40, random.Below(100) - 40, random.Below(60), random.Below(60)}
		if !sameSet(w.AppendIn(nil, Unit, a), model, func(e Entity) bool { return e.GUID.Kind() == Unit && a.Contains(e.X, e.Y) }) {
			t.Fatalf("wrong entities in %+v", a)
		}
		for i, tile := range w.AppendTiles(nil, a) {
			if tile != w.Tile(a.X+i%a.Width, a.Y+i/a.Width) {
				t.Fatalf("wrong tile %d in %+v", i, a)
			}
		}
		near := func(a, b int) bool { return max(a/CellSize-b/CellSize, b/CellSize-a/CellSize) <= 1 }
		if !sameSet(w.AppendActive(nil, NPC), model, func(e Entity) bool {
			return e.GUID.Kind() == NPC && slices.ContainsFunc(model, func(p Entity) bool {
				return p.GUID.Kind() == Player && near(p.X, e.X) && near(p.Y, e.Y)
			})
		}) {
			t.Fatal("wrong active entities")
		}
	}
}

func TestRewindAndLoadRestoreStateAndHash(t *testing.T) {
	random, w, other := games.Rand(2), New(width, height), New(width, height)
	var model []Entity
	for range 200 {
		model = churn(w, model, &random, 10)
		want, hash, active := saved(w), w.Hash(), w.AppendActive(nil, NPC)
		w.Mark()
		churn(w, slices.Clone(model), &random, 30)
		if w.Hash() == hash {
			t.Fatal("the hash did not change")
		}
		w.Rewind()
		if err := other.Load(&games.Reader{Data: want}); err != nil {
			t.Fatal(err)
		}
		for _, got := range []*World{w, other} {
			if !bytes.Equal(saved(got), want) || got.Hash() != hash || !slices.Equal(got.AppendActive(nil, NPC), active) {
				t.Fatalf("not restored (by Load: %v)", got == other)
			}
		}
		w, other = other, w
	}
}

func FuzzLoad(f *testing.F) {
	random, w := games.Rand(3), New(width, height)
	churn(w, nil, &random, 12)
	f.Add(saved(w))
	f.Fuzz(func(t *testing.T, data []byte) {
		w, again := New(width, height), New(width, height)
		if w.Load(&games.Reader{Data: data}) != nil {
			return
		}
		if err := again.Load(&games.Reader{Data: saved(w)}); err != nil || again.Hash() != w.Hash() {
			t.Fatalf("a second round trip differs: %v", err)
		}
	})
}
