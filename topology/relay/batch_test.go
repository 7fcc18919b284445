package relay

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/topology"
)

func FuzzBatch(f *testing.F) {
	var seed games.Writer
	batch{
		{3, failover.Report{Epoch: 1, Held: 1, Inputs: []failover.Input{{Tick: 2, Data: []byte("move")}}}},
		{4, failover.Report{Epoch: 1, Flag: true, Choice: 2}},
	}.write(&seed)
	for size := range len(seed.Data) + 1 {
		f.Add(seed.Data[:size])
	}
	f.Add(append(seed.Data, 0))
	f.Fuzz(func(t *testing.T, body []byte) {
		got, ok := readBatch(&games.Reader{Data: body})
		var w games.Writer
		got.write(&w)
		if again, okAgain := readBatch(&games.Reader{Data: w.Data}); ok && (!okAgain || !reflect.DeepEqual(got, again) || len(w.Data) > len(body)) {
			t.Fatalf("%+v came back as %+v", got, again)
		}
		if _, longer := readBatch(&games.Reader{Data: append(body[:len(body):len(body)], 0)}); ok && longer {
			t.Fatal("a byte too many was taken")
		}

		roster := failover.Roster{Places: []failover.Place{{Member: 1}, {Member: 2}, {Member: 3}, {Member: 4}}}
		r := New(1)
		r.SetRoutes(roster, topology.Routes{}, 1)
		log := failover.New(failover.Config{Self: 1, Delivery: r}, failover.Checkpoint{Epoch: 1, Coordinator: 1, Voters: []member{1}}, roster, failover.Now{})
		const kindParcel = 2
		log.Receive(failover.Now{}, 2, append([]byte{kindParcel}, body...))
		if taken := len(log.Member(3).Inputs) > 0; taken && !ok || !taken && bytes.Equal(body, seed.Data) || log.Check() != nil {
			t.Fatalf("well-formed: %v; taken: %v; the log: %v", ok, taken, log.Check())
		}
	})
}
