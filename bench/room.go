//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/node"
)

const (
	// opMove is bomber's CMSG_MOVE, and tally's only input.
	opMove games.Opcode = 0x200
	// pressEvery is the mean time between a player's inputs.
	pressEvery = 250 * time.Millisecond
	plentyKbps = 1_000_000
)

// tally counts each seat's inputs, as the Colyseus room does.
type tally []int

var tallyType = &games.Type{
	Name: "tally", Summary: "Counts inputs", Rules: 1, MinSeats: 2, MaxSeats: 128, RealTime: true, DropIn: true,
	Inputs: []games.Op{{Code: opMove, Name: "CMSG_MOVE", Fields: []games.Field{{Name: "dir"}}}},
	New:    func(s games.Setup) (games.Game, error) { return make(tally, len(s.Players)), nil },
}

func (t tally) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op == opMove {
			t[in.Seat]++
		}
	}
}

func (t tally) View(int) games.View { return games.View{} }

func (t tally) Save(w *games.Writer) {
	for _, count := range t {
		w.Int(count)
	}
}

func (t tally) Load(r *games.Reader) error {
	for i := range t {
		t[i] = r.Int()
	}
	return r.Err()
}

// A member is one of our peers, with a node and sockets of its own.
type member struct {
	*node.Room
	endpoint *countingTransport
}

type countingTransport struct {
	*transport.Endpoint
	payload atomic.Int64 // bytes of our own datagrams
	// only, unless nil, lists the keys to which datagrams go.
	only []string
}

func (t *countingTransport) SendDatagram(key string, b []byte) {
	if t.only != nil && !slices.Contains(t.only, key) {
		return
	}
	t.payload.Add(int64(len(b)))
	t.Endpoint.SendDatagram(key, b)
}

type roomOptions struct {
	game, strategy    string
	peers, uplinkKbps int
}

// enter hosts a room or, with an invite, joins one. The first two outrank the rest.
func enter(o roomOptions, number int, ip, invite string, only ...string) member {
	m := member{endpoint: &countingTransport{only: only}}
	n := must(node.New(node.Config{
		Listen: ip + ":0", Games: []*games.Type{bomber.Type(), tallyType}, UplinkKbps: o.uplinkKbps,
		NoQueue: true, Hooks: node.Hooks{Transport: func(cfg transport.Config) (_ node.Transport, err error) {
			m.endpoint.Endpoint, err = transport.Listen(cfg)
			return m.endpoint, err
		}},
	}))
	player := node.Player{Name: fmt.Sprint("p", number), Priority: max(3-number, 0)}
	if invite == "" {
		m.Room = must(n.Host(node.RoomConfig{Game: o.game, Players: o.peers, Failover: o.strategy}, player))
	} else {
		m.Room = must(n.Join(context.Background(), invite, player))
	}
	return m
}

// openRoom returns a room in play, whose member i is host i+1 of the network.
func openRoom(n *network, o roomOptions) []member {
	members := make([]member, o.peers)
	members[0] = enter(o, 1, n.host(1), "")
	invite := members[0].Invite()
	inLanes(o.peers-1, 8, func(i int) { members[i+1] = enter(o, i+2, n.host(i+2), invite) })
	startMatch(members, o.peers)
	return members
}

func startMatch(members []member, peers int) {
	for _, m := range members {
		check(m.Send(games.Packet{Op: room.OpReady}))
	}
	await("a match in which all vote", func() bool {
		return !slices.ContainsFunc(members, func(m member) bool {
			s := m.Summary()
			return !s.Playing || s.Voters != peers
		})
	})
}

func (m member) leading() bool { return m.Summary().Leading }

// press sends moves at random times until ctx ends. before may be nil.
func (m member) press(ctx context.Context, before func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rand.N(2 * pressEvery)):
		}
		if before != nil {
			before()
		}
		if err := m.Send(games.NewPacket(opMove, rand.N(4))); ctx.Err() == nil && before != nil {
			check(errors.Join(err, m.Err()))
		}
	}
}

// watch passes on the member's events until it leaves.
func (m member) watch(kinds node.Kind, handle func(node.Event)) {
	events := m.Subscribe(kinds)
	go func() {
		for {
			e, err := events.Next(context.Background())
			if err != nil {
				return
			}
			handle(e)
		}
	}()
}

// closeAll shuts the sockets first, so that nobody spends time on a handover.
func closeAll(members []member) {
	inLanes(len(members), len(members), func(i int) { _ = members[i].endpoint.Close() })
	for _, m := range members {
		go m.Node().Close()
	}
}

// inLanes does count jobs, so many at a time.
func inLanes(count, lanes int, job func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range lanes {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				job(i)
			}
		})
	}
	running.Wait()
}
