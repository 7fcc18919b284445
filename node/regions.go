package node

import (
	"context"
	"time"

	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/record/bookmark"
)

// A world of regions is one Room here: see regions.Foyer.

func (d *driver) Local() time.Duration       { return d.node.local() }
func (d *driver) Send(packets []wire.Packet) { d.node.sendAll(packets) }

func (d *driver) Learn(c wire.Contact) {
	if !d.learnt[c.Key] {
		d.learnt[c.Key] = true
		d.node.use(c.Key, +1)
	}
	d.node.endpoint().Learn(c.Key, c.Addrs)
}

// advanceWorld returns how long the world, if there is one, may wait. The room is left once that has been.
func (r *Room) advanceWorld(local time.Duration) time.Duration {
	if r.fault != nil {
		return time.Hour
	}
	wait, err := r.foyer.Advance(local)
	if err != nil {
		r.end(err)
	} else if r.foyer.Left() && !r.leaving {
		r.leaveRoom(local)
		return 0
	}
	return wait
}

// awaitRegion waits for this peer's player to be somewhere, so that its first screen and status are of the world.
func (r *Room) awaitRegion(ctx context.Context) {
	const enteringTime = 5 * time.Second // It usually takes half of one.
	if r.player.Watch || r.Status().World == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, enteringTime)
	defer cancel()
	_ = r.Await(ctx, func() bool { return r.Status().Region != nil }) // If it is not, its screen says why.
}

// markWorld keeps a server's bookmark of its world, whose other peers are no members of the room.
func (r *Room) markWorld() {
	state, world := r.peer.State(), r.foyer.Peer()
	if world == nil || r.marker == nil || !r.marker.serves {
		return
	}
	b := bookmark.Bookmark{ID: state.ID, Name: state.Name, Game: state.Game.Name, Secret: r.password, Invitation: state.Invitation, Locked: state.Locked()}
	var data []byte
	if b.Members = world.Peers(); len(b.Members) > 0 {
		data = b.Encode()
	}
	if r.marker.set(data) {
		go r.marker.write()
	}
}

// WorldSave returns the last save of a world of regions that this peer has had, or nil. Only a Journal may call it, on the tick.
func (r *Room) WorldSave() *regions.Save { return r.foyer.Saved }

// A Square is one region on a world's map.
type Square = regions.Square

// An Atlas is the map of a world of regions.
type Atlas struct {
	Columns int `json:"columns"`
	// Regions are row by row.
	Regions   []Square `json:"regions"`
	Directory Square   `json:"directory"`
}

// Atlas returns the map as the world's directory last gave it, and asks for it again. It is nil until
// the first answer, and in an ordinary room.
func (r *Room) Atlas() (atlas *Atlas) {
	r.drive(func(time.Duration) {
		if world := r.foyer.Peer(); world != nil {
			if squares, directory := world.Atlas(); squares != nil {
				atlas = &Atlas{world.Shape().Columns, squares, directory}
			}
		}
	})
	return atlas
}

// Census counts the objects and players in the last save of a world that this peer has had. cut is that save's number, or 0.
func (r *Room) Census() (census regions.Census, cut int, err error) {
	var count func() (regions.Census, error)
	r.read(func(time.Duration) {
		if saved, plan := r.foyer.Saved, r.peer.State().Plan; saved != nil {
			cut, count = saved.Cut, func() (regions.Census, error) { return regions.Count(r.node.catalog.Find, plan, saved) }
		}
	})
	if count != nil {
		census, err = count()
	}
	return census, cut, err
}
