package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
	"github.com/understudy/understudy/internal/net/transport"
)

// ExposureNotice says what using the public network gives away.
const ExposureNotice = "Strangers' relays see your IP address and whom you call, but not the room"

// noticeTime is how long screens show it.
const noticeTime = 12 * time.Second

// internet is a node's use of the public network.
type internet struct {
	internetMu  sync.Mutex
	internetErr error // why it has no public relay, though it has asked
	noticedAt   time.Time
}

// EnterInternet has the node use the public network from now on. It blocks for up
// to 12 s the first time. Reach tells how it went.
func (n *Node) EnterInternet(ctx context.Context) {
	if endpoint := n.Endpoint(); endpoint != nil {
		err := endpoint.EnterInternet(ctx)
		n.internetMu.Lock()
		defer n.internetMu.Unlock()
		n.internetErr = err
	}
}

// Exposed reports whether the node uses the public network, by its own choice or by an invite.
func (n *Node) Exposed() bool {
	endpoint := n.Endpoint()
	return endpoint != nil && endpoint.Exposed()
}

// notice is ExposureNotice for a while after a screen first asks, and otherwise "".
func (n *Node) notice() string {
	if !n.Exposed() {
		return ""
	}
	n.internetMu.Lock()
	defer n.internetMu.Unlock()
	if n.noticedAt.IsZero() {
		n.noticedAt = time.Now()
	}
	if time.Since(n.noticedAt) > noticeTime {
		return ""
	}
	return ExposureNotice
}

// Reach says who can use this node's invites: anyone, or only its own network.
// The text says so in a sentence or two, with what would widen it.
func (n *Node) Reach() (anyone bool, text string) {
	var o transport.Outlook
	if endpoint := n.Endpoint(); endpoint != nil {
		o = endpoint.Outlook()
	}
	n.internetMu.Lock()
	failure := n.internetErr
	n.internetMu.Unlock()
	const everywhere, here = "Anyone can use this invite", "This invite works only on this network"
	router := ""
	if o.MappingErr != nil {
		router = fmt.Sprintf(" No port was opened: %v.", o.MappingErr)
	}
	switch {
	case o.Direct || o.OwnRelay:
		return true, everywhere + "."
	case o.PublicRelay && o.ChangesPorts:
		return true, everywhere + ", but your router changes port numbers, so many will find no path. " + remedies(o.Port) + "." + router
	case o.PublicRelay:
		return true, everywhere + ", if their router and yours allow a direct path."
	case failure != nil:
		return false, fmt.Sprintf("%s: %v.%s", here, failure, router)
	}
	return false, here + ". For friends elsewhere, host with --internet, or choose it in the lobby." + router
}

func remedies(port uint16) string {
	return fmt.Sprintf("What would work: forward UDP port %d on a router, use a mesh VPN, or run \"understudy serve --relay\" on a machine that all can reach", port)
}

func (f Found) needsInvite() bool { return f.Game == "" && f.ID == uint64(room.Tag(f.ID)) }

var errNeedsInvite = errorf("invite", "from beyond its own network, this room lets in only those with its invite; ask a member for one")

// awaitPunch gives a join through public relays the time to find a direct path.
func (n *Node) awaitPunch(ctx context.Context, inv invite.Invite, contacts []wire.Contact) error {
	if !n.Exposed() || len(contacts) == 0 {
		return nil
	}
	endpoint, keys := n.Endpoint(), make([]string, len(contacts))
	for i, c := range contacts {
		keys[i] = c.Key
		endpoint.Learn(c.Key, c.Addrs)
	}
	err := endpoint.AwaitPath(ctx, keys)
	if err == nil {
		return nil
	}
	for _, key := range keys {
		n.use(key, 0) // Lets go of it, unless another room has a use for it.
	}
	switch {
	case errors.Is(err, transport.ErrNoDirectPath):
		whose := "one of your routers changes port numbers or blocks UDP"
		if endpoint.Outlook().ChangesPorts {
			whose = "your router changes port numbers"
		}
		return errorf("unreachable", "the room is there, but no direct path to it can be made: %s, and public relays do not carry play. %s",
			whose, remedies(endpoint.Outlook().Port))
	case errors.Is(err, transport.ErrNoAnswer):
		return n.whyUnreachable(inv)
	}
	return err
}

// whyUnreachable names the likeliest reason that no member in an invite has answered.
func (n *Node) whyUnreachable(inv invite.Invite) error {
	const problem = "no member named in the invite can be reached"
	leadsOut := slices.ContainsFunc(inv.Members, func(m invite.Member) bool { return slices.ContainsFunc(m.Addrs, transport.LeadsBeyondLAN) })
	relayAnswers := slices.ContainsFunc(n.endpoint().Relays(), func(r transport.RelayStatus) bool { return r.Reserved })
	switch {
	case len(inv.Relays) == 0 && !leadsOut:
		return errorf("unreachable", "%s: it works only on its host's own network. If you are elsewhere, ask the host to use --internet; "+
			"if you are on it, ask for a new invite, or run understudy doctor", problem)
	case len(inv.Relays) == 0:
		return errorf("unreachable", "%s: the room has closed, or a firewall or router is in the way; ask for a new invite, made with --internet", problem)
	case !relayAnswers:
		return errorf("unreachable", "%s, and its relays do not answer or are full; check this machine's connection, or ask for a new invite", problem)
	}
	return errorf("unreachable", "%s, though its relay answers: they have probably left; ask for a new invite", problem)
}
