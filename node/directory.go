package node

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	probeEvery = 150 * time.Millisecond
	// listingLife is how long a neighbour's rooms are shown after it last told them.
	listingLife   = 3 * time.Second
	maxNeighbours = 1024
)

// directory is what a node knows of other nodes' rooms.
type directory struct {
	// announcing is the endpoint on which mDNS has been started.
	announcing  atomic.Pointer[Transport]
	directoryMu sync.Mutex
	neighbours  map[string]*neighbour // found by mDNS
	browsedAt   time.Time
	asking      map[chan *wire.Info]question
}

type question struct{ key, game string }

type neighbour struct {
	foundAt, askedAt, toldAt time.Time
	info                     wire.Info
}

// Found is a room on the LAN. Its text is free of control characters.
type Found struct {
	// ID stays the same whoever coordinates the room.
	ID      uint64 `json:"-"`
	Name    string `json:"name"`
	Game    string `json:"game"`
	Addr    string `json:"addr"` // IP:PORT of a member
	Members int    `json:"members"`
	Seated  int    `json:"seated"`
	Seats   int    `json:"seats"`
	Locked  bool   `json:"password"`
	Playing bool   `json:"playing"`
	keys    []string
	// twinAt is where the room has a member with this node's key, if it has one.
	twinAt []string
}

// discover starts mDNS, so that others find this node's rooms and it theirs.
func (n *Node) discover() {
	if endpoint := n.current.Load(); n.announcing.Swap(endpoint) != endpoint {
		if err := (*endpoint).Discover(n.onNeighbour); err != nil {
			n.cfg.Log.Warn().Err(err).Msg("rooms on the LAN cannot be discovered")
		}
	}
}

func (n *Node) onNeighbour(key string) {
	if key == n.endpoint().Key() {
		go func() { _ = n.leaveKey(key) }() // A node that is in a room keeps its key.
		return
	}
	n.directoryMu.Lock()
	defer n.directoryMu.Unlock()
	if n.neighbours == nil {
		n.neighbours = map[string]*neighbour{}
	}
	for old, x := range n.neighbours {
		if time.Since(x.foundAt) > 5*listingLife {
			delete(n.neighbours, old)
		}
	}
	if n.neighbours[key] == nil && len(n.neighbours) < maxNeighbours {
		n.neighbours[key] = &neighbour{}
	}
	if x := n.neighbours[key]; x != nil {
		x.foundAt = time.Now()
		if time.Since(n.browsedAt) < listingLife {
			n.probeNeighbour(key, x)
		}
	}
}

func (n *Node) probeNeighbour(key string, x *neighbour) {
	if time.Since(x.askedAt) > probeEvery && time.Since(x.toldAt) > listingLife/4 {
		x.askedAt = time.Now()
		n.send(key, wire.Encode(wire.Header{}, &wire.Probe{}))
	}
}

// Browse returns the rooms found on the LAN so far, by name, and asks for news.
// It never blocks: call it a few times a second for as long as the list is
// shown. Private rooms are not listed.
func (n *Node) Browse() []Found {
	n.discover()
	n.directoryMu.Lock()
	defer n.directoryMu.Unlock()
	n.browsedAt = time.Now()
	var rooms []Found
	for key, x := range n.neighbours {
		n.probeNeighbour(key, x)
		if time.Since(x.toldAt) > listingLife {
			continue
		}
		for _, l := range x.info.Rooms {
			i := slices.IndexFunc(rooms, func(f Found) bool { return f.ID == l.ID })
			addr := hostPort(n.endpoint().Link(key).Addr)
			if i >= 0 {
				rooms[i].keys, rooms[i].Addr = append(rooms[i].keys, key), min(rooms[i].Addr, addr)
			} else if l.Game != "" {
				rooms = append(rooms, found(l, key, addr, x.info.Asker))
			}
		}
	}
	slices.SortFunc(rooms, func(a, b Found) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return rooms
}

func found(l wire.Listing, key, addr string, twinAt []string) Found {
	return Found{
		ID: l.ID, Name: plain.Text(l.Name), Game: plain.Text(l.Game), Addr: addr, keys: []string{key}, twinAt: twinAt,
		Members: l.Members, Seated: l.Seated, Seats: l.Seats, Locked: l.Locked, Playing: l.Playing,
	}
}

// Search browses until enough is content, the time is up, or ctx ends.
func (n *Node) Search(ctx context.Context, limit time.Duration, enough func([]Found) bool) []Found {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for {
		if rooms := n.Browse(); ctx.Err() != nil || enough != nil && enough(rooms) {
			return rooms
		}
		select {
		case <-poll.C:
		case <-ctx.Done():
		}
	}
}

// ask probes one peer until it answers or ctx ends.
func (n *Node) ask(ctx context.Context, key, game string) (*wire.Info, error) {
	answer := make(chan *wire.Info, 1)
	n.directoryMu.Lock()
	if n.asking == nil {
		n.asking = map[chan *wire.Info]question{}
	}
	n.asking[answer] = question{key, game}
	n.directoryMu.Unlock()
	defer func() {
		n.directoryMu.Lock()
		defer n.directoryMu.Unlock()
		delete(n.asking, answer)
	}()
	for {
		n.send(key, wire.Encode(wire.Header{}, &wire.Probe{Game: game}))
		select {
		case info := <-answer:
			return info, nil
		case <-time.After(probeEvery):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (n *Node) onInfo(from string, info *wire.Info) {
	n.directoryMu.Lock()
	defer n.directoryMu.Unlock()
	if x := n.neighbours[from]; x != nil {
		x.info, x.toldAt = *info, time.Now()
	}
	for answer, q := range n.asking {
		if q.key == from && (q.game == info.Asked || info.Version != wire.Version) && len(answer) == 0 {
			answer <- info
		}
	}
}

func (n *Node) onProbe(from string, probe *wire.Probe) {
	info, rooms := wire.Info{Version: wire.Version, Asked: probe.Game}, n.allRooms()
	if pool := n.cfg.Hooks.Pool; pool != nil {
		info.Pools = pool.Games()
		if game := strings.ToLower(probe.Game); slices.Contains(info.Pools, game) {
			rooms = slices.DeleteFunc([]*Room{pool.Place(game, from)}, func(r *Room) bool { return r == nil })
			if len(rooms) > 0 && !rooms[0].Entered() {
				n.offerRejoined(rooms[0], from, &info)
				return
			}
		}
	}
	nearby := n.endpoint().Link(from).Nearby
	for _, r := range rooms {
		r.read(func(time.Duration) {
			info.Rooms = append(info.Rooms, r.carrier.Listing(nearby))
			if addrs := r.carrier.AddrsOf(from); addrs != nil {
				info.Asker = addrs
			}
		})
	}
	n.send(from, wire.Encode(wire.Header{}, &info))
}

// hostPort turns a multiaddr such as /ip4/192.0.2.1/udp/4747/quic-v1 into what users type.
func hostPort(multiaddr string) string {
	if parts := strings.Split(multiaddr, "/"); len(parts) >= 5 {
		return net.JoinHostPort(parts[2], parts[4])
	}
	return ""
}
