package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
	"github.com/understudy/understudy/internal/net/transport"
)

const (
	// SearchTime is how long a search of the LAN waits for a first room.
	SearchTime = 3500 * time.Millisecond
	// settleTime is how much longer it waits to see whether there is a second.
	settleTime = 300 * time.Millisecond
	// reachTime bounds finding a room, so that a dead address is named promptly.
	reachTime = 4200 * time.Millisecond
	// relayTime is how long a relay may keep a start or a join waiting.
	relayTime = 2 * time.Second
)

var errNoPassword = errorf("password", "this room needs a password")

// ManyRooms is the error of a join that matches several.
type ManyRooms struct {
	Rooms []Found
}

func (e *ManyRooms) Error() string {
	names := make([]string, min(len(e.Rooms), 8))
	for i := range names {
		names[i] = fmt.Sprintf("%q at %s", e.Rooms[i].Name, e.Rooms[i].Addr)
	}
	return fmt.Sprintf("%d rooms were found (%s); join one as ROOM or HOST:PORT/ROOM", len(e.Rooms), strings.Join(names, ", "))
}

// Unwrap gives the error its code.
func (e *ManyRooms) Unwrap() error { return errorf("many_rooms", "%v", e) }

// Join blocks until this node is in a room. target is an invite,
// HOST[:PORT] of any member, HOST[:PORT]/ROOM or /GAME where that has several,
// the name of a room on the LAN, or "" for the only one there.
func (n *Node) Join(ctx context.Context, target string, player Player) (*Room, error) {
	if err := player.Check(); err != nil {
		return nil, err
	}
	return n.avoidingTwins(func() (*Room, error) { return n.joinTarget(ctx, strings.TrimSpace(target), player) })
}

func (n *Node) joinTarget(ctx context.Context, target string, player Player) (*Room, error) {
	if invite.Looks(target) {
		return n.joinInvite(ctx, target, player)
	}
	if page, err := url.Parse(target); err == nil && page.Scheme == "http" && page.Host != "" {
		return nil, errorf("unreachable", "that is the address of a page; open it in a browser, or join %s", page.Hostname())
	}
	found, err := n.locate(ctx, target)
	if err != nil {
		return nil, err
	}
	return n.joinFound(ctx, found, player)
}

// JoinFound enters a room that Browse gave.
func (n *Node) JoinFound(ctx context.Context, f Found, player Player) (*Room, error) {
	if err := player.Check(); err != nil {
		return nil, err
	}
	key := n.endpoint().Key()
	return n.avoidingTwins(func() (*Room, error) {
		if n.endpoint().Key() != key {
			n.discover() // The new endpoint has yet to learn where the members are.
			f.twinAt = nil
		}
		return n.joinFound(ctx, f, player)
	})
}

func (n *Node) joinFound(ctx context.Context, f Found, player Player) (*Room, error) {
	if err := n.checkTwin(ctx, f.twinAt); err != nil {
		return nil, err
	}
	if f.needsInvite() {
		return nil, errNeedsInvite
	}
	if !f.Locked {
		player.Password = ""
	} else if player.Password == "" {
		return nil, errNoPassword
	}
	contacts := make([]wire.Contact, len(f.keys))
	for i, key := range f.keys {
		contacts[i].Key = key
	}
	return n.enter(ctx, f.ID, "", contacts, player)
}

func (n *Node) joinInvite(ctx context.Context, text string, player Player) (*Room, error) {
	inv, err := invite.Parse(text)
	if err != nil {
		return nil, errorf("invite", "%v", err)
	}
	for _, relay := range inv.Relays {
		if err := n.endpoint().AddRelay(relay); err != nil {
			n.cfg.Log.Warn().Err(err).Msg("the invite's relay cannot be used")
		}
	}
	// A relay finds a member whatever its addresses were when the invite was made.
	var circuits []string
	for _, relay := range n.endpoint().AwaitRelays(ctx, relayTime) {
		if circuit := relay.Circuit(); circuit != "" {
			circuits = append(circuits, circuit)
		}
	}
	var contacts []wire.Contact
	for _, m := range inv.Members {
		if m.Key != n.endpoint().Key() {
			contacts = append(contacts, wire.Contact{Key: m.Key, Addrs: append(m.Addrs, circuits...)})
		} else if err := n.checkTwin(ctx, m.Addrs); err != nil {
			return nil, err
		}
	}
	if err := n.awaitPunch(ctx, inv, contacts); err != nil {
		return nil, err
	}
	if err := n.askAboutTwin(ctx, contacts); err != nil {
		return nil, err
	}
	r, err := n.enter(ctx, inv.Room, string(inv.Secret), contacts, player)
	switch failure := (*member.Error)(nil); {
	case !errors.As(err, &failure):
	case failure.Code == "unreachable" && !slices.ContainsFunc(contacts, func(c wire.Contact) bool { return n.endpoint().Link(c.Key).Connected }):
		return nil, n.whyUnreachable(inv)
	case failure.Code == "unreachable":
		return nil, errorf("unreachable", "a member named in the invite is running, but has left the room or lost its coordinator; ask for a new invite")
	case failure.Code == "password" && len(inv.Secret) > 0:
		return nil, errorf("invite", "the room has had a new invite since a player was removed; ask for that")
	case failure.Code == "password" && player.Password == "":
		return nil, errNoPassword
	}
	return r, err
}

// enter shows the invitation or, if that is "", the player's password.
func (n *Node) enter(ctx context.Context, id uint64, invitation string, contacts []wire.Contact, player Player) (*Room, error) {
	if len(contacts) == 0 {
		return nil, errorf("unreachable", "there is no member to ask")
	}
	if invitation != "" {
		player.Password = "" // It goes unchecked, so others' must not be checked by it.
	}
	r, err := n.startRoom(newRoom(n, id, player, setup.Secret(player.Password, id)), func(cfg member.Config, journal member.Listener) (*member.Member, error) {
		return member.Join(cfg, journal, n.local(), id, passFrom(invitation, cfg.Key), contacts), nil
	})
	if err != nil {
		return nil, err
	}
	select {
	case <-r.entered:
		r.awaitStateRoom(ctx)
		r.awaitRegion(ctx)
		return r, nil
	case <-r.done:
		if err := r.Err(); err != nil {
			return nil, err
		}
		return nil, errorf("closed", "the node closed while joining")
	case <-ctx.Done():
		r.Leave()
		return nil, ctx.Err()
	}
}

func passFrom(invitation, key string) []byte {
	if invitation == "" {
		return nil
	}
	return room.Pass(invitation, key)
}

func sameName(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }

func looksLikeAddress(target string) bool {
	host, _, _ := strings.Cut(target, "/")
	_, notIP := netip.ParseAddr(strings.Trim(host, "[]"))
	_, port, notHostPort := net.SplitHostPort(host)
	return notIP == nil || host == "localhost" || notHostPort == nil && port != "" && strings.Trim(port, "0123456789") == ""
}

func (n *Node) locate(ctx context.Context, target string) (Found, error) {
	ctx, cancel := context.WithTimeout(ctx, reachTime)
	defer cancel()
	if looksLikeAddress(target) {
		return n.locateAt(ctx, target)
	}
	named := func(rooms []Found) []Found {
		return slices.DeleteFunc(rooms, func(f Found) bool { return target != "" && !sameName(f.Name, target) })
	}
	// A word with a dot may be a room or a host. Only then is DNS asked.
	limit, maybeHost := SearchTime, strings.Contains(target, ".") && !strings.Contains(target, " ")
	if maybeHost {
		limit = time.Second
	}
	rooms := named(n.Search(ctx, limit, func(rooms []Found) bool { return len(named(rooms)) > 0 }))
	if len(rooms) > 0 && target == "" {
		rooms = n.Search(ctx, settleTime, nil)
	}
	switch {
	case len(rooms) == 1:
		return rooms[0], nil
	case len(rooms) > 1:
		return Found{}, &ManyRooms{rooms}
	case maybeHost:
		return n.locateAt(ctx, target)
	case target != "":
		return Found{}, errorf("no_room", "no room named %q was found on the LAN; run understudy rooms, or join by address as HOST:PORT", target)
	}
	return Found{}, errorf("no_room", "no room was found on the LAN; join by address as HOST:PORT, or run understudy doctor")
}

func (n *Node) locateAt(ctx context.Context, target string) (Found, error) {
	addr, wanted, _ := strings.Cut(target, "/")
	key, err := n.endpoint().Probe(ctx, addr)
	if errors.Is(err, transport.ErrTwin) {
		return Found{}, err
	} else if err != nil {
		return Found{}, errorf("unreachable", "%v", err)
	}
	info, err := n.ask(ctx, key, plain.Cut(wanted, wire.MaxText))
	if err == nil && wanted == "" && len(info.Pools) == 1 {
		wanted = info.Pools[0]
		info, err = n.ask(ctx, key, wanted)
	}
	switch {
	case err != nil:
		return Found{}, errorf("unreachable", "the program at address %s does not say which rooms it has; check that it is understudy", addr)
	case info.Version != wire.Version:
		return Found{}, errorf("version", "the peer at %s speaks protocol version %d and this one speaks %d; run the same release on both", addr, info.Version, wire.Version)
	case wanted == "" && len(info.Pools) > 0:
		return Found{}, errorf("game", "%s serves several games; join %s/GAME with one of %s", addr, addr, plain.Text(strings.Join(info.Pools, ", ")))
	}
	var rooms []Found
	for _, l := range info.Rooms {
		if wanted == "" || sameName(l.Name, wanted) || strings.EqualFold(l.Game, wanted) {
			rooms = append(rooms, found(l, key, addr, info.Asker))
		}
	}
	switch {
	case len(rooms) == 1:
		return rooms[0], nil
	case len(rooms) > 1:
		return Found{}, &ManyRooms{rooms}
	case slices.Contains(info.Pools, wanted):
		return Found{}, errorf("full", "%s is full, and can open no more rooms of %s; try again later", addr, wanted)
	case wanted != "" && len(info.Pools) > 0:
		return Found{}, errorf("game", "%s has no room or game named %q; it serves %s", addr, wanted, plain.Text(strings.Join(info.Pools, ", ")))
	case wanted != "":
		return Found{}, errorf("game", "%s has no room or game named %q; run understudy rooms", addr, wanted)
	}
	return Found{}, errorf("no_room", "the peer at address %s is in no room; host one there first", addr)
}
