package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/secrets"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
)

// Host opens a room, with this node as its first coordinator. It may block to
// compile a module, for a tick or two in a state room, and for up to 12 s to
// enter the public network.
func (n *Node) Host(cfg RoomConfig, player Player) (*Room, error) {
	settings, err := cfg.settings(player)
	if err != nil {
		return nil, err
	}
	plan, err := n.planFor(cfg, player)
	if err != nil {
		return nil, err
	}
	if cfg.Internet || n.cfg.Internet {
		n.EnterInternet(n.ctx) // The first invite should work.
	}
	settings.ID = n.freeID()
	settings.Invitation, settings.Kinship = randomSecret(), randomSecret()
	former, othersMayPlayOn := n.formerRoom(settings, cfg, player)
	if othersMayPlayOn {
		settings.ID, settings.Invitation = former.ID, cmp.Or(former.Invitation, settings.Invitation)
	}
	saved := cmp.Or(cfg.Saved, &Saved{})
	r := newRoom(n, settings.ID, player, setup.Secret(player.Password, settings.ID))
	if r.marker != nil {
		r.marker.former = former.Members
	}
	restore := saved.Restore
	if plan.Game.Regions != "" && restore == nil {
		restore = func(state *room.State) error { return state.BeginEmpty(nil) }
	}
	r, err = n.startRoom(r, func(cfg member.Config, journal member.Listener) (p *member.Member, err error) {
		r.foyer.Founds, r.foyer.Saved = true, saved.World
		if othersMayPlayOn {
			p, err = member.HostApart(cfg, journal, n.local(), settings, plan, restore, former.Members)
		} else {
			p, err = member.Host(cfg, journal, n.local(), settings, plan, restore)
		}
		if err == nil {
			p.Objects().Restore(saved.Objects)
		}
		return p, err
	})
	if err == nil {
		r.awaitStateRoom(n.ctx)
		r.awaitRegion(n.ctx)
	}
	return r, err
}

// planFor returns the plan of a new room, and checks that its host can play it.
func (n *Node) planFor(cfg RoomConfig, host Player) (plan room.Plan, err error) {
	if cfg.Saved == nil {
		plan, err = n.catalog.Plan(cfg.Choice(), random64())
	} else {
		plan, err = n.catalog.SavedPlan(cfg.Saved.Plan)
	}
	if err != nil {
		return plan, err
	}
	if t, err := n.catalog.Find(plan.Game); err == nil && host.Bot && !host.Watch && t.NewBot == nil {
		return plan, setup.Refuse("bot", "", "%s has no built-in bot", t.Name)
	}
	return plan, nil
}

// awaitStateRoom waits for a state room's match, which starts by itself, so that the first Poll has a seat.
func (r *Room) awaitStateRoom(ctx context.Context) {
	const openingTime = 5 * time.Second // It usually takes two ticks.
	if now := r.Summary(); !now.HasObjects || now.Match > 0 || now.Digest != "" || r.player.AwaitsPage || r.Status().Me().Seat < 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, openingTime)
	defer cancel()
	_ = r.Await(ctx, func() bool { return r.Summary().Playing }) // If the room has ended, Next says why.
}

// PlayBots opens a room in which bots fill all the seats but one, so that its
// match starts at once. It ignores the options, players and bots of cfg.
func (n *Node) PlayBots(cfg RoomConfig, player Player) (*Room, error) {
	choice, err := n.catalog.AgainstBots(cfg.Game)
	if err != nil {
		return nil, err
	}
	cfg.Options, cfg.Players, cfg.Bots, player.Watch = nil, choice.Players, choice.Bots, false
	return n.Host(cfg, player)
}

func (n *Node) freeID() uint64 {
	n.mu.RLock()
	defer n.mu.RUnlock()
	for {
		if id := random64(); n.rooms[room.Tag(id)] == nil {
			return id
		}
	}
}

func randomSecret() string {
	secret := make([]byte, invite.SecretSize)
	_, _ = rand.Read(secret) // It never fails.
	return string(secret)
}

// startRoom registers a room and sets its peer going.
func (n *Node) startRoom(r *Room, begin func(member.Config, member.Listener) (*member.Member, error)) (*Room, error) {
	player := r.player
	n.keyMu.Lock()
	defer n.keyMu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := n.register(r); err != nil {
		return nil, err
	}
	if n.cfg.Hooks.Journal != nil {
		r.journal = n.cfg.Hooks.Journal(r)
	}
	var cfg member.Config
	r.foyer, cfg = regions.NewFoyer(member.Config{
		Applicant: wire.Applicant{
			Contact: wire.Contact{Key: n.machine.Key, Addrs: n.endpoint().Addrs()},
			Name:    player.Name, Priority: player.Priority, Watch: player.Watch, Bot: player.Bot, AwaitsPage: player.AwaitsPage,
		},
		Catalog: n.catalog.Find, ModuleBytes: n.moduleBytes, Seed: random64(), FlagTicks: n.cfg.Hooks.FlagTicks,
		Far:      func(key string) bool { return !n.endpoint().Link(key).Nearby },
		Password: r.password, Entropy: sha256.Sum256([]byte(randomSecret())),
		Machine: n.machine, DeviceSeed: secrets.DeviceSeed(n.identities[len(n.identities)-1].PrivateKey().Seed()),
	}, (*driver)(r))
	var err error
	if r.peer, err = begin(cfg, r.journal); err != nil {
		r.end(err)
		return nil, err
	}
	r.carrier = seat.Carry(r.peer, (*driver)(r))
	r.foyer.Attach(r.peer, r.carrier)
	if _, err := r.foyer.Advance(n.local()); err != nil {
		r.end(err)
		return nil, err
	}
	if len(n.identities) > 1 {
		r.carrier.Greet("new_key", newKeyNews)
	}
	if r.marker != nil {
		r.peer.AddListener(r.marker)
	}
	r.own, r.visitor, r.carrier.Notice = r.carrier.Own(), r.carrier.Visitor(), n.notice
	r.noteEntry()
	r.timer = time.AfterFunc(0, r.onTimer)
	go n.discover()
	return r, nil
}

func (n *Node) register(r *Room) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	other := n.rooms[room.Tag(r.id)]
	switch {
	case n.closed:
		return errorf("closed", "the node is closed")
	case other != nil && other.id == r.id:
		return errorf("joined", "this node is in that room already")
	case other != nil:
		return errorf("joined", "this node is in another room with the same number; join from a second node")
	case len(n.rooms) >= MaxRooms:
		return errorf("full", "this node is in %d rooms, which is the limit", MaxRooms)
	}
	n.rooms[room.Tag(r.id)] = r
	return nil
}
