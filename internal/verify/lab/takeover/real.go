package takeover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/node"
)

// runOnSockets gives each peer a node and a socket of its own, in this process.
// The crash pulls the coordinator's plug: nothing more that it sends arrives.
func runOnSockets(ctx context.Context, t trial) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	rooms := make([]*node.Room, t.players)
	var closing sync.WaitGroup
	defer closing.Wait()
	for i := range rooms {
		n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{bomber.Type()}, NoQueue: true, Hooks: node.Hooks{FlagTicks: t.flagTicks}})
		if err != nil {
			return 0, err
		}
		defer closing.Go(func() { _ = n.Close() })
		player := node.Player{Name: fmt.Sprint("p", i+1)}
		if i == 0 {
			rooms[i], err = n.Host(node.RoomConfig{Game: "bomber", Players: t.players, Failover: t.strategy.String()}, player)
		} else {
			rooms[i], err = n.Join(ctx, rooms[0].Invite(), player)
		}
		if err != nil {
			return 0, err
		}
		n.Endpoint().SetFaults(transport.Faults{Delay: 2 * t.link})
	}
	victim := -1
	for settling := 4 * time.Second; victim < 0; settling = time.Second {
		if !pass(ctx, settling) {
			return 0, errUnsettled
		}
		victim = slices.IndexFunc(rooms, func(r *node.Room) bool {
			s := r.Summary()
			return s.Leading && s.Steady && s.Voters == t.players
		})
	}
	return pullPlug(ctx, rooms[victim], slices.Delete(slices.Clone(rooms), victim, victim+1), t.phase)
}

func pullPlug(ctx context.Context, victim *node.Room, survivors []*node.Room, phase time.Duration) (time.Duration, error) {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	gaps := make([]time.Duration, len(survivors))
	var watchers sync.WaitGroup
	for i, r := range survivors {
		watchers.Go(func() { gaps[i] = longestGap(watching, r) })
	}
	frames := victim.Subscribe(node.KindFrame)
	defer frames.Close()
	for range 4 {
		if _, err := frames.Next(ctx); err != nil {
			return 0, err
		}
	}
	pass(ctx, phase)
	var others []string
	for _, r := range survivors {
		others = append(others, r.Node().Endpoint().Key())
	}
	epoch := victim.Status().Epoch
	victim.Node().Endpoint().SetFaults(transport.Faults{Block: others})
	pass(ctx, watchFor)
	stop()
	watchers.Wait()
	if survivors[0].Status().Epoch == epoch {
		return 0, errors.New("nobody took over")
	}
	return slices.Max(gaps), nil
}

func longestGap(ctx context.Context, r *node.Room) (longest time.Duration) {
	frames := r.Subscribe(node.KindFrame)
	defer frames.Close()
	for last := time.Now(); ; last = time.Now() {
		_, err := frames.Next(ctx)
		if longest = max(longest, time.Since(last)); err != nil {
			return longest
		}
	}
}

// pass lets the experiment's time go by, and reports whether ctx outlasted it.
func pass(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
