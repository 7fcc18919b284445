package archive

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/node"
)

const (
	// A match is saved every saveTicks or, if it is large, at saveBytesPerTick, but never past slowestSave.
	saveTicks, slowestSave = 50, 1500
	saveBytesPerTick       = 10_000
	// Players who quit within partingTicks of one another are taken to be stopping together.
	partingTicks = 250
)

// kinds are stored, by room.SessionKind.
var kinds = []string{room.Player: "player", room.Guest: "guest", room.HouseBot: "bot"}

// saver is a journal's state for saving the match under way.
type saver struct {
	last       *store.Save
	savedAt    wire.Tick
	savedTicks int
	// savedCut is the last save of a world of regions that was written.
	savedCut int
	// whole is the last save before a player quit, at partedAt.
	whole    *store.Save
	partedAt wire.Tick
	leaving  bool
}

func (j *journal) considerSaving(state *room.State, applied *room.Applied) {
	if j.whole != nil && state.Tick-j.partedAt > partingTicks {
		j.whole = nil
	}
	moved := false
	for _, in := range applied.GameInputs {
		if moved = moved || in.Op >= games.FirstOpcode; in.Op == games.OpLeft && j.whole == nil && !state.HasObjects() && !outlastsPlayers(state) {
			j.whole, j.partedAt = j.last, state.Tick
		}
	}
	wait := wire.Tick(0)
	if j.last != nil {
		wait = wire.Tick(min(max(len(j.last.State)/saveBytesPerTick, saveTicks), slowestSave))
	}
	// A small turn-based game loses no move.
	if t, err := state.Type(); err == nil && !t.RealTime && !state.HasObjects() && wait == saveTicks && moved {
		wait = 0
	}
	if !j.leaving && state.Match.Ticks != j.savedTicks && state.Tick-j.savedAt >= wait {
		j.save(state)
	}
}

// Leaving makes the last save, while this peer's players still have their seats and belongings.
func (j *journal) Leaving(state *room.State) {
	switch {
	case j.id == "" || j.leaving:
	case j.whole != nil:
		whole := *j.whole
		whole.Date = j.archive.now()
		j.archive.database.save(&whole)
	default:
		j.save(state)
	}
	j.leaving = true
}

func (j *journal) save(state *room.State) {
	m := &state.Match
	save := &store.Save{
		ID: j.id, Date: j.archive.now(), Room: state.Name, Private: state.Private, Locked: state.Locked(), Pooled: state.Pooled,
		Game: m.Game.Name, Rules: m.Game.Rules, Digest: m.Game.Digest, Options: m.Setup.Options, Seed: m.Setup.Seed, Earlier: m.Setup.Match,
		Unrated: state.UnratedForGood(), Bots: state.Bots, Ticks: m.Ticks, Began: m.Setup.Players, Seats: make([]store.Seat, state.Seats),
	}
	taken := false
	for _, x := range state.Sessions {
		if x.Seat >= 0 {
			save.Seats[x.Seat], taken = store.Seat{Name: x.Name, Kind: kinds[x.Kind], Owner: []byte(x.Owner), Bot: x.Bot}, true
		}
	}
	// A world that everyone has left is worth less than the last one with players in it, unless it remembers them.
	if j.savedAt, j.savedTicks = state.Tick, m.Ticks; !taken && !outlastsPlayers(state) {
		return
	}
	if save.Regions = state.Game.Regions; save.Regions != "" {
		world := j.room.WorldSave()
		if world == nil || world.Cut == j.savedCut {
			return
		}
		save.State, save.Ticks, j.savedCut = world.Bytes(), int(wire.TickAt(world.Now)), world.Cut
	} else if !state.HasObjects() {
		save.State = slices.Clone(state.Timeline().Save())
	} else if world, whole := j.room.Objects(); whole {
		save.State = objects.Pack(world)
	} else {
		return // A part of the world must not replace a save of it all.
	}
	j.last = save
	j.archive.database.save(save)
}

// outlastsPlayers reports whether a room is a world, of regions or a server's, whose game keeps the places of those who have left.
func outlastsPlayers(state *room.State) bool {
	t, err := state.Type()
	return err == nil && t.Regional && (state.Pooled || state.Game.Regions != "")
}

// Resume returns options that open a room on a saved match.
func Resume(catalog setup.Catalog, save store.Save, options node.RoomConfig) (node.RoomConfig, error) {
	ref := room.GameRef{Name: save.Game, Rules: save.Rules, Digest: save.Digest, Regions: save.Regions}
	t, err := catalog.Recorded(ref)
	if err != nil {
		return options, fmt.Errorf("the saved match cannot be resumed: %w", err)
	}
	damaged := fmt.Errorf("the save of match %s is damaged; resume at another peer", save.ID)
	id, err := strconv.ParseUint(save.ID[:min(len(save.ID), 16)], 16, 64)
	if err != nil || len(save.Seats) < max(t.MinSeats, 1) || len(save.Seats) > room.MaxSeats || save.Bots < 0 || save.Bots > len(save.Seats) {
		return options, damaged
	}
	entrants := make([]room.Entrant, len(save.Seats))
	for i, seat := range save.Seats {
		kind := room.SessionKind(max(slices.Index(kinds, seat.Kind), 0))
		entrants[i] = room.Entrant{Name: seat.Name, Kind: kind, Owner: string(seat.Owner), Bot: seat.Bot}
	}
	if options.Private = options.Private || save.Private && !options.Public; options.Name == "" {
		options.Name = save.Room
	}
	options.Saved = &node.Saved{Plan: room.Plan{
		Game: ref, Options: save.Options, Seed: save.Seed - uint64(save.Earlier),
		MinSeats: max(t.MinSeats, 1), Seats: len(entrants), Bots: save.Bots, DropIn: t.DropIn,
	}}
	if save.Regions != "" {
		options.Saved.Restore = func(state *room.State) error {
			err := state.BeginEmpty(nil)
			state.Match.ID = id
			return err
		}
		options.Saved.World, err = regions.ReadSave(save.State)
		return options, err
	}
	if t.HasObjects {
		if options.Saved.Objects, err = objects.Unpack(save.State, len(entrants)); err != nil {
			return options, fmt.Errorf("the save of match %s %w", save.ID, err)
		}
		save.State = objects.SavedGame(options.Saved.Objects, len(entrants))
	}
	options.Saved.Restore = func(state *room.State) (err error) {
		defer func() {
			if recover() != nil {
				err = damaged
			}
		}()
		setup := games.Setup{Players: save.Began, Options: save.Options, Seed: save.Seed, Match: save.Earlier}
		err = state.Resume(setup, entrants, save.Ticks, save.State)
		state.Match.ID = id
		state.Unrate(save.Unrated)
		return err
	}
	return options, nil
}
