package jsonio

import (
	"context"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ui/opjson"
	"github.com/understudy/understudy/node"
)

// An engine stands in for the program at the other end, in a state room. The
// seat counts as gone if that program ends its input, stops reading, or stops
// sending ALIVE once it has begun to.
type engine struct {
	room      *node.Room
	hasClient func() bool // may be nil

	mu   sync.Mutex
	game string
	// acted: it has sent an input about objects.
	acted, idle, ended bool
	aliveAt            time.Time
}

func (e *engine) setGame(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.game = name
}

func (e *engine) end() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ended = true
}

// takes leaves another game's inputs alone, since they may have the same names.
func (e *engine) takes(o opjson.Object) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if o.Op != "ALIVE" && !o.IsAboutObjects() {
		return false
	}
	if e.game != node.StateGame {
		e.game = e.room.Status().Game
	}
	return e.game == node.StateGame
}

func (e *engine) take(o opjson.Object) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.acted = true; o.Op == "ALIVE" || !e.aliveAt.IsZero() {
		e.aliveAt = time.Now()
	}
	if o.Op == "ALIVE" {
		return nil
	}
	return o.Apply(idleNoted{e.room.World(), &e.idle})
}

// idleNoted keeps the program's own word on being idle apart from what is seen of it.
type idleNoted struct {
	*node.World
	idle *bool
}

func (w idleNoted) SetIdle(idle bool) error {
	*w.idle = idle
	return nil
}

// run writes the news once a tick. While write blocks, the room sees no sign of life.
func (e *engine) run(ctx context.Context, write func([]byte)) {
	ticker := time.NewTicker(games.TickMillis * time.Millisecond)
	defer ticker.Stop()
	var last node.News
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		world := e.world()
		if world == nil {
			continue
		}
		news, err := world.Poll()
		if err != nil {
			return
		}
		lists := []*[]string{&news.Removed, &news.Gained, &news.Lost, &news.Denied}
		count := len(news.Changed) + len(news.Messages)
		for _, ids := range lists {
			count, *ids = count+len(*ids), append([]string{}, *ids...) // A list, and never null.
		}
		if count > 0 || news.Complete != last.Complete || news.Complete && news.Seat != last.Seat {
			write(AppendObject(nil, "objects", news))
			last = news
		}
	}
}

// world returns the one to poll, or nil if this is no state room.
func (e *engine) world() *node.World {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.game != node.StateGame:
		return nil
	case !e.acted && e.hasClient != nil && e.hasClient():
		return e.room.Onlooker()
	}
	hung := !e.aliveAt.IsZero() && time.Since(e.aliveAt) > node.EnginePatience
	_ = e.room.World().SetIdle(e.idle || e.ended || hung) // Poll has the same error.
	return e.room.World()
}
