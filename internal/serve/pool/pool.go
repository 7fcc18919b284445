// Package pool keeps rooms for whoever asks for a game: it finds one with a
// free seat or opens one, and frees those that are empty.
package pool

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/node"
)

const sweepEvery = 500 * time.Millisecond

// Config says which rooms a pool opens.
type Config struct {
	// Games has the options of a new room, by the name that joiners ask for.
	Games map[string]node.RoomConfig
	// Reopen, unless nil, returns the options of a game's only room, which may carry on a world that was saved.
	Reopen func(node.RoomConfig) (node.RoomConfig, error)
	// Player is the server. It always watches.
	Player   node.Player
	MaxRooms int
	Log      zerolog.Logger
}

// A Pool is a node.Pool. It places nobody before Start.
type Pool struct {
	mu        sync.Mutex
	cfg       Config
	node      *node.Node
	instances []*instance // oldest first
	opened    int
	// freed has the last room of each game that was let go, and may still be saving.
	freed map[string]*node.Room
}

type instance struct {
	room *node.Room
	game string
}

// New returns a pool for node.Hooks.
func New() *Pool { return &Pool{freed: map[string]*node.Room{}} }

// Games lists what may be asked for.
func (p *Pool) Games() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.cfg.Games))
}

// Start rejoins the rooms that a node was in when it last stopped. Then it opens
// rooms on the node, and frees empty ones, until ctx ends.
func (p *Pool) Start(ctx context.Context, n *node.Node, cfg Config) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cfg.Player.Watch, cfg.Player.Bot = true, true
	p.node, p.cfg = n, cfg
	p.rejoin()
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

func (p *Pool) rejoin() {
	for _, b := range p.node.Bookmarks() {
		if len(p.instances) >= p.cfg.MaxRooms {
			return
		}
		r, err := p.node.Rejoin(b, p.cfg.Player)
		if err != nil {
			p.cfg.Log.Warn().Err(err).Str("name", b.Name).Msg("a room cannot be rejoined")
			continue
		}
		p.cfg.Log.Info().Str("name", b.Name).Msg("rejoining a room")
		p.instances = append(p.instances, &instance{room: r, game: b.Game})
		// New rooms are numbered on from the old.
		number, _ := strconv.Atoi(b.Name[strings.LastIndex(b.Name, "-")+1:])
		p.opened = max(p.opened, number)
	}
}

// Place gives a key the room in which it has a place or a promise, or else the
// oldest with a free seat, or else a new one.
func (p *Pool) Place(game, key string) *node.Room {
	p.mu.Lock()
	defer p.mu.Unlock()
	var chosen *instance
	for _, in := range p.instances {
		if in.game != game {
			continue
		}
		known, free := in.room.Vacancy(game, key)
		if known || in.room.Expects(key) {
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
	chosen.room.Reserve(key)
	return chosen.room
}

func (p *Pool) open(game string) *instance {
	options, pooled := p.cfg.Games[game]
	if !pooled || len(p.instances) >= p.cfg.MaxRooms || p.node.UplinkFull() {
		return nil
	}
	p.opened++
	options.Pooled = true
	options.Name = fmt.Sprintf("%.100s-%d", game, p.opened)
	r, err := p.host(game, options)
	if err != nil {
		p.cfg.Log.Warn().Err(err).Str("game", game).Msg("no room could be opened")
		return nil
	}
	p.cfg.Log.Info().Str("name", options.Name).Msg("room opened")
	in := &instance{room: r, game: game}
	p.instances = append(p.instances, in)
	return in
}

func (p *Pool) host(game string, options node.RoomConfig) (_ *node.Room, err error) {
	if p.cfg.Reopen != nil && !slices.ContainsFunc(p.instances, func(in *instance) bool { return in.game == game }) {
		if last := p.freed[game]; last != nil {
			<-last.Done()
		}
		// A new world would come to replace the one that cannot be read.
		if options, err = p.cfg.Reopen(options); err != nil {
			return nil, err
		}
	}
	return p.node.Host(options, p.cfg.Player)
}

func (p *Pool) sweep(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.instances = slices.DeleteFunc(p.instances, func(in *instance) bool {
		rejoining := !in.room.Entered() && in.room.Err() == nil
		used := rejoining || in.room.InUse(now)
		if !used {
			p.cfg.Log.Info().Str("game", in.game).Err(in.room.Err()).Msg("room freed")
			p.freed[in.game] = in.room
			go in.room.Leave()
		}
		return !used
	})
}
