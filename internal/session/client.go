package session

import (
	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/setup"
)

// clients remembers whether the latest game has a client of its own that the page can run.
type clients struct {
	digest string
	has    bool
}

// hasClient reports whether a game is a package, ready here, with a client that this page runs.
func (s *Session) hasClient(digest string) bool {
	c := &s.page.clients
	if digest != c.digest {
		data := Package(s.catalog, digest)
		if data == nil {
			return false
		}
		c.digest, c.has = digest, bundle.HasClient(data)
	}
	return c.has && s.runsClients()
}

// Package returns a module or package that is ready, or nil.
func Package(catalog setup.Catalog, digest string) []byte {
	if catalog.Modules == nil {
		return nil
	}
	return catalog.Modules.Bytes(digest)
}
