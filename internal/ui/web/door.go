package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/ui/page"
)

// identify fills in what only the server can say of a page. One behind a proxy or a tunnel may be anywhere.
func (s *Server) identify(hello *Hello, r *http.Request) {
	from, proxied := remoteIP(r), r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For") != ""
	hello.Owner, hello.Local, hello.Address = sameSecret(hello.Token, s.token), from.IsLoopback() && !proxied, from.String()
	hello.Far = proxied || s.cfg.Node != nil && !s.cfg.Node.Endpoint().IsNearby(from)
}

// admit keeps those without the guests' link out of a locked room, and out of any from another network.
func admit(r *live.Room, hello Hello) error {
	switch doors := r.GuestDoors(); {
	case hello.Owner, hello.Local, !doors.Locked && (doors.Public || !hello.Far):
	case doors.Key != "" && sameSecret(doors.Key, hello.Key), isGuest(r, hello):
	case r.Recall(hello.Guest).Removed || r.Recall(hello.Device).Removed:
		return seat.ErrRemoved
	case hello.Key != "":
		return page.Refusal("password", "this link no longer opens the room; scan the QR code on a player's screen")
	case doors.Locked:
		return page.Refusal("password", "this room has a password or is private; scan the QR code on a player's screen")
	default:
		return page.Refusal("password", "this room is on another network; ask a player for the guests' link")
	}
	return nil
}

func isGuest(r *live.Room, hello Hello) bool {
	return r.HasGuest(hello.Guest) || r.HasGuest(hello.Device)
}

// seesAllHistory is true of the page with the token, and of any at a server that is there to show history.
func (s *Server) seesAllHistory(hello Hello) bool { return s.cfg.Node == nil || hello.Owner }

// matchesFor returns a test of the stored matches that a page may see, or nil if it may see none.
func (s *Server) matchesFor(hello Hello) (sees func(id string) bool) {
	if s.seesAllHistory(hello) {
		return func(string) bool { return true }
	}
	r := s.room()
	if r == nil || !isGuest(r, hello) {
		return nil
	}
	played := r.Matches()
	return func(id string) bool {
		return slices.ContainsFunc(played, func(match uint64) bool { return strings.HasPrefix(id, fmt.Sprintf("%016x", match)) })
	}
}
