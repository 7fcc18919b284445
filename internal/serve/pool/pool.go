// Package pool keeps rooms for whoever asks for a game: it finds one with a
// free seat or opens one, and frees those that are empty.
package pool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/live"
)

const (
	// reserveTime is how long a seat waits for the key that it was promised to.
	reserveTime = 10 * time.Second
	sweepEvery  = 500 * time.Millisecond
)

// Config says which rooms a pool opens.
type Config struct {
	// Games has the options of a new room, by the name that joiners ask for.
	Games map[string]live.HostOptions
	// Player is the server. It always watches.
	Player   live.Player
	MaxRooms int
	Log      zerolog.Logger
}

// A Pool is a live.Pool. It places nobody before Start.
type Pool struct {
	mu        sync.Mutex
	cfg       Config
	node      *live.Node
	instances []*instance // oldest first
	opened    int
}

type instance struct {
	room     *live.Room
	game     string
	reserved map[string]promise // by key
}

// A promise of a seat is taken up when its key joins as a member later than after.
type promise struct {
	asked time.Time
	after wire.Member
}

// New returns a pool for live.Config.
func New() *Pool { return &Pool{} }

// Games lists what may be asked for.
func (p *Pool) Games() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.cfg.Games))
}

// Start opens rooms on a node, and frees empty ones, until ctx ends.
func (p *Pool) Start(ctx context.Context, node *live.Node, cfg Config) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cfg.Player.Watch, cfg.Player.Bot = true, true
	p.node, p.cfg = node, cfg
	go func() {
		ticker := time.NewTicker(sweepEvery)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				p.sweep(now)
			case <-ctx.Done():
				return
			}
		}
	}()
}

// Place gives a key the room in which it has a place or a promise, or else the
// oldest with a free seat, or else a new one.
func (p *Pool) Place(game, key string) *live.Room {
	p.mu.Lock()
	defer p.mu.Unlock()
	var chosen *instance
	for _, in := range p.instances {
		if in.game != game {
			continue
		}
		known, free := in.offer(key)
		if known {
			chosen = in
			break
		}
		if free && chosen == nil {
			chosen = in
		}
	}
	if chosen == nil {
		if chosen = p.open(game); chosen == nil {
			return nil
		}
	}
	chosen.room.Inspect(func(self *peer.Peer) { chosen.reserved[key] = promise{time.Now(), memberOf(self.State(), key)} })
	return chosen.room
}

func (p *Pool) open(game string) *instance {
	options, pooled := p.cfg.Games[game]
	if !pooled || len(p.instances) >= p.cfg.MaxRooms {
		return nil
	}
	p.opened++
	options.Room = fmt.Sprintf("%.100s-%d", game, p.opened)
	r, err := p.node.Host(options, p.cfg.Player)
	if err != nil {
		p.cfg.Log.Warn().Err(err).Str("game", game).Msg("no room could be opened")
		return nil
	}
	p.cfg.Log.Info().Str("name", options.Room).Msg("room opened")
	in := &instance{room: r, game: game, reserved: map[string]promise{}}
	p.instances = append(p.instances, in)
	return in
}

// offer reports whether a key belongs here already, and whether a newcomer would get a seat.
func (in *instance) offer(key string) (known, free bool) {
	in.room.Inspect(func(p *peer.Peer) {
		s := p.State()
		if s.Game.Name != in.game || slices.Contains(s.Banned, key) {
			return
		}
		in.settle(s)
		_, known = in.reserved[key]
		known = known || s.SessionOf(room.Player, key) != nil
		wanted := len(in.reserved)
		for _, x := range s.Sessions {
			if _, returning := in.reserved[x.Owner]; !returning && x.Kind != room.HouseBot && (x.Seat >= 0 || x.Queued != 0) {
				wanted++
			}
		}
		// A room that is cut off admits nobody, and a fork's matches are unrated.
		sound := s.Branch == 0 && p.Node().Stalled() < time.Second
		free = sound && (s.Match.Over || s.DropIn) && wanted < s.Seats-s.Bots && !s.Full(key)
	})
	return known, free
}

// settle ends the promises that have been taken up.
func (in *instance) settle(s *room.State) {
	maps.DeleteFunc(in.reserved, func(key string, p promise) bool {
		return s.SessionOf(room.Player, key) != nil && !s.SessionOf(room.Player, key).Away || memberOf(s, key) > p.after
	})
}

func memberOf(s *room.State, key string) wire.Member {
	if m := s.MemberByKey(key); m != nil {
		return m.ID
	}
	return 0
}

func (p *Pool) sweep(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.instances = slices.DeleteFunc(p.instances, func(in *instance) bool {
		maps.DeleteFunc(in.reserved, func(_ string, p promise) bool { return now.Sub(p.asked) > reserveTime })
		used := false
		in.room.Inspect(func(self *peer.Peer) {
			s := self.State()
			in.settle(s)
			// A leaver is still owed the confirmation that lets it go.
			used = len(in.reserved) > 0 || len(s.Voters) > 1 ||
				slices.ContainsFunc(s.Sessions, func(x *room.Session) bool {
					return x.Kind == room.Guest || x.Kind == room.Player && x.Carrier != self.Self()
				})
		})
		if !used {
			p.cfg.Log.Info().Str("game", in.game).Err(in.room.Err()).Msg("room freed")
			go in.room.Leave()
		}
		return !used
	})
}
