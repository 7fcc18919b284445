package node

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
)

// These send the room's own inputs, as Send does. If the room refuses one, a Problem says why.

// Chat sends a line of at most MaxChatBytes. Every peer gets a Chat event.
func (r *Room) Chat(text string) error { return r.Send(seat.ChatPacket(text)) }

// Ready asks for the next match, which starts once all who are seated have asked.
func (r *Room) Ready() error { return r.command(room.OpReady) }

// Start begins the next match with this player and the others who are ready, if
// they are enough; the rest stand. It is for the room's owner, and for any
// seated player who has been ready for 20 s.
func (r *Room) Start() error { return r.command(room.OpStart) }

// Sit takes a free seat, or joins the queue for one.
func (r *Room) Sit() error { return r.command(room.OpSit) }

// Stand gives up the seat, or the place in the queue, to watch.
func (r *Room) Stand() error { return r.command(room.OpStand) }

// ShowScreen gives up the seat to show the room on a shared screen, until Sit. If this
// is the owner, the first person to join then leads, and its Start takes all who are here.
func (r *Room) ShowScreen() error { return r.Send(room.ScreenPacket(true)) }

// PassLead has a Participant, by ID, run the room. The owner keeps its own powers.
func (r *Room) PassLead(id uint32) error { return r.Send(games.NewPacket(room.OpPassLead, int(id))) }

// ShowPodium ends the evening, until the next match. It is for the room's owner.
func (r *Room) ShowPodium() error { return r.Send(games.NewPacket(room.OpScoreboard, room.ShowPodium)) }

// ResetScores empties Status.Scoreboard. It is for the room's owner.
func (r *Room) ResetScores() error {
	return r.Send(games.NewPacket(room.OpScoreboard, room.ResetScores))
}

// Pause stops the match for everyone. The owner or any seated player may, until others have
// ended three of its pauses in the match. Moves sent meanwhile wait: see Status.Pending.
func (r *Room) Pause() error { return r.command(room.OpPause) }

// Resume ends a pause. The owner or any seated player may.
func (r *Room) Resume() error { return r.command(room.OpResume) }

// End stops the match with no result. It is for the room's owner.
func (r *Room) End() error { return r.command(room.OpEnd) }

// Remove puts a Participant, by ID, out of the room, and a match in which it
// has a seat is then unrated. Invite changes, unless the room is
// public, or asks for a password and is not private. It is for the room's owner.
func (r *Room) Remove(id uint32) error { return r.Send(games.NewPacket(room.OpRemove, int(id))) }

// Readmit undoes Remove for one of Status.Removed, who may then join again. It is for the room's owner.
func (r *Room) Readmit(id uint32) error { return r.Send(games.NewPacket(room.OpReadmit, int(id))) }

// LetIn admits one of Status.Knocks. It is for the room's owner.
func (r *Room) LetIn(id uint32) error { return r.Send(games.NewPacket(room.OpLetIn, int(id))) }

// TurnAway refuses one of Status.Knocks. It is for the room's owner.
func (r *Room) TurnAway(id uint32) error { return r.Send(games.NewPacket(room.OpTurnAway, int(id))) }

// Choose changes the game or its options, between matches. It is for the room's
// owner, and may block to compile a module.
func (r *Room) Choose(c Choice) error { return r.choose(r.own, c) }

func (r *Room) choose(s *seat.Seat, c Choice) error {
	plan, err := r.node.catalog.Playing(r.Summary().Digest).Plan(c, random64())
	if err != nil {
		return err
	}
	return r.request(func(local time.Duration) error { return s.Send(local, seat.ChoosePacket(plan)) })
}

func (r *Room) command(op games.Opcode) error { return r.Send(games.Packet{Op: op}) }
