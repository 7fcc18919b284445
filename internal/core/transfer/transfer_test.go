package transfer

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// fetch runs a download against shelves by key. meddle may change a chunk, or lose it by returning false.
func fetch(shelves map[string]*Shelf, limit int, meddle func(from string, chunk *wire.Chunk) bool) ([]byte, error) {
	d := Start("p", limit, []string{"a", "b", "c"})
	for now := time.Duration(0); now < 10*time.Minute; now += 10 * time.Millisecond {
		parcel, err := d.Advance(now, func(key string, want *wire.Want) {
			if shelf := shelves[key]; shelf != nil {
				shelf.Ask(now, "joiner", *want)
			}
		})
		if parcel != nil || err != nil {
			return parcel, err
		}
		for _, key := range []string{"a", "b", "c"} {
			for shelf := shelves[key]; shelf != nil && shelf.Waiting(); {
				if _, chunk := shelf.Next(now); chunk != nil && meddle(key, chunk) {
					d.Receive(now, key, chunk)
				}
			}
		}
	}
	return nil, errors.New("it never ended")
}

func shelf(data []byte) *Shelf {
	s := &Shelf{}
	s.Put(0, "p", data)
	return s
}

func TestAParcelArrivesWholeThroughLossAndDeaths(t *testing.T) {
	random := games.Rand(1)
	for range 60 {
		data := make([]byte, 1+random.Below(1<<random.Below(20)))
		for i := range data {
			data[i] = byte(random.Below(16))
		}
		// One member dies partway, and one has packed other bytes or none.
		shelves := map[string]*Shelf{"a": shelf(data), "b": shelf(data), "c": []*Shelf{nil, {}, shelf([]byte("other"))}[random.Below(3)]}
		life, loss, carried := random.Below(50), random.Below(30), 0
		got, err := fetch(shelves, len(data), func(from string, chunk *wire.Chunk) bool {
			if from == "a" {
				life--
			}
			arrives := from == "b" && (carried == 0 || random.Below(100) >= loss) || from == "a" && life > 0 || from == "c"
			if arrives {
				carried += len(chunk.Data)
			}
			return arrives
		})
		if err != nil || !bytes.Equal(got, data) || len(data) > 100_000 && carried > len(data)*3/4 {
			t.Fatalf("%d of %d bytes came, in %d: %v", len(got), len(data), carried, err)
		}
	}
}

func TestABusyReceiverOnAFastPathIsNotSlowedToABlockATurn(t *testing.T) {
	random, data := games.Rand(1), make([]byte, 1<<20)
	for i := range data {
		data[i] = byte(random.Below(256))
	}
	d, giver := Start("p", len(data), []string{"a"}), shelf(data)
	d.Jittery = true
	// It reads its first chunks at once, and from then on gets a turn every 75 ms.
	for now, turn := time.Duration(0), 2*time.Millisecond; !d.Unpacking(); turn = 75 * time.Millisecond {
		_, err := d.Advance(now, func(_ string, want *wire.Want) { giver.Ask(now, "page", *want) })
		if now += turn; err != nil || now > 10*time.Second {
			t.Fatalf("%d bytes came in %v: %v", d.have, now, err)
		}
		for giver.Waiting() {
			if _, chunk := giver.Next(now); chunk != nil {
				d.Receive(now, "a", chunk)
			}
		}
	}
}

func TestADownloadFailsInWords(t *testing.T) {
	data := bytes.Repeat([]byte("abc"), 100_000)
	keep := func(string, *wire.Chunk) bool { return true }
	spoil := func(_ string, chunk *wire.Chunk) bool { chunk.Data = make([]byte, len(chunk.Data)); return true }
	if _, err := fetch(map[string]*Shelf{"a": {}}, len(data), keep); !errors.Is(err, ErrNoSource) {
		t.Errorf("with no source: %v", err)
	}
	if _, err := fetch(map[string]*Shelf{"a": shelf(data)}, len(data)-1, keep); !errors.Is(err, ErrSpoilt) {
		t.Errorf("over the limit: %v", err)
	}
	if _, err := fetch(map[string]*Shelf{"a": shelf(data)}, len(data), spoil); !errors.Is(err, ErrSpoilt) {
		t.Errorf("spoilt: %v", err)
	}
}

func FuzzChunks(f *testing.F) {
	f.Add(uint16(0), uint16(5), []byte("hello"))
	f.Add(uint16(3000), uint16(2500), make([]byte, 2000))
	f.Fuzz(func(t *testing.T, offset, total uint16, data []byte) {
		got, err := fetch(map[string]*Shelf{"a": shelf([]byte("parcel")), "b": shelf([]byte("parcel"))}, 100, func(from string, chunk *wire.Chunk) bool {
			if from == "b" {
				chunk.Offset, chunk.Total, chunk.Data = int(offset), int(total), data
			}
			return true
		})
		if err == nil && string(got) != "parcel" {
			t.Errorf("it gave %q", got)
		}
	})
}
