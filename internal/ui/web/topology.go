package web

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/ui/page"

	"github.com/understudy/understudy/internal/live"
)

// Topology is the state of the topology page.
type Topology struct {
	Status live.Status `json:"status"`
	// Now is on the clock of Arrivals, which holds those since the last state.
	Now      int64     `json:"now"`
	Arrivals []Arrival `json:"arrivals"`
	// Control adds the buttons that cause faults. Faults has those in force, by peer id.
	Control bool              `json:"control"`
	Faults  map[string]string `json:"faults"`
}

// An Arrival is the first frame of a tick.
type Arrival struct {
	At   int64  `json:"at"` // in milliseconds
	Tick uint32 `json:"tick"`
	From string `json:"from"`
}

// maxArrivals is more than the page's timeline shows.
const maxArrivals = 1024

// Arrivals collects frames between two states of one page.
type Arrivals struct {
	mu   sync.Mutex
	list []Arrival
}

var clockStart = time.Now()

// Add notes a frame that arrived at a time.
func (a *Arrivals) Add(at time.Time, tick uint32, from string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.list = append(a.list[max(len(a.list)-maxArrivals, 0):], Arrival{at.Sub(clockStart).Milliseconds(), tick, from})
}

// Take empties the collection into a state.
func (a *Arrivals) Take(status live.Status) Topology {
	a.mu.Lock()
	defer a.mu.Unlock()
	status.Chat = nil
	state := Topology{Status: status, Now: time.Since(clockStart).Milliseconds(), Arrivals: append([]Arrival{}, a.list...)}
	a.list = nil
	return state
}

// topologySource shows the room as this peer sees it, and its game.
type topologySource struct {
	*seatSource
	room     *live.Room
	frames   *live.Subscription
	arrivals Arrivals
}

func (s *Server) openTopology(ctx context.Context, hello Hello) (Source, error) {
	r := s.room()
	if r == nil {
		return nil, page.Refusal("no_room", "this peer is in no room")
	}
	if err := admit(r, hello); err != nil {
		return nil, err
	}
	src := &topologySource{seatSource: &seatSource{server: s, hello: hello, role: asVisitor}, room: r, frames: r.Subscribe(live.KindFrame)}
	go func() {
		for {
			event, err := src.frames.Next(ctx)
			if err != nil {
				return
			}
			src.arrivals.Add(time.Now(), event.Tick, event.From)
		}
	}()
	return src, nil
}

func (src *topologySource) State() (any, error) {
	if err := admit(src.room, src.hello); err != nil {
		return nil, err
	}
	status := src.room.Onlooker()
	if len(status.Peers) == 0 {
		return nil, page.Refusal("no_room", "this peer is in no room")
	}
	return src.arrivals.Take(status), nil
}

func (src *topologySource) Do(context.Context, string, json.RawMessage) (any, error) {
	return nil, page.Refusal("command", "only understudy testnet --web can cause faults")
}

func (src *topologySource) Close() { src.frames.Close() }
