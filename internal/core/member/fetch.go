package member

import (
	"errors"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/transfer"
	"github.com/understudy/understudy/internal/core/wire"
)

// fetcher is the state of the module on its way here. A snapshot's belongs to its attempt.
type fetcher struct {
	*Member
	lacked   room.GameRef
	lackedAt time.Duration
	haveIt   []wire.Contact // the members who should
	module   *transfer.Download
	// readying is the size of a module that has come, until the catalog has it.
	readying int
}

// Progress is how much of a game, or of a room's state, has arrived.
type Progress struct {
	Game string `json:"game"` // or "the room"
	// Have and Total are bytes, and equal while a module compiles.
	Have  int `json:"have"`
	Total int `json:"total"`
}

// Progress describes what is being fetched. Its Total is 0 if nothing is.
func (p *Member) Progress() (progress Progress) {
	switch {
	case p.fetcher.module != nil:
		progress.Game = p.fetcher.lacked.Name
		progress.Have, progress.Total = p.fetcher.module.Progress()
	case p.fetcher.readying > 0:
		progress = Progress{p.fetcher.lacked.Name, p.fetcher.readying, p.fetcher.readying}
	case p.joiner.attempt != nil && p.joiner.attempt.snapshot != nil:
		progress.Game = "the room"
		progress.Have, progress.Total = p.joiner.attempt.snapshot.Progress()
	}
	return progress
}

// readyGame gets the planned game ready before its match starts.
func (p *fetcher) readyGame() {
	if _, err := p.state.Type(); err != nil {
		p.lackGame(p.state, err)
	} else if p.joiner.attempt == nil {
		*p = fetcher{Member: p.Member}
	}
}

// lackGame asks the driver for a module once a second, until the catalog has it.
func (p *fetcher) lackGame(state *room.State, err error) {
	if !errors.Is(err, room.ErrNoModule) {
		p.fail("game", err.Error())
		return
	}
	if p.lacked != state.Game {
		*p = fetcher{Member: p.Member, lacked: state.Game, lackedAt: never}
	}
	p.haveIt = p.haveIt[:0]
	for _, m := range state.Members {
		if m.Present() && m.Key != p.cfg.Key {
			p.haveIt = append(p.haveIt, m.Contact)
		}
	}
	if state.Game.Regions != "" {
		p.haveIt = append(p.haveIt, p.joiner.ushers...)
	}
	p.askDriverForGame()
}

func (p *fetcher) askDriverForGame() {
	if p.module == nil && p.readying == 0 && p.since(p.lackedAt) >= time.Second {
		p.lackedAt, p.out.Needs = p.now.Ran, p.lacked
	}
}

// Fetch answers Output.Needs: the module is not stored here, so get it from the members.
func (p *Member) Fetch(game room.GameRef) {
	if game == p.fetcher.lacked && p.fetcher.module == nil && p.fetcher.readying == 0 {
		p.fetcher.module = p.fetcher.download(moduleParcel(game), wire.MaxModule, p.fetcher.haveIt)
	}
}

func (p *fetcher) download(parcel string, limit int, from []wire.Contact) *transfer.Download {
	var keys []string
	for _, c := range from[:min(len(from), 4*transfer.MaxSources)] {
		if c.Key != p.cfg.Key && !slices.Contains(keys, c.Key) {
			keys, p.out.Contacts = append(keys, c.Key), append(p.out.Contacts, c)
		}
	}
	d := transfer.Start(parcel, limit, keys)
	d.Jittery = !p.cfg.TimesWell()
	return d
}

func (p *fetcher) onChunk(from string, chunk *wire.Chunk) {
	if p.module != nil {
		p.module.Receive(p.now.Ran, from, chunk)
	}
	if a := p.joiner.attempt; a != nil && a.snapshot != nil {
		a.snapshot.Receive(p.now.Ran, from, chunk)
	}
}

// pursueDownloads returns how long until it should run again.
func (p *fetcher) pursueDownloads() time.Duration {
	if p.module == nil && (p.joiner.attempt == nil || p.joiner.attempt.snapshot == nil) {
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
	if a := p.joiner.attempt; a != nil && a.snapshot != nil {
		switch state, err := a.snapshot.Advance(p.now.Ran, ask); {
		case err != nil || state != nil && snapshotParcel(state) != a.welcome.Parcel:
			a.snapshot, a.welcome = nil, nil
		case state != nil:
			a.snapshot, a.welcome.State = nil, state
			p.joiner.takeWelcome()
		case a.snapshot.Unpacking():
			wait = 0
		}
	}
	return wait
}
