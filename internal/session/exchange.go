package session

import (
	"encoding/json"
	"time"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/seat"
)

// This file gives a game's own client the live objects. Its side is static/site/world.js in package web.
// Only the client starts an exchange, so the engine shows life just as long as the client does.

const (
	// ExchangeOp carries a frame's calls, and is answered with the news.
	ExchangeOp = "OBJECTS"
	maxCalls   = 1024
)

type (
	exchangeJSON struct {
		objects.News
		// Whole says that Changed is all that there is, whatever the client was told before.
		Whole   bool          `json:"whole"`
		Refused []refusedJSON `json:"refused"`
	}
	refusedJSON struct {
		seat.Problem
		// Call is an index into the inputs.
		Call int `json:"call"`
	}
)

// exchange carries out a client's calls and returns the news. Of a seat's pages one acts, and the others only read.
func (s *Session) exchange(local time.Duration, f pageFields) (any, error) {
	if len(f.Inputs) > maxCalls {
		return nil, ErrGarbled
	}
	calls := make([]opjson.Object, len(f.Inputs))
	for i, input := range f.Inputs {
		var err error
		if calls[i], err = opjson.Parse(input); err != nil {
			return nil, ErrGarbled
		}
	}
	reader, whole := s.visitor, f.Fresh
	if !f.Visitor && s.plays() {
		if taken, fresh := s.seat.TakeHelm(local, s); taken {
			reader, whole = s.seat, whole || fresh
		}
	}
	engine := reader.World(local)
	whole, s.page.world = whole || engine != s.page.world, engine
	return applyCalls(engine, calls, f.Idle, whole), nil
}

func applyCalls(e *objects.Engine, calls []opjson.Object, idle, whole bool) exchangeJSON {
	answer := exchangeJSON{Whole: whole}
	if whole {
		e.Reread()
	}
	_ = e.SetIdle(idle) // It never fails.
	for i, call := range calls {
		if err := call.Apply(e); err != nil {
			answer.Refused = append(answer.Refused, refusedJSON{Describe("failed", err), i})
		}
	}
	answer.News = e.Poll()
	if whole {
		answer.Changed = e.All() // Poll leaves out spawns that the room has yet to confirm.
		return answer
	}
	// The client showed itself each call at once, so it is told how things stand after one that failed.
	corrected := map[string]bool{}
	for _, refused := range answer.Refused {
		var id string
		if json.Unmarshal(calls[refused.Call].Fields["id"], &id) != nil || corrected[id] {
			continue
		}
		corrected[id] = true
		if o, exists := e.Get(id); exists {
			answer.Changed = append(answer.Changed, o)
		} else {
			answer.Removed = append(answer.Removed, id)
		}
	}
	return answer
}
