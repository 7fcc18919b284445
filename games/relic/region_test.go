package relic

import (
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

// firstRegion is the left of two, with Ann in it.
func firstRegion(t testing.TB) *game {
	options, _ := Type().Resolve(map[string]string{"size": "48", "objects": "0"})
	options[games.RegionsOption] = "2x1"
	made, err := Type().New(games.Setup{Players: make([]string, 2), Options: options})
	if err != nil {
		t.Fatal(err)
	}
	g := made.(*game)
	g.enter(0, "Ann", "ann")
	return g
}

func TestAnEarlierClaimFromOverTheBorderWins(t *testing.T) {
	for lead, want := range map[int64]int{50: 0, -50: points[gem]} {
		g, out := firstRegion(t), &games.Output{}
		g.World.Remove(g.body(0))
		g.referee.Walkers[0].Place(46, 0, usualSpeed)
		g.World.Add(g.body(0))
		g.World.Spawn(world.Object, 47, 0, gem)
		g.Step([]games.Input{{Packet: games.NewPacket(walk.OpMove, walk.Right)}, {Packet: games.NewPacket(walk.OpMove, walk.Stop)}}, out)
		for range 12 {
			g.Step(nil, out)
		}
		if len(g.region.races) != 1 || g.region.races[0].decidedAt != 0 {
			t.Fatalf("the race has not waited for the other region: %+v", g.region.races)
		}
		bob := claim{Claim: g.region.races[0].claims[0].Claim, x: 47, id: "bob", name: "Bob"}
		bob.Made -= lead
		parcel := games.Parcel{Region: 1, Packet: games.Packet{Op: parcelClaim, Data: state.Encode(func(c *state.Codec) { g.claimFields(c, &bob) })}}
		g.Step([]games.Input{{Packet: parcel.As(games.OpParcel), Seat: games.Watcher}}, out)
		for range 30 {
			g.Step(nil, out)
		}
		var v verdict
		i := slices.IndexFunc(out.Messages, func(m games.Message) bool { return m.Op == games.OpPost })
		if i < 0 || !state.Decode(games.ReadParcel(out.Messages[i].Data).Data, v.fields) || (v.winner == "bob") != (want == 0) || g.players[0].score != want {
			t.Errorf("with Bob %d ms ahead, he is told %+v, and Ann has %d points", lead, v, g.players[0].score)
		}
		if n := len(g.Objects(nil)); n != 2 {
			t.Errorf("there are %d objects, and not the gem and the relic", n)
		}
	}
}

func TestOnlyTodaysRulesRememberWhoHasLeft(t *testing.T) {
	for rules, want := range map[int]int{1: 0, 2: 7} {
		options, _ := Type().Resolve(map[string]string{"objects": "0"})
		made, _ := Type().Under(rules).New(games.Setup{Players: []string{"Ann", ""}, Options: options})
		g, ann := made.(*game), games.Identity{ID: "ann"}.Packet()
		g.players[0].score = 7
		was := g.referee.Walkers[0]
		g.Step([]games.Input{{Packet: ann}, {Packet: games.Packet{Op: games.OpLeft}}}, &games.Output{})
		g.Step([]games.Input{{Packet: ann, Seat: 1}, {Packet: games.Packet{Op: games.OpSeated}, Seat: 1}}, &games.Output{})
		if g.players[1].score != want || (g.referee.Walkers[1] == was) != (rules == 2) {
			t.Errorf("under rules %d Ann is back with %d points, at %+v", rules, g.players[1].score, g.referee.Walkers[1])
		}
	}
}

func FuzzParcels(f *testing.F) {
	g := firstRegion(f)
	f.Add(g.Glimpse(g.referee.Walkers[0].Cell()))
	f.Add(state.Encode(func(c *state.Codec) { g.baggage(c, &g.players[0], &g.referee.Walkers[0], new(int64)) }))
	f.Add(state.Encode(func(c *state.Codec) { g.claimFields(c, &claim{x: g.relicX, y: g.relicY}) }))
	f.Add(state.Encode((&verdict{winner: "ann", points: 1}).fields))
	f.Add(state.Encode(func(c *state.Codec) { g.entityFields(c, &world.Entity{GUID: world.NewGUID(world.NPC, 9)}) }))
	f.Fuzz(func(t *testing.T, data []byte) {
		g := firstRegion(t)
		inputs := []games.Input{{Packet: games.Packet{Op: games.OpClock, Data: data}}, {Packet: games.Parcel{Packet: games.Packet{Data: data}}.As(games.OpArrived), Seat: 1}}
		for op := parcelNPC; op <= parcelVerdict; op++ {
			inputs = append(inputs, games.Input{Packet: games.Parcel{Region: 1, Player: "ann", Packet: games.Packet{Op: op, Data: data}}.As(games.OpParcel)})
		}
		g.Step(inputs, &games.Output{})
		g.Overlay([][]byte{data})
		g.View(0)
		g.Observe(0)
		var w games.Writer
		if g.Save(&w); firstRegion(t).Load(&games.Reader{Data: w.Data}) != nil {
			t.Fatal("it cannot load what it saved")
		}
	})
}
