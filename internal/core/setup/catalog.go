// Package setup turns what a user asks for into what a room opens with: a game
// from the catalog, and its plan. It is pure.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// Modules keeps games that are loaded at run time, by the SHA-256 of their bytes.
type Modules interface {
	// Names lists the modules that can be hosted by name.
	Names() []string
	// Open readies a module, by one of Names or by a file's path. It may block.
	Open(nameOrPath string) (gameType *games.Type, digest string, err error)
	// Find returns a module that is ready, or nil. It never blocks.
	Find(digest string) *games.Type
	// Load readies a stored module, and reports whether there is one. It may block.
	Load(digest string) (bool, error)
	// Add checks, stores and readies a module that was fetched. It may block.
	Add(digest string, module []byte) error
	// Bytes returns a module that is ready, or nil.
	Bytes(digest string) []byte
}

// storedModules are Modules that outlive a run, and so may be those of a save or a replay.
type storedModules interface {
	// Resend returns the digest under which a module that is ready may go to players.
	Resend(digest string) (string, error)
	// Has reports whether a name is that of a file or a folder.
	Has(name string) bool
	// ForReplay is Find for a game that only this machine plays.
	ForReplay(digest string) *games.Type
}

// A Catalog is the games that this program can play.
type Catalog struct {
	Linked []*games.Type
	// Modules may be nil.
	Modules Modules
	// running is the digest of a room's module, which that room alone may choose again.
	running string
}

// Playing returns the catalog of a room that plays the module with a digest, which this peer may only have fetched.
func (c Catalog) Playing(digest string) Catalog {
	if c.Modules != nil && c.Modules.Find(digest) != nil {
		c.running = digest
	}
	return c
}

// isRunning reports whether a name means the room's module. A file of the user's own comes first, since it may be newer.
func (c Catalog) isRunning(name string) bool {
	name = strings.ToLower(name)
	return c.running != "" && c.Modules.Find(c.running).Name == name && (name == stateroom.Name || !slices.Contains(c.Modules.Names(), name))
}

// builtIn is Linked and the state room, which every peer can play and no menu offers.
func (c Catalog) builtIn() []*games.Type { return append(slices.Clip(c.Linked), stateroom.Type()) }

// Games lists the names that Choice.Game may have, besides that of the state room.
func (c Catalog) Games() []string {
	var names []string
	for _, t := range c.Linked {
		names = append(names, t.Name)
	}
	if c.Modules != nil {
		for _, name := range c.Modules.Names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if c.running != "" && !slices.Contains(names, c.Modules.Find(c.running).Name) {
		names = append(names, c.Modules.Find(c.running).Name)
	}
	return names
}

// Game returns a game by its name or the path of its module or package. It may block to compile one.
func (c Catalog) Game(name string) (*games.Type, room.GameRef, error) {
	if c.isRunning(name) && !slices.ContainsFunc(c.Linked, func(t *games.Type) bool { return strings.EqualFold(t.Name, name) }) {
		t := c.Modules.Find(c.running)
		return t, room.GameRef{Name: t.Name, Rules: t.Rules, Digest: c.running}, nil
	}
	for _, t := range c.builtIn() {
		if strings.EqualFold(t.Name, name) {
			return t, room.GameRef{Name: t.Name, Rules: t.Rules}, nil
		}
	}
	modules := c.Modules
	stored, isStored := modules.(storedModules)
	if modules == nil || !isPath(name) && !slices.Contains(modules.Names(), strings.ToLower(name)) && (!isStored || !stored.Has(name)) {
		return nil, room.GameRef{}, errorf("game", "unknown game %q; use %s, state, a .wasm file, or a package such as ./mygame", name, strings.Join(c.Games(), ", "))
	}
	t, digest, err := modules.Open(name)
	if err != nil {
		return nil, room.GameRef{}, errorf("game", "%v", err)
	}
	return t, room.GameRef{Name: t.Name, Rules: t.Rules, Digest: digest}, nil
}

// isPath tells a module, a zip or a folder from a mistyped name.
func isPath(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".wasm") || strings.HasSuffix(name, ".zip") || strings.ContainsAny(name, `/\`) || name == "."
}

// Find is the room.Catalog. It never blocks, so a module must be ready.
func (c Catalog) Find(ref room.GameRef) (*games.Type, error) {
	name := plain.Text(ref.Name)
	if ref.Digest != "" {
		if c.Modules == nil {
			return nil, fmt.Errorf("the room plays the module %s, and this program loads no modules", name)
		}
		if t := c.Modules.Find(ref.Digest); t != nil {
			return t, nil
		}
		return nil, room.ErrNoModule
	}
	known := c.builtIn()
	i := slices.IndexFunc(known, func(t *games.Type) bool { return t.Name == ref.Name })
	if i < 0 {
		return nil, fmt.Errorf("the room plays the unknown game %s; run the same program as its host", name)
	}
	// A match that was saved under earlier rules goes on under them.
	if t := known[i].Under(ref.Rules); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("the room plays version %d of %s's rules and this peer has version %d; run the same release", ref.Rules, name, known[i].Rules)
}

// Recorded finds the game of a replay or a saved match. It may block to compile a module.
func (c Catalog) Recorded(ref room.GameRef) (*games.Type, error) {
	name := plain.Text(ref.Name)
	if ref.Digest != "" && c.Modules != nil {
		if _, err := c.Modules.Load(ref.Digest); err != nil {
			return nil, err
		}
	}
	t, err := c.Find(ref)
	i := slices.IndexFunc(c.Linked, func(t *games.Type) bool { return t.Name == ref.Name })
	stored, isStored := c.Modules.(storedModules)
	switch {
	case err == nil && isStored && ref.Digest != "":
		return stored.ForReplay(ref.Digest), nil
	case err == nil:
		return t, nil
	case ref.Digest != "":
		return nil, fmt.Errorf("it was played with a module of %s that is not in the data folder; use the data folder of a peer that played it", name)
	case i < 0:
		return nil, fmt.Errorf("it is of the unknown game %s; use the program that recorded it", name)
	}
	return nil, fmt.Errorf("it was played under version %d of %s's rules and this program has version %d; use the release that recorded it", ref.Rules, name, c.Linked[i].Rules)
}

// Summary describes one of Games in a line, without compiling a module.
func (c Catalog) Summary(game string) string {
	for _, t := range c.Linked {
		if t.Name == game {
			return t.Summary
		}
	}
	return "A game of your own"
}
