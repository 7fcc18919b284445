package session

import (
	"time"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
)

// An engine stands in for the program at the other end, in a room of live objects. The
// seat counts as gone if that program ends its input, stops reading, or stops
// sending ALIVE once it has begun to.
type engine struct {
	// acted: it has sent a command about objects.
	acted, idle, ended bool
	aliveAt, pollAt    time.Duration
	last               objects.News
}

// EndInput says that no command will follow.
func (s *Session) EndInput() {
	if s.engine != nil {
		s.engine.ended = true
	}
}

func (e *engine) do(local time.Duration, c Command, own *seat.Seat) error {
	if e.acted = true; c.Op == "ALIVE" || e.aliveAt != 0 {
		e.aliveAt = local
	}
	if c.Op == "ALIVE" {
		return nil
	}
	return c.Apply(idleNoted{own.World(local), &e.idle})
}

// idleNoted keeps the program's own word on being idle apart from what is seen of it.
type idleNoted struct {
	*objects.Engine
	idle *bool
}

func (w idleNoted) SetIdle(idle bool) error {
	*w.idle = idle
	return nil
}

// appendObjects adds the news once a tick. While the reader takes nothing, the room sees no sign of life.
func (s *Session) appendObjects(dst []byte, local time.Duration) []byte {
	e, now := s.engine, s.summary(local)
	switch {
	case !now.HasObjects:
		e.pollAt = never
		return dst
	case local < e.pollAt && e.pollAt != never:
		return dst
	}
	e.pollAt = local - local%wire.TickPeriod + wire.TickPeriod
	var news objects.News
	if hasClient := now.Digest != ""; hasClient && !e.acted {
		news = s.visitor.World(local).Poll()
	} else {
		hung := e.aliveAt != 0 && local-e.aliveAt > objects.Patience
		world := s.seat.World(local)
		_ = world.SetIdle(e.idle || e.ended || hung) // It never fails.
		news = world.Poll()
	}
	count := len(news.Changed) + len(news.Messages)
	news.Changed, news.Messages = list(news.Changed), list(news.Messages)
	for _, ids := range []*[]string{&news.Removed, &news.Gained, &news.Lost, &news.Denied} {
		count, *ids = count+len(*ids), list(*ids)
	}
	if count == 0 && news.Complete == e.last.Complete && (!news.Complete || news.Seat == e.last.Seat) {
		return dst
	}
	e.last = objects.News{Seat: news.Seat, Complete: news.Complete}
	return AppendObject(dst, "objects", news)
}
