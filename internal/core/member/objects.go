package member

import (
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
)

// Engine starts a session's view of a state room's objects. Call RoomTime before each use of it.
func (p *Member) Engine(session func() *room.Session) *objects.Engine {
	return p.objects.Engine(session)
}

// Objects returns this member's copy of them.
func (p *Member) Objects() *objects.Replica { return p.objects }

// objectsMember is a member as its replica of the objects sees it.
type objectsMember struct{ *Member }

func (p objectsMember) Now() failover.Now { return p.now }

func (p objectsMember) SubmitFor(session room.SessionID, packet games.Packet) bool {
	return p.state.Session(session) != nil && p.sender.submitPacket(session, packet) == nil
}

func (p objectsMember) Warn(session room.SessionID, code, message string) {
	p.emit(Event{Kind: Problem, Tick: p.state.Tick, Session: session, Code: code, Message: message})
}

func (p objectsMember) UplinkWait() time.Duration {
	p.Output() // The log goes first.
	return p.machine.Wait(p.local, uplink.Live)
}

func (p objectsMember) SendObjects(to wire.Member, class uplink.Class, body []byte) {
	p.out.Packets = append(p.out.Packets, wire.Packet{To: to, Class: class, Data: p.out.Encode(&wire.Objects{Body: body})})
}
