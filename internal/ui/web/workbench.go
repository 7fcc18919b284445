package web

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// A Workbench is what a server shows the author of a game that is being written. A nil one shows nothing.
type Workbench struct {
	tell func(problem string)

	mu sync.Mutex
	// draft is a package whose client is served in place of that of the package played.
	draft, played string
	problem       string
	// fault is the first of the client that has the digest faulty.
	fault, faulty string
}

// Develop adds a workbench, before the server listens. tell is told a client's first fault.
func (s *Server) Develop(tell func(problem string)) *Workbench {
	s.bench = &Workbench{tell: tell}
	s.AddPage("Seats", "/seats", StaticPage("seats.html"))
	s.AddSource("seats", s.openSeats)
	return s.bench
}

// ShowProblem has every page show why the latest version cannot be played, or with "" stop.
func (b *Workbench) ShowProblem(problem string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problem = problem
}

// ShowDraft has pages run another package's client, for as long as the room plays that one.
func (b *Workbench) ShowDraft(draft, played string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.draft, b.played = draft, played
}

func (b *Workbench) draftFor(played string) string {
	if b == nil {
		return played
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.played != played || b.draft == "" {
		return played
	}
	return b.draft
}

func (b *Workbench) report(digest string) (developing bool, problem string) {
	if b == nil {
		return false, ""
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.faulty != digest || digest == "" {
		return true, b.problem
	}
	return true, cmp.Or(b.problem, b.fault)
}

func (b *Workbench) clientFailed(digest string, explain func() string) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.faulty == digest {
		return
	}
	if fault := plain.Cut(plain.Text(explain()), node.MaxChatBytes); fault != "" {
		b.faulty, b.fault = digest, fault
		go b.tell(fault)
	}
}

// Problem returns what the room's pages show their author, or "".
func (s *Server) Problem() (problem string) {
	digest := ""
	if r := s.room(); r != nil && s.bench != nil {
		digest = s.bench.draftFor(r.Summary().Digest)
	}
	_, problem = s.bench.report(digest)
	return problem
}

// seats is the source of the page on which an author plays several, and spoils this peer's network.
type seats struct{ server *Server }

func (s *Server) openSeats(_ context.Context, hello Hello) (Source, error) {
	if !hello.Owner {
		return nil, session.Refusal("token", "open the address that the program printed, and follow its link to this page")
	}
	return Watch(seats{s}), nil
}

func (seats) Frame(int64) (Frame, bool) { return Frame{}, false }

func (v seats) State() (any, error) {
	state := map[string]any{"problem": v.server.Problem()}
	if r := v.server.room(); r != nil {
		status := r.Status()
		state["room"], state["seats"] = session.RoomID(r.ID()), status.Seats-status.Bots
	}
	return state, nil
}

func (v seats) Do(_ context.Context, c session.Command) (any, error) {
	var wanted struct {
		DelayMS int `json:"delay_ms"`
		Dead    bool
	}
	if err := c.Decode(&wanted); err != nil || c.Op != "FAULTS" || wanted.DelayMS < 0 || wanted.DelayMS > 2000 {
		return nil, session.ErrGarbled
	}
	faults := node.Faults{Delay: time.Duration(wanted.DelayMS) * time.Millisecond}
	if wanted.Dead {
		faults.Loss = 1
	}
	v.server.cfg.Node.Endpoint().SetFaults(faults)
	return nil, nil
}

func (v seats) Close() { v.server.cfg.Node.Endpoint().SetFaults(node.Faults{}) }
