package web

import (
	"sync"
	"time"

	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/ui/page"
)

// helmPatience is how long a page of the owner's may make no call before another takes its place.
const helmPatience = time.Second

// A helm is held by the one of the owner's pages whose client plays. A seat has one engine, so the others look on.
type helm struct {
	mu     sync.Mutex
	holder *seatSource
	usedAt time.Time
}

func (h *helm) take(src *seatSource) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holder != src && time.Since(h.usedAt) < helmPatience {
		return false
	}
	if h.holder != src {
		src.world = page.World{} // Another page may have read its news.
	}
	h.holder, h.usedAt = src, time.Now()
	return true
}

// exchange serves the client's calls on live objects: as its seat, or as nobody if it only looks on.
func (src *seatSource) exchange(r *live.Room, own *live.Seat, args page.Arguments) (any, error) {
	hasSeat := src.role == asGuest && !src.replaced.Load()
	if !args.Onlooker && (hasSeat || src.role == asOwner && src.server.helm.take(src)) {
		return src.world.Exchange(own.World, args)
	}
	src.mu.Lock()
	if src.bystander == nil && src.room == r {
		src.bystander = r.NewBystander()
	}
	bystander := src.bystander
	src.mu.Unlock()
	if bystander == nil {
		return nil, page.Refusal("no_room", "this peer has left the room")
	}
	return src.world.Exchange(bystander.World, args)
}
