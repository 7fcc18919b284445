package regions

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

func samples() []message {
	contact := wire.Contact{Key: "k", Addrs: []string{"a"}}
	line, place := Line{1, "Ann", "hello", 2, 3}, address{1, 2, awake, true, 5000, []wire.Contact{contact}}
	return []message{
		&hello{contact, "Ann", 7, -1, true, 1000, 2000}, &ask{"ann", true, theDirectory, true},
		&report{1, 2, awake, 3, 4, 5000, 6000, []officer{{contact, true, true}}, []whereabouts{{"ann", 1, 2}}, board{{"ann", "Ann", 5}}},
		&news{[]address{place}, true, 1000, 2000, 3000, []whereabouts{{"ann", 1, 2}}, 1, 2, 3, 4, 5, true, []orders{{1, 2, true, 3, 4, true, true, []Line{line}, board{{"ann", "Ann", 5}}}}},
		&call{place, 1, 2, []byte{3}}, &filing{piece{1, 2, true, 3, 4, []byte{5}}}, &saying{[]Line{line}}, &atlas{[]Square{{"awake", 1, []string{"Ann"}}}},
		&mail{1, []letter{{0, 1, 2, &parcel{"ann", games.Packet{Op: 3, Data: []byte{4}}, &traveller{"ann", "Ann", "c", 1, 2, 3, 4}, true}}}},
	}
}

func TestMessagesComeBackWholeOrNotAtAll(t *testing.T) {
	for _, m := range samples() {
		body := append([]byte{m.kind()}, encode(m)...)
		if got := readMessage(body); !reflect.DeepEqual(got, m) {
			t.Errorf("%+v came back as %+v", m, got)
		}
		for n := range body {
			if readMessage(body[:n]) != nil {
				t.Errorf("%d of the %d bytes of a %T were read", n, len(body), m)
			}
		}
	}
}

func openToy(t testing.TB, number int) *region {
	r, _ := newRegion(toyType, toyPlan, toyShape, number)
	r.Carriers = []carrier{{ID: "ann"}, {ID: "bob"}}
	if give(r, 0, opOpen, &opening{}); r.Phase != awake {
		t.Fatal("the region is not open")
	}
	return r
}

func give(r *region, from int, op games.Opcode, f form) {
	r.Step([]games.Input{{Packet: games.Packet{Op: op, Data: encode(f)}, Seat: from}}, &games.Output{})
}

func TestAPeerPlaysOnlyItsOwnPlayerAndEachBeginsOnce(t *testing.T) {
	r := openToy(t, 0)
	if give(r, 1, opEnter, &request{ID: "ann", Run: 1, New: true}); r.seatOf("ann") >= 0 {
		t.Fatal("another peer brought Ann in")
	}
	give(r, 0, opEnter, &request{ID: "ann", Run: 1, New: true})
	for from, number := range []int{1, 0} { // One is too early, and one is not hers.
		give(r, from, opMove, &move{Number: number, Packet: games.Packet{Op: 0x200}})
	}
	for range 2 {
		give(r, 0, opMove, &move{Packet: games.Packet{Op: 0x200}})
	}
	if r.Seats[0].Moves != 1 {
		t.Errorf("%d moves were taken", r.Seats[0].Moves)
	}
	r.game.(*toy).handOver = true
	give(r, 0, opWatch, new(count(0)))
	if give(r, 0, opEnter, &request{ID: "ann", Run: 2, New: true}); len(r.owned()) != 0 {
		t.Error("Ann began again, behind her own back")
	}
}

func TestAFullOrFrozenRegionTurnsAPlayerBack(t *testing.T) {
	for _, frozen := range []bool{false, true} {
		a, b := openToy(t, 0), openToy(t, 1)
		give(a, 0, opEnter, &request{ID: "ann", Run: 1, New: true})
		if give(b, 1, opEnter, &request{ID: "bob", Run: 1, New: true}); frozen {
			give(a, 0, opNotices, &notices{Frozen: []int{1}})
		}
		a.game.(*toy).handOver = true
		if give(a, 0, opWatch, new(count(0))); a.seatOf("ann") >= 0 {
			t.Fatal("Ann has not left")
		}
		if frozen {
			give(a, 0, opWatch, new(count(0)))
		} else {
			give(b, 0, opLetter, &letter{Parcel: &a.routeTo(1).Outbox[0]})
			give(a, 0, opLetter, &letter{From: 1, Parcel: &b.routeTo(0).Outbox[0]})
		}
		if a.seatOf("ann") < 0 || len(b.owned()) != 1 {
			t.Errorf("frozen: %v; one region has %v, and the other %v", frozen, a.owned(), b.owned())
		}
	}
}

func TestASaveSaysWhatIsWrongWithIt(t *testing.T) {
	stored := (&Save{Cut: 1, Parts: [][]byte{openToy(t, 0).part(), nil}}).Bytes()
	if s, err := ReadSave(stored); err != nil || !bytes.Equal(s.Bytes(), stored) {
		t.Fatal(err)
	}
	for want, data := range map[string][]byte{"damaged": stored[:len(stored)-1], "later release": append([]byte{saveVersion + 1}, stored[1:]...)} {
		if _, err := ReadSave(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and does not say %q", err, want)
		}
	}
}

// FuzzInputs gives the same bytes to everything that reads any.
func FuzzInputs(f *testing.F) {
	for _, m := range samples() {
		f.Add(append([]byte{m.kind()}, encode(m)...))
	}
	var snapshot games.Writer
	openToy(f, 0).Save(&snapshot)
	f.Add(snapshot.Data)
	f.Add((&Save{Cut: 1, Parts: [][]byte{openToy(f, 0).part(), nil}}).Bytes())
	f.Add(encode(&letter{From: 1, Parcel: &parcel{Traveller: &traveller{ID: "ann"}}}))
	f.Add(encode(&request{ID: "ann", New: true}))
	f.Fuzz(func(t *testing.T, data []byte) {
		readMessage(data)
		games.ReadParcel(data)
		if s, err := ReadSave(data); err == nil {
			_ = newDirectory(toyShape, 1).resume(s)
			_, _ = Count(func(room.GameRef) (*games.Type, error) { return toyType, nil }, toyPlan, s)
		}
		r, d := openToy(t, 0), newDirectory(toyShape, 1)
		for op := opMove; op <= opNotices; op++ {
			inputs := []games.Input{{Packet: games.Packet{Op: op, Data: data}}}
			r.Step(inputs, &games.Output{})
			d.Step(inputs, nil)
		}
		if r.Load(&games.Reader{Data: data}) == nil {
			r.Step(nil, &games.Output{})
		}
		_ = d.Load(&games.Reader{Data: data})
	})
}
