package regions

import (
	"errors"
	"fmt"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

// saveVersion is the first byte of a stored Save.
const saveVersion = 1

// A Save is one cut of a whole world: each parcel in it is in an outbox or taken, and is delivered once either way.
type Save struct {
	// Cut counts the world's saves from 1.
	Cut     int
	Now     time.Duration
	Leaders board
	// Parts has each region's state, or nothing for one that is as the seed made it.
	Parts [][]byte
}

func (s *Save) code(c coder) {
	c.count(&s.Cut)
	c.time(&s.Now)
	s.Leaders.code(c)
	list(c, &s.Parts, maxRegions, func(part *[]byte) { c.bytes(part, MaxSaveBytes) })
}

// Bytes returns the save as it is stored.
func (s *Save) Bytes() []byte { return append([]byte{saveVersion}, encode(s)...) }

// ReadSave reads what Bytes returned.
func ReadSave(stored []byte) (*Save, error) {
	s := &Save{}
	switch {
	case len(stored) > 0 && stored[0] > saveVersion:
		return nil, fmt.Errorf("the world was saved in format %d, and this program reads up to %d; use a later release", stored[0], saveVersion)
	case len(stored) == 0 || stored[0] != saveVersion || !decode(stored[1:], s):
		return nil, errors.New("the world's save is damaged")
	}
	return s, nil
}

// A Census says whether everything in a world has exactly one owner.
type Census struct {
	Objects        int `json:"objects"`
	ObjectsLost    int `json:"objects_lost"`
	ObjectsDoubled int `json:"objects_doubled"`
	Players        int `json:"players"`
	PlayersLost    int `json:"players_lost"`
	PlayersDoubled int `json:"players_doubled"`
}

// Sound reports whether nothing is lost or doubled.
func (c Census) Sound() bool {
	return c.ObjectsLost+c.ObjectsDoubled+c.PlayersLost+c.PlayersDoubled == 0
}

// A Tally counts a world's objects against those that its seed made, and its players against
// those that began in it. It counts objects only in a game that is a games.Counter and makes no new ones.
type Tally struct {
	game  *games.Type
	plan  room.Plan
	shape games.Regions
	// seeded has each region as the seed makes it, and ids their objects.
	seeded []*region
	ids    map[uint64]int
}

// NewTally checks a world's plan, down to starting each of its regions.
func NewTally(game *games.Type, plan room.Plan) (*Tally, error) {
	shape, err := games.ParseRegions(plan.Game.Regions)
	t := &Tally{game: game, plan: plan, shape: shape, ids: map[uint64]int{}}
	for number := 0; number < shape.Count() && err == nil; number++ {
		var r *region
		if r, err = newRegion(game, plan, shape, number); err == nil {
			t.seeded = append(t.seeded, r)
			for _, id := range objectsOf(r, nil) {
				t.ids[id] = 0
			}
		}
	}
	return t, err
}

func objectsOf(r *region, coming []games.Packet) []uint64 {
	if counter, ok := r.game.(games.Counter); ok {
		return counter.Objects(coming)
	}
	return nil
}

func (t *Tally) load(number int, part []byte) (*region, error) {
	if len(part) == 0 {
		return t.seeded[number], nil
	}
	return loadRegion(t.game, t.plan, t.shape, number, part)
}

// loadRegion returns nil for an empty part.
func loadRegion(game *games.Type, plan room.Plan, shape games.Regions, number int, part []byte) (r *region, err error) {
	if len(part) > 0 {
		if r, err = newRegion(game, plan, shape, number); err == nil && r.restore(part) != nil {
			err = errDamaged
		}
	}
	return r, err
}

// OfSave counts a save. Its error says that the save cannot be played.
func (t *Tally) OfSave(s *Save) (Census, error) {
	if len(s.Parts) != t.shape.Count() {
		return Census{}, errDamaged
	}
	all := make([]*region, len(s.Parts))
	for number, part := range s.Parts {
		var err error
		if all[number], err = t.load(number, part); err != nil {
			return Census{}, err
		}
	}
	return t.count(all), nil
}

// OfPeers counts a world that is being played, from the latest that any of the peers has confirmed of each
// region. ok is false if a region is awake at none of them.
func (t *Tally) OfPeers(peers []*Peer) (census Census, ok bool) {
	all, latest := make([]*region, t.shape.Count()), make([]*outpost, t.shape.Count()+1)
	for _, p := range peers {
		for _, o := range p.outposts {
			if best := &latest[o.region+1]; o.entered() && (*best == nil || o.isAheadOf(*best)) {
				*best = o
			}
		}
	}
	if latest[0] == nil {
		return census, false
	}
	for number, e := range latest[0].directory().Entries {
		if o := latest[number+1]; e.Phase != awake {
			all[number], _ = t.load(number, e.Rest) // The directory has read it.
		} else if o != nil && o.generation == e.Generation {
			all[number] = o.confirmed()
		} else {
			return census, false
		}
	}
	return t.count(all), true
}

func (t *Tally) count(all []*region) (census Census) {
	players, coming := map[string]int{}, make([][]games.Packet, len(all))
	note := func(to int, p parcel) {
		if p.Traveller != nil {
			players[p.Traveller.ID]++
		} else {
			coming[to] = append(coming[to], p.Packet)
		}
	}
	for _, r := range all {
		for _, route := range r.Routes {
			for i, p := range route.Outbox {
				if route.Region < len(all) && route.Cleared+i >= all[route.Region].routeTo(r.number).Taken {
					note(route.Region, p)
				}
			}
		}
		for _, d := range r.Inbox {
			if d.Traveller == nil {
				note(r.number, d.parcel)
			}
		}
		for _, traveller := range r.owned() {
			players[traveller.ID]++
		}
		for _, id := range r.Born {
			players[id] += 0
		}
	}
	for id := range t.ids {
		t.ids[id] = 0
	}
	for _, r := range all {
		for _, id := range objectsOf(r, coming[r.number]) {
			t.ids[id]++
		}
	}
	census.Objects, census.ObjectsLost, census.ObjectsDoubled = tell(t.ids)
	census.Players, census.PlayersLost, census.PlayersDoubled = tell(players)
	return census
}

func tell[K comparable](owners map[K]int) (all, lost, doubled int) {
	for _, n := range owners {
		lost, doubled = lost+max(1-n, 0), doubled+max(n-1, 0)
	}
	return len(owners), lost, doubled
}

// Count is Tally.OfSave for one save.
func Count(catalog room.Catalog, plan room.Plan, s *Save) (Census, error) {
	game, err := catalog(plan.Game)
	if err != nil {
		return Census{}, err
	}
	t, err := NewTally(game, plan)
	if err != nil {
		return Census{}, err
	}
	return t.OfSave(s)
}
