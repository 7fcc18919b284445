// Package control is the inputs by which a testnet spoils and measures one of
// its peers. A peer takes them only when started with --controlled.
package control

import (
	"runtime"
	"runtime/metrics"
	"time"

	p2p "github.com/libp2p/go-libp2p/core/peer"

	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/node"
)

// Faults spoil what a peer sends. As the input FAULTS they replace those before.
type Faults struct {
	Delay  time.Duration `json:"delay_ns"`
	Jitter time.Duration `json:"jitter_ns"`
	Loss   float64       `json:"loss"`
	// Block lists the ids of peers to which nothing is sent.
	Block []string `json:"block"`
}

// Probe is the event that answers the input PROBE.
type Probe struct {
	// RoomZero is when room time began, by this peer's reckoning, on the system's clock.
	RoomZero   time.Time `json:"room_zero"`
	Goroutines int       `json:"goroutines"`
	// HeapBytes is what the last garbage collection found live.
	HeapBytes uint64 `json:"heap_bytes"`
	// In a world of regions, Census is of save number Cut, which is 0 if this peer has had none.
	Census regions.Census `json:"census"`
	Cut    int            `json:"cut"`
	Atlas  *node.Atlas    `json:"atlas"`
}

// Handlers carries out FAULTS and PROBE for a room.
func Handlers(r *node.Room) map[string]jsonio.Handler {
	return map[string]jsonio.Handler{
		"FAULTS": func(c session.Command) (session.Answer, error) { return session.Answer{}, setFaults(r.Node(), c) },
		"PROBE": func(session.Command) (session.Answer, error) {
			return session.Answer{Event: "probe", Fields: probe(r)}, nil
		},
	}
}

func setFaults(n *node.Node, c session.Command) error {
	var f Faults
	if err := c.Decode(&f); err != nil {
		return err
	}
	faults := transport.Faults{Delay: f.Delay, Jitter: f.Jitter, Loss: f.Loss}
	for _, id := range f.Block {
		key, err := p2p.Decode(id)
		if err != nil {
			return err
		}
		faults.Block = append(faults.Block, string(key))
	}
	n.Endpoint().SetFaults(faults)
	return nil
}

func probe(r *node.Room) Probe {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	result := Probe{Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64()}
	if summary := r.Summary(); summary.Voters > 0 {
		result.RoomZero = time.Now().Add(-summary.RoomTime)
	}
	if census, cut, err := r.Census(); err == nil {
		result.Census, result.Cut, result.Atlas = census, cut, r.Atlas()
	}
	return result
}
