package objects

import (
	"errors"
	"maps"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// A save is stored, so later versions must read it:
//
//	version  a byte, 1
//	objects  a count, then for each: id, owner's seat, priority, bytes
const saveVersion = 1

// Saved is an object as a save keeps it.
type Saved struct {
	ID             string
	Seat, Priority int
	Data           []byte
}

// Saved returns the newest states, with what this peer's engines have yet to send.
// It is false while this peer lacks more than the latest few.
func (r *Replica) Saved() ([]Saved, bool) {
	world := map[string]Saved{}
	for id, o := range r.byID {
		if o.held() {
			world[id] = Saved{id, o.Seat, o.Priority, o.data}
		}
	}
	for _, e := range r.engines {
		for _, d := range e.draftList {
			if o, exists := e.view(d.id); exists {
				world[d.id] = Saved{o.ID, o.Owner, o.Priority, o.Data}
			} else {
				delete(world, d.id)
			}
		}
	}
	var all []Saved
	for _, id := range slices.Sorted(maps.Keys(world)) {
		all = append(all, world[id])
	}
	return all[:min(len(all), stateroom.MaxObjects)], r.wasWhole && r.tenths >= stateroom.WholeWorld-1
}

// Restore gives their bytes to the objects of a room that has just opened on SavedGame.
func (r *Replica) Restore(world []Saved) {
	for _, saved := range world {
		if o := r.byID[saved.ID]; o != nil {
			r.update(o, func(s *state) { s.write(version{o.Grant, r.stamp()}, saved.Data) })
		}
	}
}

// SavedGame returns the state of a game whose directory lists the objects.
func SavedGame(world []Saved, seats int) []byte {
	entries := make([]stateroom.Entry, len(world))
	for i, o := range world {
		entries[i] = stateroom.Entry{ID: o.ID, Seat: o.Seat, Priority: o.Priority, Size: len(o.Data)}
	}
	return stateroom.Listing(entries, seats)
}

// Pack returns a save.
func Pack(world []Saved) []byte {
	w := games.Writer{Data: []byte{saveVersion}}
	codec.PutList(&w, world, func(w *games.Writer, o Saved) {
		w.Text(o.ID)
		w.Int(o.Seat)
		w.Int(o.Priority)
		w.Bytes(o.Data)
	})
	return w.Data
}

// Unpack reads a save, whose memory it keeps. Its errors follow the save's name.
func Unpack(save []byte, seats int) ([]Saved, error) {
	r := games.Reader{Data: save}
	if r.Byte() > saveVersion {
		return nil, errors.New("is from a newer version of Understudy; upgrade")
	}
	world := codec.GetList(&r, stateroom.MaxObjects, func(r *games.Reader) Saved {
		return Saved{r.Text(stateroom.MaxIDBytes), r.IntIn(0, seats-1), r.IntIn(1, stateroom.MaxPriority), r.Bytes(MaxObjectBytes)}
	})
	if r.End() != nil {
		return nil, errors.New("is damaged; resume at another peer")
	}
	return world, nil
}
