package regions

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

// A toy has one object in each region. It posts one, or hands over seat 0, when it is told to.
type toy struct {
	other           int
	objects         []byte
	posts, handOver bool
}

func (g *toy) View(int) games.View        { return games.View{} }
func (g *toy) Save(w *games.Writer)       { w.Bytes(g.objects) }
func (g *toy) Load(r *games.Reader) error { g.objects = slices.Clone(r.Bytes(8)); return r.End() }

func (g *toy) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		if in.Op == games.OpParcel || in.Op == games.OpReturned {
			g.objects = append(g.objects, games.ReadParcel(in.Data).Data...)
		}
	}
	if g.posts && len(g.objects) > 0 {
		out.Post(g.other, games.Packet{Data: g.objects[:1]})
		g.objects = g.objects[1:]
	}
	if g.handOver {
		out.HandOver(0, g.other, nil)
	}
	g.posts, g.handOver = false, false
}

func (g *toy) Objects(coming []games.Packet) (ids []uint64) {
	for _, p := range append(coming, games.Packet{Data: g.objects}) {
		for _, id := range p.Data {
			ids = append(ids, uint64(id))
		}
	}
	return ids
}

var (
	toyShape = games.Regions{Columns: 2, Rows: 1}
	toyPlan  = room.Plan{Seats: 1, Game: room.GameRef{Regions: toyShape.String()}}
	toyType  = &games.Type{New: func(s games.Setup) (games.Game, error) {
		_, region, _ := s.Region()
		return &toy{other: 1 - region, objects: []byte{byte(region)}}, nil
	}}
)

// A scene is two regions, their directory and the network, as bytes.
//
// Any letter that a coordinator could have sent stays on the network, and may be logged at any time, again and
// again. That covers every loss, repeat and reordering, and so all that a coordinator's crash and its successor can do.
type scene struct {
	regions   [2]string // "" if no room is open
	directory string
	letters   string // sorted, each with its length and its region
	left      budget
}

// A budget is what may still happen.
type budget struct{ posts, handOvers, cuts, sleeps, hostCrashes, worldCrashes int }

// A stage is a scene that can be changed.
type stage struct {
	regions [2]*region
	d       *directory
	letters map[string]bool
	left    budget
}

func (s scene) stage() *stage {
	g := &stage{d: newDirectory(toyShape, 1), letters: map[string]bool{}, left: s.left}
	must(g.d.Load(&games.Reader{Data: []byte(s.directory)}))
	for i, saved := range s.regions {
		if saved != "" {
			g.regions[i], _ = newRegion(toyType, toyPlan, toyShape, i)
			must(g.regions[i].Load(&games.Reader{Data: []byte(saved)}))
		}
	}
	for r := (games.Reader{Data: []byte(s.letters)}); len(r.Data) > 0; {
		g.letters[r.Text(200)] = true
	}
	return g
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// scene leaves out times and sums, which differ with the way by which a scene was reached.
func (g *stage) scene() scene {
	s := scene{left: g.left}
	var d, letters games.Writer
	for i, r := range g.regions {
		if r == nil {
			continue
		}
		r.Steps, r.Sum, r.Now, r.UsedAt, r.Zero, r.Seats[0].Since = 0, 0, 0, 0, 0, 0
		var w games.Writer
		r.Save(&w)
		if route := r.routeTo(1 - i); r.Phase == awake {
			for n := range route.Outbox {
				g.letters[string(encode(&letter{i, r.Cut, route.Cleared + n, &route.Outbox[n]}))] = true
			}
			if route.Taken > 0 {
				g.letters[string(encode(&letter{From: i, Cut: r.Cut, Number: route.Taken}))] = true
			}
		}
		s.regions[i] = string(w.Data)
	}
	g.d.Sum, g.d.Saved.Now = 0, 0
	g.d.Save(&d)
	for _, l := range slices.Sorted(maps.Keys(g.letters)) {
		letters.Text(l)
	}
	s.directory, s.letters = string(d.Data), string(letters.Data)
	return s
}

func (g *stage) step(i int, inputs ...games.Input) { g.regions[i].Step(inputs, &games.Output{}) }

func (g *stage) tell(i int, op games.Opcode, f form) {
	g.step(i, games.Input{Packet: games.Packet{Op: op, Data: encode(f)}})
}

func (g *stage) register(op games.Opcode, f form) { g.d.take(games.Packet{Op: op, Data: encode(f)}) }

func (g *stage) wake(i int) {
	g.register(opWake, &generation{Region: i, Generation: g.d.Entries[i].Generation + 1})
	g.regions[i], _ = newRegion(toyType, toyPlan, toyShape, i)
	must(g.regions[i].restore(g.d.Entries[i].Rest))
}

func (g *stage) file(i int, last bool, state []byte) {
	g.register(opPiece, &piece{Region: i, Generation: g.d.Entries[i].Generation, Last: last, Total: len(state), Data: state})
	if g.d.Entries[i].Phase == asleep {
		g.regions[i] = nil
	}
}

// events lists all that can happen next.
func (g *stage) events() map[string]func(*stage) {
	events := map[string]func(*stage){}
	on := func(possible bool, name string, i int, do func(*stage)) {
		if possible {
			events[fmt.Sprint(name, " ", i)] = do
		}
	}
	on(g.left.cuts > 0 && g.d.Saved.Cut == g.d.Cut, "announce", 0, func(g *stage) { g.left.cuts--; g.register(opAnnounce, new(count(g.d.Cut+1))) })
	on(g.left.worldCrashes > 0 && g.d.Saved.Cut > 0, "all crash, and resume", 0, func(g *stage) {
		saved := g.d.Saved
		g.left.worldCrashes--
		g.regions, g.d, g.letters = [2]*region{}, newDirectory(toyShape, 1), map[string]bool{}
		must(g.d.resume(&saved))
	})
	for i, r := range g.regions {
		e := g.d.Entries[i]
		if on(r == nil, "wake", i, func(g *stage) { g.wake(i) }); r == nil {
			continue
		}
		on(e.Phase == waking && g.left.hostCrashes > 0, "host crashes", i, func(g *stage) { g.left.hostCrashes--; g.wake(i) })
		on(e.Phase == waking, "woken", i, func(g *stage) { g.register(opWoken, &generation{Region: i, Generation: e.Generation}) })
		on(e.Phase == awake && r.Phase == waking, "open", i, func(g *stage) { g.tell(i, opOpen, &opening{Cut: e.WokenIn}) })
		on(len(r.Part) > 0 && !e.Filed, "file its part", i, func(g *stage) { g.file(i, false, r.Part) })
		on(r.Phase == asleep, "file its rest", i, func(g *stage) { g.file(i, true, r.part()) })
		if r.Phase != awake {
			continue
		}
		on(g.d.Cut > r.Cut, "hear of the cut", i, func(g *stage) { g.tell(i, opCut, new(count(g.d.Cut))) })
		on(g.left.posts > 0, "post", i, func(g *stage) { g.left.posts--; g.regions[i].game.(*toy).posts = true; g.step(i) })
		on(g.left.handOvers > 0 && r.Seats[0].plays(), "hand over", i, func(g *stage) {
			g.left.handOvers--
			g.regions[i].game.(*toy).handOver = true
			g.step(i)
		})
		on(g.left.sleeps > 0 && !r.owesMail(), "sleep", i, func(g *stage) {
			for g.left.sleeps--; g.regions[i].Phase == awake; g.step(i) {
				g.regions[i].Zero += time.Hour
			}
			g.regions[i].Now = 0
		})
		for data := range g.letters {
			var l letter
			decode([]byte(data), &l)
			on(l.From != i, fmt.Sprintf("log %+x", data), i, func(g *stage) { g.tell(i, opLetter, &l) })
		}
	}
	return events
}

// explore visits every scene that a budget allows, and counts the objects and the player in each, and in each save.
func explore(t *testing.T, left budget) {
	tally, _ := NewTally(toyType, toyPlan)
	first := &stage{d: newDirectory(toyShape, 1), letters: map[string]bool{}, left: left}
	for i := range first.regions {
		first.wake(i)
		first.register(opWoken, &generation{Region: i, Generation: 1})
		first.tell(i, opOpen, &opening{})
	}
	first.regions[0].Born = []string{"ann"}
	first.regions[0].seat(traveller{ID: "ann"}, games.Packet{})
	type way struct {
		from  scene
		event string
	}
	start, crossed, saves := first.scene(), 0, 0
	ways := map[scene]way{start: {}}
	for queue := []scene{start}; len(queue) > 0; queue = queue[1:] {
		g, all := queue[0].stage(), make([]*region, 2)
		for i, e := range g.d.Entries {
			if all[i] = g.regions[i]; e.Phase != awake {
				all[i], _ = tally.load(i, e.Rest)
			}
		}
		live, saved := tally.count(all), Census{Objects: 2, Players: 1}
		if g.d.Saved.Cut > 0 {
			saved, _ = tally.OfSave(&g.d.Saved)
			saves++
		}
		if want := (Census{Objects: 2, Players: 1}); live != want || saved != want {
			var path []string
			for s := queue[0]; s != start; s = ways[s].from {
				path = slices.Insert(path, 0, ways[s].event)
			}
			t.Fatalf("after %q the world has %+v, and its save %+v", path, live, saved)
		}
		if all[0].routeTo(1).Cleared+all[1].routeTo(0).Cleared == 2 {
			crossed++
		}
		for name, do := range g.events() {
			next := queue[0].stage()
			do(next)
			if s := next.scene(); ways[s] == (way{}) && s != start {
				ways[s], queue = way{queue[0], name}, append(queue, s)
			}
		}
	}
	if t.Logf("%d scenes, %d with a save, %d with both parcels cleared", len(ways), saves, crossed); crossed == 0 || saves == 0 {
		t.Error("that is too few")
	}
}

func TestEveryInterleavingOfTwoParcels(t *testing.T) {
	explore(t, budget{posts: 1, handOvers: 1, cuts: 1, sleeps: 1, hostCrashes: 1, worldCrashes: 1})
}
