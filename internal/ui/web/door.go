package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/session"
)

// identify fills in what only the server can say of a page. One behind a proxy or a tunnel may be anywhere.
func (s *Server) identify(hello *Hello, r *http.Request) {
	from, proxied := remoteIP(r), r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For") != ""
	hello.Owner, hello.Local, hello.Address = session.SameSecret(hello.Token, s.token), from.IsLoopback() && !proxied, from.String()
	hello.Far = proxied || s.cfg.Node != nil && !s.cfg.Node.Endpoint().IsNearby(from)
}

// seesAllHistory is true of the page with the token, and of any at a server that is there to show history.
func (s *Server) seesAllHistory(hello Hello) bool { return s.cfg.Node == nil || hello.Owner }

// matchesFor returns a test of the stored matches that a page may see, or nil if it may see none.
func (s *Server) matchesFor(hello Hello) (sees func(id string) bool) {
	if s.seesAllHistory(hello) {
		return func(string) bool { return true }
	}
	r := s.room()
	if r == nil || !r.HasGuest(hello.Guest) && !r.HasGuest(hello.Device) {
		return nil
	}
	played := r.Matches()
	return func(id string) bool {
		return slices.ContainsFunc(played, func(match uint64) bool { return strings.HasPrefix(id, fmt.Sprintf("%016x", match)) })
	}
}
