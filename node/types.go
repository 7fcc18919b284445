package node

import (
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// An Event is a Roles, Confirmed, Message, Chat, MatchStarted, MatchEnded, CutOff,
// Reconnected, Knock, Reset, Problem or Frame. Later releases may add others,
// so ignore those that you do not know.
type Event = seat.Event

// The events. Browser peers and the simulator make the same ones, so they are
// declared, field by field, in internal/core/seat.
type (
	Roles        = seat.Roles
	Confirmed    = seat.Confirmed
	Input        = seat.Input
	Message      = seat.Message
	Chat         = seat.Chat
	MatchStarted = seat.MatchStarted
	MatchEnded   = seat.MatchEnded
	CutOff       = seat.CutOff
	Reconnected  = seat.Reconnected
	Knock        = seat.Knock
	Reset        = seat.Reset
	Problem      = seat.Problem
	Frame        = seat.Frame
	Crossed      = seat.Crossed
	Region       = seat.Region
)

// Kind is a set of kinds of event, for Room.Subscribe.
type Kind = seat.Kind

// The kinds that are most often wanted alone.
const (
	KindFrame     = seat.KindFrame
	KindConfirmed = seat.KindConfirmed
	KindGame      = seat.KindGame
	KindReset     = seat.KindReset
	KindProblem   = seat.KindProblem
	AllKinds      = seat.AllKinds
)

// Status is all that a screen shows of a room besides the game. The rest are its parts.
type (
	Status      = seat.Status
	Participant = seat.Participant
	Peer        = seat.Peer
	Permissions = seat.Permissions
	Removed     = seat.Removed
	Takeover    = seat.Takeover
	Progress    = member.Progress
)

// Summary is a room in a few numbers, cheap enough to take on every tick.
type Summary = seat.Summary

// Choice is what a room should play next. Its fields are those of RoomConfig.
type Choice = setup.Choice

// StateGame, as RoomConfig.Game, opens a room with no game logic, for up to 32
// seats. Nothing need be deterministic: see Room.World.
const StateGame = stateroom.Name

// Limits on text, in bytes.
const (
	MaxNameBytes = room.MaxNameBytes
	MaxChatBytes = room.MaxChatBytes
)
