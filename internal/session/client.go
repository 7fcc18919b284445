package session

import (
	"time"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/setup"
)

// This file serves a game's own client. The page's side is static/client in package web.

// chunkBytes of a package go in one answer.
const chunkBytes = 256 << 10

// clients remembers whether the latest game has a client of its own.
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
		c.digest, c.has = digest, bundle.Client(data) != nil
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

type filesJSON struct {
	Files      []bundle.File `json:"files"`
	ChunkBytes int           `json:"chunk_bytes"`
	Analogue   []string      `json:"analogue"`
}

// readClient answers FILES with a client's list of them, and CHUNK with a numbered part of its zip.
func (s *Session) readClient(local time.Duration, op string, f pageFields) (any, error) {
	data := Package(s.catalog, f.Digest)
	switch {
	case !s.plays() && f.Digest != s.summary(local).Digest:
		return nil, Refusal("game", "the room has changed its game")
	case !bundle.Is(data):
		return nil, Refusal("game", "this peer has no such package")
	case op == "CHUNK" && (f.Chunk < 0 || f.Chunk > len(data)/chunkBytes):
		return nil, ErrGarbled
	case op == "CHUNK":
		rest := data[f.Chunk*chunkBytes:]
		return rest[:min(len(rest), chunkBytes)], nil
	}
	answer := filesJSON{Files: bundle.Client(data), ChunkBytes: chunkBytes, Analogue: []string{}}
	for _, op := range s.catalog.Modules.Find(f.Digest).Inputs {
		if op.Analogue {
			answer.Analogue = append(answer.Analogue, op.Name)
		}
	}
	return answer, nil
}
