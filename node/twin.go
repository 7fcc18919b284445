package node

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/transport"
)

// A twin is a running peer with this node's key: its data folder was copied.
// A room would take each for the other's restart, so the one in no room moves
// on to its folder's next key. The first stays on disk, and is tried again next time.

const (
	// maxTwins bounds the keys that one join tries.
	maxTwins = 4
	// twinPatience is how long a join by invite waits to hear of a twin.
	twinPatience = 600 * time.Millisecond
	newKeyNews   = "another running peer has this data folder's key, as when a folder is copied, so this one took a new key"
)

type keyring struct {
	// keyMu is held while the key changes, and while a room starts.
	keyMu sync.Mutex
	// identities has the key in use last. The others are held so as not to be taken again.
	identities []*identity.Identity
}

// avoidingTwins repeats a join under a new key for as long as it meets a twin.
func (n *Node) avoidingTwins(join func() (*Room, error)) (*Room, error) {
	for range maxTwins {
		key := n.endpoint().Key()
		r, err := join()
		keyChanged := err != nil && key != n.endpoint().Key()
		if !errors.Is(err, transport.ErrTwin) && !keyChanged {
			return r, err
		}
		if err := n.leaveKey(key); err != nil {
			return nil, err
		}
	}
	return nil, errorf("joined", "running peers have this data folder's keys; use another data folder")
}

// checkTwin fails with transport.ErrTwin if a twin answers at one of the addresses.
func (n *Node) checkTwin(ctx context.Context, addrs []string) error {
	if endpoint := n.Endpoint(); endpoint != nil && endpoint.FindTwin(ctx, addrs) {
		return transport.ErrTwin
	}
	return nil
}

// askAboutTwin is checkTwin where the first of some members to answer says that this key is.
func (n *Node) askAboutTwin(ctx context.Context, members []wire.Contact) error {
	if n.cfg.DataDir == "" || len(members) == 0 {
		return nil
	}
	asking, cancel := context.WithTimeout(ctx, twinPatience)
	defer cancel()
	answers := make(chan []string, len(members))
	for _, m := range members {
		n.endpoint().Learn(m.Key, m.Addrs)
		go func() {
			if info, err := n.ask(asking, m.Key, ""); err == nil {
				answers <- info.Asker
			}
		}()
	}
	select {
	case addrs := <-answers:
		cancel()
		return n.checkTwin(ctx, addrs)
	case <-asking.Done():
		return nil
	}
}

// leaveKey listens afresh under another key, unless that has been done already.
func (n *Node) leaveKey(key string) error {
	n.keyMu.Lock()
	defer n.keyMu.Unlock()
	switch {
	case n.endpoint().Key() != key || n.ctx.Err() != nil:
		return nil
	case len(n.allRooms()) > 0:
		return errorf("joined", "another running peer has this node's key; leave its other rooms, or use another data folder")
	}
	id, err := identity.Open(n.cfg.DataDir)
	if err != nil {
		return err
	}
	_ = n.endpoint().Close() // The new one may need its port.
	if err := n.listenAs(id); err != nil {
		return errors.Join(err, id.Close())
	}
	n.cfg.Log.Warn().Msg(newKeyNews)
	n.directoryMu.Lock()
	defer n.directoryMu.Unlock()
	n.neighbours = nil
	return nil
}
