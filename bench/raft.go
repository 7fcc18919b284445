//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

// raftCluster is hashicorp/raft with its stores in memory. Its leader logs an entry each tick.
type raftCluster struct {
	nodes      []*raft.Raft
	transports []*raft.NetworkTransport
	demotions  atomic.Int64
	stop       context.CancelFunc
}

// raftConfig has the library's defaults, or with a timeout its settings for a quick takeover.
func raftConfig(id raft.ServerID, timeout time.Duration) *raft.Config {
	cfg := raft.DefaultConfig()
	cfg.LocalID, cfg.Logger = id, hclog.NewNullLogger()
	if timeout > 0 {
		cfg.HeartbeatTimeout, cfg.ElectionTimeout, cfg.LeaderLeaseTimeout = timeout, timeout, timeout
		cfg.CommitTimeout = 10 * time.Millisecond
	}
	return cfg
}

func startRaft(n *network, timeout time.Duration, logs []*arrivals) cluster {
	ctx, stop := context.WithCancel(context.Background())
	c := &raftCluster{stop: stop}
	var servers []raft.Server
	for i := range logs {
		cfg := &raft.NetworkTransportConfig{
			Stream: tcpStreams{must(net.Listen("tcp", n.host(i+1)+":0"))}, MaxPool: 3, Timeout: 10 * time.Second, Logger: hclog.NewNullLogger(),
		}
		if timeout > 0 {
			cfg.MaxRPCsInFlight = 16
		}
		c.transports = append(c.transports, raft.NewNetworkTransportWithConfig(cfg))
		servers = append(servers, raft.Server{ID: raft.ServerID(fmt.Sprint(i)), Address: c.transports[i].LocalAddr()})
	}
	for i, log := range logs {
		store, snapshots, cfg := raft.NewInmemStore(), raft.NewDiscardSnapshotStore(), raftConfig(servers[i].ID, timeout)
		check(raft.BootstrapCluster(cfg, store, store, snapshots, c.transports[i], raft.Configuration{Servers: servers}))
		node := must(raft.NewRaft(cfg, watchedMachine{log}, watchedStore{store, log}, store, snapshots, c.transports[i]))
		c.nodes = append(c.nodes, node)
		go c.propose(ctx, node)
	}
	// An outdated request is refused, and leaves a connection open for the election. Ours are open too.
	inLanes(len(logs)*len(logs), len(logs)*len(logs), func(pair int) {
		if from, to := pair/len(logs), pair%len(logs); from != to {
			request := &raft.AppendEntriesRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}}
			check(c.transports[from].AppendEntries(servers[to].ID, servers[to].Address, request, new(raft.AppendEntriesResponse)))
		}
	})
	return c
}

func (c *raftCluster) propose(ctx context.Context, node *raft.Raft) {
	ticks := time.NewTicker(tick)
	for {
		select {
		case <-ctx.Done():
			return
		case elected := <-node.LeaderCh():
			if !elected {
				c.demotions.Add(1)
			}
		case <-ticks.C:
		}
		if node.State() == raft.Leader {
			node.Apply(make([]byte, 20), 0)
		}
	}
}

func (c *raftCluster) leader() int {
	return slices.IndexFunc(c.nodes, func(node *raft.Raft) bool { return node.State() == raft.Leader })
}

func (c *raftCluster) leadersLost() int { return int(c.demotions.Load()) }

func (c *raftCluster) close() {
	c.stop()
	for i, node := range c.nodes {
		node.Shutdown()
		_ = c.transports[i].Close()
	}
}

// tcpStreams dials from the node's own address, so that it can be unplugged.
type tcpStreams struct{ net.Listener }

func (s tcpStreams) Dial(to raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	dialer := net.Dialer{Timeout: timeout, LocalAddr: &net.TCPAddr{IP: s.Addr().(*net.TCPAddr).IP}}
	return dialer.Dial("tcp", string(to))
}

// watchedStore counts an entry as a frame when it arrives, before it is committed.
type watchedStore struct {
	*raft.InmemStore
	log *arrivals
}

func (s watchedStore) StoreLogs(entries []*raft.Log) error {
	s.log.frame(0)
	return s.InmemStore.StoreLogs(entries)
}

type watchedMachine struct{ log *arrivals }

func (m watchedMachine) Apply(*raft.Log) any               { m.log.confirm(); return nil }
func (watchedMachine) Snapshot() (raft.FSMSnapshot, error) { return nil, errors.ErrUnsupported }
func (watchedMachine) Restore(io.ReadCloser) error         { return errors.ErrUnsupported }
