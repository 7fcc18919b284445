package page

import (
	"encoding/json"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/ui/opjson"
)

// This file gives a game's own client the live objects. Its side is static/client/world.js in package web.
// Only the client starts an exchange, so the engine shows life just as long as the client does.

const (
	// ExchangeCommand carries a frame's calls, and is answered with the news.
	ExchangeCommand = "objects"
	maxCalls        = 1024
)

// A Lender runs a function with a seat's engine.
type Lender func(use func(*objects.Engine) error) error

// A World is one page's reading of the objects.
type World struct {
	// engine is the one that the page last heard from.
	engine *objects.Engine
}

type (
	exchangeJSON struct {
		objects.News
		// Whole says that Changed is all that there is, whatever the client was told before.
		Whole   bool          `json:"whole"`
		Refused []refusedJSON `json:"refused"`
	}
	refusedJSON struct {
		*Problem
		// Call is an index into the inputs.
		Call int `json:"call"`
	}
)

// Exchange carries out a client's calls on the engine that it is lent, and returns the news.
func (w *World) Exchange(lend Lender, args Arguments) (any, error) {
	if len(args.Inputs) > maxCalls {
		return nil, ErrGarbled
	}
	calls := make([]opjson.Object, len(args.Inputs))
	for i, input := range args.Inputs {
		var err error
		if calls[i], err = opjson.Parse(input); err != nil {
			return nil, ErrGarbled
		}
	}
	var answer exchangeJSON
	err := lend(func(e *objects.Engine) error {
		answer = exchange(e, calls, args.Idle, args.Fresh || e != w.engine)
		w.engine = e
		return nil
	})
	return answer, err
}

func exchange(e *objects.Engine, calls []opjson.Object, idle, whole bool) exchangeJSON {
	answer := exchangeJSON{Whole: whole}
	if whole {
		e.Reread()
	}
	_ = e.SetIdle(idle) // It never fails.
	for i, call := range calls {
		if err := call.Apply(e); err != nil {
			answer.Refused = append(answer.Refused, refusedJSON{Describe(err), i})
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
