// Package phones lets people play in a node's room from a browser, with nothing
// to install. The page draws the game's [games.View]. It is a package of its own
// so that a game which serves no phones does not carry the page and its server.
package phones

import (
	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/node"
)

// A Server serves the page for whichever room its node is in. Each guest gets a
// seat of its own, which moves to another member's Server if this one goes.
type Server struct {
	web *web.Server
}

// Serve listens on a TCP address, as IP:PORT. With "" it takes the node's own
// IP, and port 8747 or a free one.
func Serve(n *node.Node, addr string) (*Server, error) {
	server := web.New(web.Config{Node: n})
	var err error
	if addr != "" {
		err = server.Listen(addr)
	} else {
		err = server.OpenToGuests()
	}
	if err != nil {
		_ = server.Close()
		return nil, err
	}
	return &Server{server}, nil
}

// Link returns the address for guests to open, or to scan as a QR code. In a
// room with a password it lets them in, so ask for it once the node is in the
// room. It is "" if the server is on loopback and the node is not.
func (s *Server) Link() string { return s.web.GuestLink() }

// Close stops serving.
func (s *Server) Close() error { return s.web.Close() }
