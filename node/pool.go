package node

import (
	"time"
)

// A Pool finds or opens a room with a free seat.
type Pool interface {
	Games() []string
	// Place returns the room for a key that asks for a game, or nil.
	Place(game, key string) *Room
}

// Reserve keeps a seat for a key that is on its way.
func (r *Room) Reserve(key string) {
	r.read(func(local time.Duration) { r.carrier.Reserve(local, key) })
}

// Vacancy reports whether a key belongs here already, and whether a newcomer would get a seat.
func (r *Room) Vacancy(game, key string) (known, free bool) {
	r.read(func(local time.Duration) { known, free = r.carrier.Vacancy(local, game, key) })
	return known, free
}

// InUse reports whether anyone else is in the room, or is still expected at a time.
func (r *Room) InUse(now time.Time) bool {
	return get(r, func() bool { return r.carrier.InUse(now.Sub(r.node.started)) })
}

// UplinkFull reports whether the node's rooms take so much of its uplink that it should open no more.
func (n *Node) UplinkFull() bool {
	n.keyMu.Lock()
	defer n.keyMu.Unlock()
	return n.machine.Full(n.local())
}
