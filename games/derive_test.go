package games_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
)

// highCard is a whole game of turns, made of the helpers.
type highCard struct {
	players []string
	deck    []int
	scores  []int
	turn    games.Turn
	drawn   map[string][]int8
}

type drawing struct {
	From int `choices:"top,bottom"`
}

var draw = games.Declare[drawing](0x200, "CMSG_DRAW")

var highCardType = &games.Type{
	Name: "high-card", Rules: 1, MinSeats: 2, MaxSeats: 4, Inputs: []games.Op{draw.Op}, Outputs: []games.Op{games.Refused},
	New: func(s games.Setup) (games.Game, error) {
		g := &highCard{players: s.Players, deck: []int{1, 2, 3, 4, 5, 6}, scores: make([]int, len(s.Players)), turn: games.Turn{Seat: -1, Steps: 5}, drawn: map[string][]int8{}}
		games.Shuffle(new(games.Rand(s.Seed)), g.deck)
		g.turn.Pass(g.players)
		return g, nil
	},
}

func (g *highCard) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		if move, ok := draw.Read(in.Packet); ok && in.Seat != g.turn.Seat {
			out.Refuse(in.Seat, "it is not your turn")
		} else if ok && len(g.deck) > 0 {
			at := move.From * (len(g.deck) - 1)
			g.scores[in.Seat] += g.deck[at]
			g.drawn[g.players[in.Seat]] = append(g.drawn[g.players[in.Seat]], int8(g.deck[at]))
			g.deck = slices.Delete(g.deck, at, at+1)
			g.turn.Pass(g.players)
		}
	}
	if g.turn.Expired() {
		g.turn.Pass(g.players)
	}
	if len(g.deck) == 0 {
		out.Result = games.ByScore(g.players, g.scores, "the most points")
	}
}

func (g *highCard) View(int) games.View        { return games.View{Status: g.players[g.turn.Seat]} }
func (g *highCard) Save(w *games.Writer)       { games.SaveAll(w, g) }
func (g *highCard) Load(r *games.Reader) error { return games.LoadAll(r, g) }

func TestAGameOfTheHelpersKeepsItsPromises(t *testing.T) {
	if err := gametest.Check(highCardType, gametest.Options{Ticks: 200}); err != nil {
		t.Fatal(err)
	}
}

func TestTurnsSkipEmptySeatsAndRunOut(t *testing.T) {
	g, _ := highCardType.New(games.Setup{Players: []string{"", "a", "", "b"}})
	var movers string
	var out games.Output
	for range 10 {
		g.Step([]games.Input{{Packet: draw.Packet(drawing{2}), Seat: 1}, {Packet: draw.Packet(drawing{}), Seat: 0}}, &out)
		movers += g.View(0).Status
	}
	if refusal := out.Messages[0]; movers != "aaaabbbbba" || refusal.Seat != 0 || refusal.Op != highCardType.Declared().Refusal || len(out.Messages) != 10 {
		t.Errorf("the movers were %s, with %+v", movers, out.Messages)
	}
	if places := games.ByScore([]string{"a", "", "b", "c", "d"}, []int{3, 9, 5, 5, -1}, "").Places; !slices.Equal(places, []int{3, 0, 1, 1, 4}) {
		t.Errorf("the places are %v", places)
	}
}

func TestEveryOrderOfAShuffleIsAsLikely(t *testing.T) {
	counts, random := map[string]int{}, games.Rand(1)
	for range 6000 {
		list := []int{1, 2, 3}
		games.Shuffle(&random, list)
		counts[fmt.Sprint(list)]++
	}
	for order, n := range counts {
		if len(counts) != 6 || n < 900 || n > 1100 {
			t.Errorf("%s came %d times, among %d orders", order, n, len(counts))
		}
	}
}

type everything struct {
	flag        bool
	small       int8
	wide        int64
	random      games.Rand
	part        float32
	none, empty []string
	grid        [2][2]byte
	byPlace     map[[2]int]*everything
	scratch     func() `understudy:"cache"`
}

func sample() *everything {
	return &everything{true, -3, 1 << 40, 1 << 63, 0.1, nil, []string{}, [2][2]byte{{1, 2}, {3, 4}}, map[[2]int]*everything{{1, 2}: {small: 1}, {0, 9}: nil, {5, 5}: {}}, nil}
}

func TestAllThatIsSavedComesBack(t *testing.T) {
	var w, again games.Writer
	games.SaveAll(&w, sample())
	loaded := &everything{none: []string{"stale"}}
	if err := games.LoadAll(&games.Reader{Data: w.Data}, loaded); err != nil || !reflect.DeepEqual(loaded, sample()) {
		t.Errorf("it loaded %+v, %v", loaded, err)
	}
	if games.SaveAll(&again, loaded); !slices.Equal(w.Data, again.Data) {
		t.Error("the same state gave other bytes")
	}
	ring := &everything{}
	ring.byPlace = map[[2]int]*everything{{}: ring}
	for want, game := range map[string]any{"two fields share one": ring, "chan int cannot be saved": &struct{ c chan int }{}} {
		var w games.Writer
		if games.SaveAll(&w, game); !strings.Contains(fmt.Sprint(w.Err()), want) {
			t.Errorf("got %v, want %s", w.Err(), want)
		}
	}
}

type hand struct {
	TimeLeft int
	Cards    []struct {
		Suit int `choices:"red,black"`
		Up   bool
	}
	Names []string
}

var handOp = games.Declare[hand](0x100, "SMSG_HAND")

func TestAPacketIsDeclaredByItsStruct(t *testing.T) {
	want := []games.Field{
		{Name: "time_left"},
		{Name: "cards", Kind: games.List, Item: []games.Field{{Name: "suit", Kind: games.Enum, Choices: []string{"red", "black"}}, {Name: "up", Kind: games.Bool}}},
		{Name: "names", Kind: games.List, Item: []games.Field{{Kind: games.Text}}},
	}
	if got := handOp.Packet(hand{TimeLeft: -1, Names: []string{"a"}}); !reflect.DeepEqual(handOp.Fields, want) || string(got.Data) != "\x01\x00\x01\x01a" {
		t.Errorf("it has %+v, and writes %q", handOp.Fields, got.Data)
	}
}

func FuzzDerived(f *testing.F) {
	f.Add([]byte("\x01\x01\x02\x01\x01\x01a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = games.LoadAll(&games.Reader{Data: binary.BigEndian.AppendUint32(slices.Clone(data), crc32.ChecksumIEEE(data))}, &everything{})
		value, ok := handOp.Read(games.Packet{Op: handOp.Code, Data: data})
		if again, _ := handOp.Read(handOp.Packet(value)); ok && !reflect.DeepEqual(again, value) {
			t.Errorf("%+v became %+v", value, again)
		}
	})
}
