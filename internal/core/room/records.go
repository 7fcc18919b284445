package room

import (
	"math"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/wire"
)

// An evening's results fit in these.
const (
	keptRecords  = 64
	keptPlacings = 2 * MaxSeats
)

// A Record is what is stored of a match that has ended.
type Record struct {
	Match   uint64
	Branch  uint32
	Game    GameRef
	Options games.Options
	EndedAt wire.Tick
	Ticks   int
	Outcome string
	Rated   bool
	// Cut: a cut link decided it, and no third peer could say whose.
	Cut      bool
	Placings []Placing
}

// Names reports whether a peer's own player is in the result.
func (r Record) Names(key string) bool {
	return slices.ContainsFunc(r.Placings, func(p Placing) bool { return p.Kind == Player && p.Owner == key })
}

// keepRecord adds the match that has just ended, for those who are not here to see it.
func (s *Play) keepRecord(placings []Placing, cut bool) {
	m := &s.Match
	s.Records = lastOf(append(s.Records, Record{
		Match: m.ID, Branch: s.Branch, Game: m.Game, Options: m.Setup.Options, EndedAt: m.EndedAt, Ticks: m.Ticks, Outcome: m.Outcome,
		Rated: len(placings) > 1 && placings[0].Place > 0 && m.unrated == "", Cut: cut, Placings: placings,
	}), keptRecords)
	kept := 0
	for i, record := range slices.Backward(s.Records) {
		if kept += len(record.Placings); kept > keptPlacings {
			s.Records = slices.Delete(s.Records, 0, i+1)
			return
		}
	}
}

func putRecord(w *games.Writer, record Record) {
	w.Uint64(record.Match)
	codec.Put(w, record.Branch)
	putGameRef(w, record.Game)
	putOptions(w, record.Options)
	codec.Put(w, record.EndedAt)
	w.Int(record.Ticks)
	w.Text(record.Outcome)
	w.Bool(record.Rated)
	w.Bool(record.Cut)
	codec.PutList(w, record.Placings, func(w *games.Writer, p Placing) {
		putEntrant(w, p.Entrant)
		w.Int(p.Seat)
		w.Int(p.Place)
		w.Int(p.Score)
		w.Int(p.Team)
	})
}

func getRecord(r *games.Reader) Record {
	return Record{
		Match: r.Uint64(), Branch: codec.Get[uint32](r), Game: getGameRef(r), Options: getOptions(r),
		EndedAt: codec.GetTick[wire.Tick](r), Ticks: r.IntIn(0, math.MaxInt32), Outcome: r.Text(MaxChatBytes), Rated: r.Bool(), Cut: r.Bool(),
		Placings: codec.GetList(r, keptPlacings, func(r *games.Reader) Placing {
			return Placing{getEntrant(r), r.IntIn(0, keptPlacings), r.Int(), r.Int(), r.IntIn(0, games.MaxTeams)}
		}),
	}
}
