package web

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/session"

	"github.com/understudy/understudy/node"
)

// Topology is the state of the topology page.
type Topology struct {
	// Status is nil if the page gets that as an event of its own.
	Status *node.Status `json:"status,omitempty"`
	// Now is on the clock of Arrivals, which holds those since the last state.
	Now      int64     `json:"now"`
	Arrivals []Arrival `json:"arrivals"`
	// Control adds the buttons that cause faults. Faults has those in force, by peer id.
	Control bool              `json:"control"`
	Faults  map[string]string `json:"faults"`
	// Atlas is nil but in a world of regions.
	Atlas *node.Atlas `json:"atlas,omitempty"`
	// A testnet adds where each running peer stands by its own word, by id, and what has happened since the last state.
	Stances map[string]Stance `json:"stances,omitempty"`
	Notes   []Note            `json:"notes,omitempty"`
}

// A Stance is one peer's own idea of its room.
type Stance struct {
	// Branch is the same for peers that hear each other and follow one coordinator.
	Branch string `json:"branch"`
	Fork   bool   `json:"fork"`
	CutOff bool   `json:"cut_off"`
	// Void says which of its ticks were lost when its last fork yielded, or is "".
	Void string `json:"void"`
}

// A Note is an event for the timeline.
type Note struct {
	At   int64  `json:"at"`
	Text string `json:"text"`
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
	mu    sync.Mutex
	list  []Arrival
	notes []Note
}

var clockStart = time.Now()

// Add notes a frame that arrived at a time.
func (a *Arrivals) Add(at time.Time, tick uint32, from string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.list = append(a.list[max(len(a.list)-maxArrivals, 0):], Arrival{at.Sub(clockStart).Milliseconds(), tick, from})
}

// Note adds an event that happened at a time.
func (a *Arrivals) Note(at time.Time, text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.notes = append(a.notes[max(len(a.notes)-maxArrivals, 0):], Note{at.Sub(clockStart).Milliseconds(), text})
}

// Take empties the collection into a state.
func (a *Arrivals) Take() Topology {
	a.mu.Lock()
	defer a.mu.Unlock()
	state := Topology{Now: time.Since(clockStart).Milliseconds(), Arrivals: append([]Arrival{}, a.list...), Notes: a.notes}
	a.list, a.notes = nil, nil
	return state
}

// A topologySource is a visitor's session, with the arrivals of the frames.
type topologySource struct {
	room     *node.Room
	session  *node.Session
	frames   *node.Subscription
	arrivals Arrivals
	stateAt  time.Time
}

func (s *Server) openTopology(ctx context.Context, hello Hello) (Source, error) {
	r := s.room()
	if r == nil {
		return nil, errNoRoom
	}
	hello.Visits, hello.Screen = true, false
	visit, err := r.Session(node.SessionOptions{Page: &hello})
	if err != nil {
		return nil, err
	}
	src := &topologySource{room: r, session: visit, frames: r.Subscribe(node.KindFrame)}
	go func() {
		for event, err := src.frames.Next(ctx); err == nil; event, err = src.frames.Next(ctx) {
			if frame, ok := event.(node.Frame); ok {
				src.arrivals.Add(time.Now(), frame.Tick, frame.From)
			}
		}
	}()
	return src, nil
}

func (src *topologySource) Next(ctx context.Context) ([]byte, error) {
	lines, err := src.session.Next(ctx)
	if errors.Is(err, io.EOF) {
		return nil, errNoRoom
	}
	if time.Since(src.stateAt) >= session.StatusEvery {
		state := src.arrivals.Take()
		state.Atlas = src.room.Atlas()
		lines, src.stateAt = session.AppendObject(lines, "state", state), time.Now()
	}
	return lines, err
}

func (src *topologySource) Do(context.Context, session.Command) (any, error) {
	return nil, session.Refusal("command", "only understudy testnet --web can cause faults")
}

func (src *topologySource) Close() {
	src.frames.Close()
	src.session.Close()
}
