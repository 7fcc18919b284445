package scale

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/verify/sim"
)

// The paper's experiment has two servers with ten users each.
const racers, side = 20, 48

// A network is one of the paper's: one-way delays from a user to its server, and between the servers.
type network struct {
	name                       string
	nearest, farthest, between time.Duration
}

var networks = []network{
	{"Japan", 50 * time.Millisecond, 80 * time.Millisecond, 120 * time.Millisecond},
	{"World", 50 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond},
}

// A RaceRow is one network. A wait runs from a player's reaching a treasure until its own region has the verdict.
type RaceRow struct {
	Network string `json:"network"`
	// Within counts the races whose claims all came from the treasure's own region, and Across the rest.
	Within       int     `json:"within"`
	WithinMeanMS float64 `json:"within_mean_ms"`
	Across       int     `json:"across"`
	AcrossMeanMS float64 `json:"across_mean_ms"`
	// Contested counts those across that had several claims. Unfair ones were not won by the earliest.
	Contested    int `json:"contested_across"`
	Unfair       int `json:"unfair"`
	Inconsistent int `json:"inconsistent"`
}

// A RaceReport marshals as the command's JSON.
type RaceReport struct {
	Rows []RaceRow `json:"rows"`
}

// Text returns the rows as a table.
func (r *RaceReport) Text() string {
	var b strings.Builder
	b.WriteString("Races in a world of two regions, judged by reach; the mean wait is the winner's.\n\n")
	b.WriteString("network  within  mean ms  across  mean ms  contested across  unfair  inconsistent\n")
	for _, row := range r.Rows {
		fmt.Fprintf(&b, "%-7s  %6d  %7.0f  %6d  %7.0f  %16d  %6d  %12d\n",
			row.Network, row.Within, row.WithinMeanMS, row.Across, row.AcrossMeanMS, row.Contested, row.Unfair, row.Inconsistent)
	}
	return b.String()
}

// Races has relic's bots race on each network. Half of them keep to the border, and half roam.
func Races(ctx context.Context, o Options) (*RaceReport, error) {
	report := &RaceReport{}
	for _, n := range networks {
		row, err := race(ctx, o.Seed, n, cmp.Or(o.Duration, 2*time.Minute))
		if err != nil {
			return nil, fmt.Errorf("on the network %s: %w", n.name, err)
		}
		report.Rows = append(report.Rows, row)
	}
	return report, nil
}

type raceID struct {
	Object  int
	Decided int `json:"decided_ms"`
}

// A verdict is SMSG_RACE, as one claimant heard it.
type verdict struct {
	raceID
	Wait   int `json:"wait_ms"`
	Behind int `json:"behind_ms"`
	Winner string
	Across bool
	hearer string
}

func race(ctx context.Context, seed uint64, n network, lasting time.Duration) (RaceRow, error) {
	game := relic.Type()
	options := map[string]string{"size": fmt.Sprint(side), "objects": "16384"}
	r := sim.New(seed, game).NewRealm(sim.Room{Game: "relic", Seats: setup.RegionSeats, Options: options}, games.Regions{Columns: 2, Rows: 1})
	// Stewards are chosen among the players, so every two machines are as far apart as a user and its server. Mail
	// between regions is then held back to take as long as it does between the paper's servers.
	r.Jitter, r.MailDelay = n.nearest/10, n.between
	races := map[raceID][]verdict{}
	r.OnMessage = func(s *sim.Settler, p games.Packet) {
		if v := (verdict{hearer: s.ID()}); game.Output(p.Op).Name == "SMSG_RACE" && read(game, p, &v) {
			races[v.raceID] = append(races[v.raceID], v)
		}
	}
	r.Steer = func(s *sim.Settler, seen []games.Packet) []games.Packet {
		if slices.Index(r.Machines, s.Machine)%2 == 0 {
			return seen
		}
		return []games.Packet{patrol(seen[0], r.Now)}
	}
	if err := populate(ctx, r, racers, func(int) time.Duration { return r.Between(n.nearest, n.farthest) / 2 }); err != nil {
		return RaceRow{}, err
	}
	err := play(ctx, r.World, lasting, nil)
	for _, s := range r.Settlers() {
		s.Still = true
	}
	err = cmp.Or(err, play(ctx, r.World, 5*time.Second, nil)) // The last verdicts come in.
	// One object could be in two races at once only if it had been doubled.
	if census, counted := r.Census(); err == nil && (!counted || !census.Sound()) {
		err = fmt.Errorf("not everything has one owner: %+v", census)
	}
	return tally(n.name, slices.Collect(maps.Values(races))), err
}

func read(game *games.Type, p games.Packet, into any) bool {
	return json.Unmarshal(append(opjson.Append([]byte("{"), game.Output(p.Op), p.Data), '}'), into) == nil
}

// patrol tells a bot that the relic is on the border, at a place that goes up and down it.
func patrol(update games.Packet, now time.Duration) games.Packet {
	r := games.Reader{Data: update.Data}
	seat, left, size, _, _ := r.Int(), r.Int(), r.Int(), r.Int(), r.Int()
	along := int(now/(400*time.Millisecond)) % (2 * side)
	p := games.NewPacket(update.Op, seat, left, size, side-along/4%2, min(along, 2*side-1-along))
	p.Data = append(p.Data, r.Data...)
	return p
}

func tally(name string, races [][]verdict) RaceRow {
	row := RaceRow{Network: name}
	for _, heard := range races {
		winners := slices.DeleteFunc(slices.Clone(heard), func(v verdict) bool { return v.Winner != v.hearer })
		if len(winners) != 1 || slices.ContainsFunc(heard, func(v verdict) bool { return v.Winner != heard[0].Winner }) {
			row.Inconsistent++
			continue
		}
		if slices.ContainsFunc(heard, func(v verdict) bool { return v.Behind < 0 }) {
			row.Unfair++
		}
		if wait := float64(winners[0].Wait); !slices.ContainsFunc(heard, func(v verdict) bool { return v.Across }) {
			row.Within, row.WithinMeanMS = row.Within+1, row.WithinMeanMS+wait
		} else {
			row.Across, row.AcrossMeanMS, row.Contested = row.Across+1, row.AcrossMeanMS+wait, row.Contested+min(len(heard)-1, 1)
		}
	}
	row.WithinMeanMS, row.AcrossMeanMS = round(row.WithinMeanMS/float64(max(row.Within, 1))), round(row.AcrossMeanMS/float64(max(row.Across, 1)))
	return row
}
