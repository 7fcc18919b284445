package room

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/wire"
)

// Play is the match, and what comes before and after it: the plan, who sits where, and the results.
// It reads the roster, seats its sessions and writes in its chat.
type Play struct {
	*Roster
	Plan
	Match Match
	// Records are the latest results, oldest first, for members who missed them.
	Records    []Record
	Scoreboard Scoreboard
	// chosen is a plan that waits a tick, for the end of the match that it has stopped to be told.
	chosen *Plan
	// Played counts matches under the current plan.
	Played int
	// Unsound: the planned game has proved not to be deterministic, and starts no more.
	Unsound bool
	// idleAt is the last tick in which the room stood still.
	idleAt wire.Tick

	// The rest is derived.
	catalog  Catalog
	gameType *games.Type
	timeline *rollback.Timeline // nil before the first match
	gameHash uint64
	starting bool // this frame has a START
}

// GameRef names a game exactly.
type GameRef struct {
	Name   string
	Rules  int
	Digest string // of its module, or empty for a game that is linked in
	// Regions is the shape of the world in which it is played, or "". The room is then one peer's foyer: see package regions.
	Regions string
}

// Plan is what the room plays next. It repeats what the lobby needs of the
// game's Type, so that a member can follow while it fetches the module.
type Plan struct {
	Game     GameRef
	Options  games.Options
	Seed     uint64
	MinSeats int
	Seats    int
	Bots     int
	Teams    []string
	DropIn   bool
	// AwaitAll makes bots, which are always ready, put off the first match for
	// as long as seats are still being taken.
	AwaitAll bool
	// NoLobby starts the first match with nobody ready, for an engine that has no screen to say so on.
	NoLobby bool
}

// A Match is the current one, or the last.
type Match struct {
	// ID tells it from every other match, and stays with it when it is resumed.
	ID     uint64
	Number int // counts the room's matches from 1
	Game   GameRef
	Setup  games.Setup
	Ticks  int
	Over   bool
	Paused bool
	// Resumed: it came from a save.
	Resumed bool
	// Stopped: it is over, and the game gave no result.
	Stopped bool
	// EndedAt is, before the first match, when a seat was last taken.
	EndedAt wire.Tick
	Outcome string // how it ended, in words
	// Entrants has the latest player of each seat, who may have left since.
	Entrants []Entrant
	// quitters started the match, and gave up their seats before its end.
	quitters []Placing
	// unrated is why the match can no longer be rated, or "".
	unrated  string
	pausedBy SessionID
	teams    int // how many the plan has
	// waiting inputs go to the game on its next step.
	waiting []games.Input
}

// An Entrant is who played a seat.
type Entrant struct {
	Name  string
	Kind  SessionKind
	Owner string
	Bot   bool
	// started: it was there when the match began.
	started bool
	// cutOff: it lost the room, with no majority to see that.
	cutOff bool
}

// Type returns the planned game.
func (s *Play) Type() (*games.Type, error) {
	if s.gameType == nil {
		var err error
		if s.gameType, err = s.catalog(s.Game); err != nil {
			return nil, err
		}
	}
	return s.gameType, nil
}

// Timeline returns the current or last match's game, or nil if there is none.
func (s *Play) Timeline() *rollback.Timeline { return s.timeline }

// HasObjects reports whether this is a state room.
func (s *Play) HasObjects() bool {
	t, err := s.Type()
	return err == nil && t.HasObjects
}
