package peer

import (
	"errors"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/transfer"
	"github.com/understudy/understudy/internal/core/wire"
)

// fetching is the state of the module on its way here. A snapshot's belongs to its attempt.
type fetching struct {
	lacked   room.GameRef
	lackedAt time.Duration
	haveIt   []wire.Contact // the members who should
	module   *transfer.Download
	// readying is the size of a module that has come, until the catalog has it.
	readying int
}

// Progress is how much of a game, or of a room's state, has arrived.
type Progress struct {
	Game        string // or "the room"
	Have, Total int
}

// Progress describes what is being fetched. Its Total is 0 if nothing is.
func (p *Peer) Progress() (progress Progress) {
	switch {
	case p.module != nil:
		progress.Game = p.lacked.Name
		progress.Have, progress.Total = p.module.Progress()
	case p.readying > 0:
		progress = Progress{p.lacked.Name, p.readying, p.readying}
	case p.attempt != nil && p.attempt.snapshot != nil:
		progress.Game = "the room"
		progress.Have, progress.Total = p.attempt.snapshot.Progress()
	}
	return progress
}

// readyGame gets the planned game ready before its match starts.
func (p *Peer) readyGame() {
	if _, err := p.state.Type(); err != nil {
		p.lackGame(p.state, err)
	} else if p.attempt == nil {
		p.fetching = fetching{}
	}
}

// lackGame asks the driver for a module once a second, until the catalog has it.
func (p *Peer) lackGame(state *room.State, err error) {
	if !errors.Is(err, room.ErrNoModule) {
		p.fail("game", err.Error())
		return
	}
	if p.lacked != state.Game {
		p.fetching = fetching{lacked: state.Game, lackedAt: never}
	}
	p.haveIt = p.haveIt[:0]
	for _, m := range state.Members {
		if m.Present() && m.Key != p.cfg.Key {
			p.haveIt = append(p.haveIt, m.Contact)
		}
	}
	p.askDriverForGame()
}

func (p *Peer) askDriverForGame() {
	if p.module == nil && p.readying == 0 && p.since(p.lackedAt) >= time.Second {
		p.lackedAt, p.out.Needs = p.now.Ran, p.lacked
	}
}

// Fetch answers Output.Needs: the module is not stored here, so get it from the members.
func (p *Peer) Fetch(game room.GameRef) {
	if game == p.lacked && p.module == nil && p.readying == 0 {
		p.module = p.download(moduleParcel(game), wire.MaxModule, p.haveIt)
	}
}

func (p *Peer) download(parcel string, limit int, from []wire.Contact) *transfer.Download {
	var keys []string
	for _, c := range from[:min(len(from), 4*transfer.MaxSources)] {
		if c.Key != p.cfg.Key && !slices.Contains(keys, c.Key) {
			keys, p.out.Contacts = append(keys, c.Key), append(p.out.Contacts, c)
		}
	}
	d := transfer.Start(parcel, limit, keys)
	d.Jittery = p.cfg.Browser
	return d
}

func (p *Peer) onChunk(from string, chunk *wire.Chunk) {
	if p.module != nil {
		p.module.Receive(p.now.Ran, from, chunk)
	}
	if a := p.attempt; a != nil && a.snapshot != nil {
		a.snapshot.Receive(p.now.Ran, from, chunk)
	}
}

// pursueDownloads returns how long until it should run again.
func (p *Peer) pursueDownloads() time.Duration {
	if p.module == nil && (p.attempt == nil || p.attempt.snapshot == nil) {
		return tick
	}
	ask := func(key string, want *wire.Want) { p.out.SendKey(key, want) }
	wait := tick / 2
	if d := p.module; d != nil {
		switch module, err := d.Advance(p.now.Ran, ask); {
		case err != nil:
			p.module = nil // The driver is asked again, and a fresh list of members is tried.
		case module != nil:
			_, p.readying = d.Progress()
			p.module, p.out.Fetched = nil, Module{p.lacked, module}
		case d.Unpacking():
			wait = 0
		}
	}
	if a := p.attempt; a != nil && a.snapshot != nil {
		switch state, err := a.snapshot.Advance(p.now.Ran, ask); {
		case err != nil || state != nil && snapshotParcel(state) != a.welcome.Parcel:
			a.snapshot, a.welcome = nil, nil
		case state != nil:
			a.snapshot, a.welcome.State = nil, state
			p.takeWelcome()
		case a.snapshot.Unpacking():
			wait = 0
		}
	}
	return wait
}
