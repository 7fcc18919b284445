// Package scale measures worlds of regions in the simulator: what a player costs as they grow, and how races across a border end.
package scale

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/verify/sim"
)

const (
	// Density is the players to a region.
	Density    = 16
	MaxPlayers = Density * games.MaxRegionsAcross * games.MaxRegionsAcross
	// link is each machine's delay to the centre, so that a round trip takes 40 ms.
	link = 10 * time.Millisecond
	// arrivals is how fast players come, in a second, and settling how long all play before the measuring starts.
	arrivals = 1000
	settling = 3 * time.Second
	patience = 90 * time.Second
)

// A Row is one size of world, or of a single room. Bytes count all headers.
type Row struct {
	Players int `json:"players"`
	// Regions is "" for one log.
	Regions string  `json:"regions"`
	Seconds float64 `json:"seconds"`
	// These are a second's, and means over the peers. Steps are ticks applied, in all of a peer's rooms.
	BytesPerPlayer float64 `json:"bytes_per_player"`
	StepsPerPlayer float64 `json:"steps_per_player"`
	// BusiestPeerKbits is the most that any one peer sends or, if that is more, receives. DirectoryKbits is that of the directory's coordinator.
	BusiestPeerKbits float64 `json:"busiest_peer_kbits"`
	DirectoryKbits   float64 `json:"directory_kbits"`

	Crossings int `json:"crossings"`
	// A crossing lasts from the tick that hands a player over until its own peer has the arrival confirmed.
	CrossingMedianMS float64 `json:"crossing_median_ms"`
	CrossingP99MS    float64 `json:"crossing_p99_ms"`
	CrossingMaxMS    float64 `json:"crossing_max_ms"`
	// StoppedScreens counts the looks, 12 a second by each player, that found it with no seat or in a frozen region.
	StoppedScreens int `json:"stopped_screens"`
	regions.Census
}

// shapeFor returns the squarest grid that wastes few regions.
func shapeFor(players int) games.Regions {
	count := (players + Density - 1) / Density
	rows := max(int(math.Sqrt(float64(count))), 1)
	return games.Regions{Columns: min((count+rows-1)/rows, games.MaxRegionsAcross), Rows: rows + max((count+rows-1)/rows-games.MaxRegionsAcross, 0)}
}

// play runs a world in slices, so that it can be interrupted.
func play(ctx context.Context, w *sim.World, limit time.Duration, done func() bool) error {
	for end := w.Now + limit; w.Now < end && ctx.Err() == nil && w.Err() == nil && (done == nil || !done()); {
		w.Run(min(100*time.Millisecond, end-w.Now))
	}
	if err := cmp.Or(ctx.Err(), w.Err()); err != nil || done == nil || done() {
		return err
	}
	return errors.New("not every player got a seat")
}

// populate has players join, each by way of one who came before.
func populate(ctx context.Context, r *sim.Realm, players int, delay func(int) time.Duration) error {
	for i := range players {
		m := r.AddSettler(delay(i))
		r.After(time.Duration(i)*time.Second/arrivals, func() {
			var via *sim.Machine
			if i > 0 {
				via = r.Machines[r.Below((i+1)/2)]
			}
			r.Settle(m, sim.Role{}, via)
		})
	}
	return play(ctx, r.World, patience, func() bool {
		all := r.Settlers()
		return len(all) == players && !slices.ContainsFunc(all, func(s *sim.Settler) bool { return s.Player.Seat() < 0 })
	})
}

// World measures so many of relic's bots, which roam over a world at Density.
func World(ctx context.Context, seed uint64, players int, lasting time.Duration) (Row, error) {
	shape := shapeFor(players)
	r := sim.New(seed, relic.Type()).NewRealm(sim.Room{Game: "relic", Seats: setup.RegionSeats}, shape)
	row := Row{Players: players, Regions: shape.String()}
	if err := cmp.Or(populate(ctx, r, players, func(int) time.Duration { return link }), play(ctx, r.World, settling, nil)); err != nil {
		return row, err
	}
	var crossings []time.Duration
	r.OnCrossing = func(s *sim.Settler) {
		if row.Crossings++; s.Player.Crossing != 0 {
			crossings = append(crossings, s.Player.Crossing)
		}
	}
	r.OnLook = func(s *sim.Settler) {
		if !s.Playing() {
			row.StoppedScreens++
		}
	}
	for _, s := range r.Settlers() {
		s.Steps = 0
	}
	if err := row.measure(ctx, r.World, lasting); err != nil {
		return row, err
	}
	steps := 0
	for _, s := range r.Settlers() {
		if steps += s.Steps; s.Rooms[-1] != nil && s.Rooms[-1].State() != nil && s.Rooms[-1].Leading() {
			row.DirectoryKbits = kbits(s.Machine, lasting)
		}
	}
	row.StepsPerPlayer = round(float64(steps) / float64(players) / lasting.Seconds())
	if slices.Sort(crossings); len(crossings) > 0 {
		at := func(share float64) float64 {
			return round(crossings[int(share*float64(len(crossings)-1))].Seconds() * 1000)
		}
		row.CrossingMedianMS, row.CrossingP99MS, row.CrossingMaxMS = at(0.5), at(0.99), at(1)
	}
	var counted bool
	if row.Census, counted = r.Census(); !counted {
		return row, errors.New("some region could not be counted")
	}
	return row, nil
}

// OneLog measures the same bots in one room, whose land has the same density.
func OneLog(ctx context.Context, seed uint64, players int, lasting time.Duration) (Row, error) {
	w, row := sim.New(seed, relic.Type()), Row{Players: players, StepsPerPlayer: 1000 / games.TickMillis}
	objects := games.Options{"objects": strconv.Itoa(players * 16), "time": "0"}
	host := w.Add("peer 1", link)
	host.Host(sim.Room{Game: "relic", Options: objects}, sim.Role{Bot: true})
	for i := 1; i < players; i++ {
		m := w.Add("peer "+strconv.Itoa(i+1), link)
		w.After(time.Duration(i)*25*time.Millisecond, func() { m.Join(sim.Role{Bot: true}, host) })
	}
	err := cmp.Or(play(ctx, w, patience, func() bool { return len(w.Running()) == players && w.Settled() }), play(ctx, w, settling, nil))
	return row, cmp.Or(err, row.measure(ctx, w, lasting))
}

func (row *Row) measure(ctx context.Context, w *sim.World, lasting time.Duration) error {
	for _, m := range w.Machines {
		m.SentBytes, m.ReceivedBytes = 0, 0
	}
	err := play(ctx, w, lasting, nil)
	var bytes int64
	for _, m := range w.Machines {
		bytes, row.BusiestPeerKbits = bytes+m.SentBytes+m.ReceivedBytes, max(row.BusiestPeerKbits, kbits(m, lasting))
	}
	row.Seconds, row.BytesPerPlayer = lasting.Seconds(), math.Round(float64(bytes)/float64(len(w.Machines))/lasting.Seconds())
	return err
}

func kbits(m *sim.Machine, lasting time.Duration) float64 {
	return math.Round(float64(max(m.SentBytes, m.ReceivedBytes)) * 8 / 1000 / lasting.Seconds())
}

func round(n float64) float64 { return math.Round(n*10) / 10 }
