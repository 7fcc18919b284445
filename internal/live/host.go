package live

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
)

// Host opens a room.
func (n *Node) Host(options HostOptions, player Player) (*Room, error) {
	settings, err := options.Settings(player)
	if err != nil {
		return nil, err
	}
	plan, err := n.PlanFor(options, player, random64())
	if err != nil {
		return nil, err
	}
	if options.Internet || n.cfg.Internet {
		n.EnterInternet(n.ctx) // The first invite should work.
	}
	settings.ID = n.freeID()
	settings.Invitation, settings.Kinship = randomSecret(), randomSecret()
	former, phonesMayPlayOn := n.formerRoom(settings, options, player)
	if phonesMayPlayOn {
		settings.ID, settings.Invitation = former.ID, cmp.Or(former.Invitation, settings.Invitation)
	}
	r := newRoom(n, settings.ID, player, setup.Secret(player.Password, settings.ID))
	return n.startRoom(r, func(cfg member.Config, journal member.Listener) (p *member.Member, err error) {
		if phonesMayPlayOn {
			p, err = member.HostApart(cfg, journal, n.local(), settings, plan, options.Prepare, former.Members)
		} else {
			p, err = member.Host(cfg, journal, n.local(), settings, plan, options.Prepare)
		}
		if err == nil {
			p.Objects().Restore(options.Objects)
		}
		return p, err
	})
}

// PlayBots opens a room in which bots fill the other seats, so that its match starts at once.
func (n *Node) PlayBots(game string, options HostOptions, player Player) (*Room, error) {
	choice, err := n.AgainstBots(game)
	if err != nil {
		return nil, err
	}
	options.Choice, player.Watch = choice, false
	return n.Host(options, player)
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
	if n.cfg.Journal != nil {
		r.journal = n.cfg.Journal(r)
	}
	var err error
	r.peer, err = begin(member.Config{
		Applicant: wire.Applicant{
			Contact: wire.Contact{Key: n.machine.Key, Addrs: n.endpoint().Addrs()},
			Name:    player.Name, Priority: player.Priority, Watch: player.Watch, Bot: player.Bot, AwaitsPage: player.AwaitsPage,
		},
		Catalog: n.Find, ModuleBytes: n.moduleBytes, Seed: random64(), FlagTicks: n.cfg.FlagTicks,
		Far:      func(key string) bool { return !n.endpoint().Link(key).Nearby },
		Password: r.password, Entropy: sha256.Sum256([]byte(randomSecret())),
		Machine: n.machine,
	}, r.journal)
	if err != nil {
		r.end(err)
		return nil, err
	}
	r.carrier = seat.Carry(r.peer, (*driver)(r))
	if len(n.identities) > 1 {
		r.carrier.Greet("new_key", newKeyNews)
	}
	if r.marker != nil {
		r.peer.AddListener(r.marker)
	}
	r.Seat = &Seat{room: r, seat: r.carrier.Own()}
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
