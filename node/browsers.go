package node

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/rtc"
	"github.com/understudy/understudy/internal/record/bookmark"
)

const (
	// callTime is how long a restarted peer waits for the browsers of its last room.
	callTime = 3 * time.Second
	// partyTime is how long they are believed to be still playing.
	partyTime = 12 * time.Hour
)

// linkBrowsersAs readies the links by which browser peers reach this one, on its own UDP port.
func (n *Node) linkBrowsersAs(id *identity.Identity) {
	old := n.browsers.Swap(rtc.New(rtc.Config{
		Key: id.PrivateKey(), OnPacket: n.receive, MaxPacket: n.maxMessage,
		Addrs: func() []netip.AddrPort { return n.Endpoint().SharedAddrs() },
		Socket: func() (net.PacketConn, error) {
			if n.Endpoint() == nil {
				return nil, errors.New("this peer has no socket")
			}
			return n.Endpoint().SharedSocket()
		},
	}))
	if old != nil {
		old.Close()
	}
}

// acquainted reports whether a key is a member's, or that of a browser that has been answered.
func (n *Node) acquainted(key string) bool {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.users[key] > 0 || n.browsers.Load().Has(key)
}

// onSignal answers a browser's offer, or passes on what is for another peer.
func (n *Node) onSignal(from string, packet []byte) {
	if !n.acquainted(from) {
		return
	}
	switch signal := channel.Open(packet); {
	case signal == nil:
	case signal.To != n.endpoint().Key():
		if onward := channel.Forward(*signal); onward != nil && n.acquainted(signal.To) {
			n.send(signal.To, onward)
		}
	case !signal.Answer:
		if answer, err := n.browsers.Load().Answer(signal); err == nil {
			n.send(from, answer)
		}
	}
}

// A Call is an offer from a page that this peer has served, in this run or the last.
type Call struct {
	Room uint64
	// Guest is the page's guest's key.
	Guest string
	Offer []byte
	// Return, unless nil, is who this peer rejoins the caller's room as, if it is in none.
	Return *Player
}

// Answer returns the answer to a call's offer, and a pass for the key that made it.
func (n *Node) Answer(call Call) (answer, pass []byte, err error) {
	offer := channel.Open(call.Offer)
	if offer == nil || offer.Answer || offer.To != "" && offer.To != n.endpoint().Key() {
		return nil, nil, errorf("garbled", "that is no offer to this peer")
	}
	r := n.calledRoom(call, offer.From)
	if r == nil {
		return nil, nil, errorf("no_room", "this peer is not in the caller's room")
	}
	pass, expected := r.passFor(call.Guest, offer.From)
	if !expected {
		return nil, nil, errorf("lost", "the caller has no place in the room")
	}
	answer, err = n.browsers.Load().Answer(offer)
	return answer, pass, err
}

func (n *Node) calledRoom(call Call, caller string) *Room {
	rooms := n.allRooms()
	if i := slices.IndexFunc(rooms, func(r *Room) bool { return r.id == call.Room }); i >= 0 {
		return rooms[i]
	}
	if len(rooms) > 0 || call.Return == nil {
		return nil
	}
	for _, b := range n.Bookmarks() {
		if b.ID == call.Room && b.Has(caller) {
			b.Members = append([]wire.Contact{{Key: caller}}, slices.DeleteFunc(b.Members, func(c wire.Contact) bool { return c.Key == caller })...)
			r, _ := n.Rejoin(b, *call.Return) // Another caller may have been quicker, and this one calls again.
			return r
		}
	}
	return nil
}

func (r *Room) passFor(guest, key string) (pass []byte, expected bool) {
	if j := r.rejoining; j != nil && !r.Entered() {
		return nil, j.Has(key) // It is a member already.
	}
	r.read(func(time.Duration) {
		state := r.peer.State()
		pass, expected = state.PassFor(key), !state.Bars(key) && (r.carrier.HasGuest(guest) || r.peer.Knows(key))
	})
	return pass, expected
}

// Rejoined reports whether this peer was in the room in an earlier run.
func (r *Room) Rejoined() bool { return r.rejoining != nil }

// partyBookmarks returns the rooms in which browsers may be playing on.
func (n *Node) partyBookmarks() []bookmark.Bookmark {
	return slices.DeleteFunc(n.Bookmarks(), func(b bookmark.Bookmark) bool { return !b.HasBrowsers() || time.Since(b.Written) > partyTime })
}

// forgetOldParties removes the bookmarks of those that are long over.
func (n *Node) forgetOldParties() {
	for _, b := range n.Bookmarks() {
		if time.Since(b.Written) > partyTime && (b.HasBrowsers() || time.Since(b.Written) > 7*24*time.Hour) {
			_ = bookmark.In(n.cfg.DataDir, n.ID()).Write(b.ID, nil) // The next run tries again.
		}
	}
}

// AwaitCall gives the browsers of this peer's last room a moment to draw it
// back. It returns that room, or nil.
func (n *Node) AwaitCall(ctx context.Context) *Room {
	if len(n.partyBookmarks()) == 0 {
		return nil
	}
	poll := time.NewTicker(wire.TickPeriod)
	defer poll.Stop()
	for start := time.Now(); ctx.Err() == nil; <-poll.C {
		rooms := n.allRooms()
		if len(rooms) > 0 && rooms[0].Entered() {
			return rooms[0]
		} else if len(rooms) == 0 && time.Since(start) > callTime {
			break
		}
	}
	return nil
}

// formerRoom finds the room in which a match that is being resumed was played, if others may still be there.
func (n *Node) formerRoom(settings room.Settings, options RoomConfig, player Player) (former bookmark.Bookmark, found bool) {
	if options.Saved == nil && !options.Returning {
		return former, false
	}
	for _, b := range n.Bookmarks() {
		sameDoor := b.Locked == (settings.Private || player.Password != "") && (player.Password == "" || b.Secret == setup.Secret(player.Password, b.ID))
		if b.Name == settings.Name && sameDoor && time.Since(b.Written) < partyTime && b.Written.After(former.Written) {
			former, found = b, true
		}
	}
	return former, found
}
