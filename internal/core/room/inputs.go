package room

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology"
)

// An input is a varint, (opcode xor 0x200)<<2 | whose, then the session's
// number if whose is forOther, then data. A player's usual move thus has one
// byte before its data. A move for a later step than its tick's first starts
// with another varint: (the tick's low 9 bits<<3 | step)<<2 | stamped.
const (
	forMember = iota
	forOwn
	forOther
	stamped

	stepBits    = 3
	stampTicks  = 1 << 9
	usualOpcode = 0x200
)

// Own stands for the sending member's own session.
const Own SessionID = math.MaxUint32

// What a session may send, besides its game's opcodes.
const (
	OpChat games.Opcode = 0x10 + iota
	OpReady
	OpPause
	OpResume
	OpSit
	OpStand
	OpEnd     // the owner stops the match
	OpRemove  // the owner removes a session and its member
	OpPlan    // the owner changes the game
	OpStart   // the next match starts with those who are ready
	OpReadmit // the owner undoes a removal
	OpLetIn   // the owner answers a knock
	OpTurnAway
)

// What else a session may send.
const (
	OpShowScreen games.Opcode = 0x50 + iota
	OpPassLead
	OpScoreboard
)

// What a member may send.
const (
	opMeasures games.Opcode = 0x20 + iota
	opAddrs
	opLeave
	opGuestURL
	opGuest
	opGuestAway
	opGuestLeave
	opUnsound
	opEndedBefore
	opPageOpen
	opResting
	opPriority
)

// What the coordinator may send.
const (
	opAdmit games.Opcode = 0x30 + iota
	opPresence
	opDelay
	opInvitation
)

// Ops names the room's opcodes that programs may send.
var Ops = []games.Op{
	{Code: OpChat, Name: "CHAT", Fields: []games.Field{{Name: "text", Kind: games.Text}}},
	{Code: OpNewDeal, Name: "NEW_DEAL"},
	{Code: OpVouch, Name: "VOUCH", Fields: []games.Field{{Name: "seat", Kind: games.Int}}},
	{Code: OpReady, Name: "READY"},
	{Code: OpPause, Name: "PAUSE"},
	{Code: OpResume, Name: "RESUME"},
	{Code: OpSit, Name: "SIT"},
	{Code: OpStand, Name: "STAND"},
	{Code: OpEnd, Name: "END"},
	{Code: OpRemove, Name: "REMOVE", Fields: []games.Field{{Name: "player", Kind: games.Int}}},
	{Code: OpStart, Name: "START"},
	{Code: OpReadmit, Name: "READMIT", Fields: []games.Field{{Name: "player", Kind: games.Int}}},
	{Code: OpLetIn, Name: "LET_IN", Fields: []games.Field{{Name: "knock", Kind: games.Int}}},
	{Code: OpTurnAway, Name: "TURN_AWAY", Fields: []games.Field{{Name: "knock", Kind: games.Int}}},
	{Code: OpShowScreen, Name: "SHOW_SCREEN", Fields: []games.Field{{Name: "on", Kind: games.Bool}}},
	{Code: OpPassLead, Name: "PASS_LEAD", Fields: []games.Field{{Name: "player", Kind: games.Int}}},
	{Code: OpScoreboard, Name: "SCOREBOARD", Fields: []games.Field{{Name: "action", Kind: games.Enum, Choices: []string{"table", "podium", "reset"}}}},
}

func encode(session SessionID, op games.Opcode, write func(*games.Writer)) []byte {
	w := games.Writer{Data: make([]byte, 0, 16)}
	switch head := uint64(op^usualOpcode) << 2; session {
	case 0:
		w.Uint64(head + forMember)
	case Own:
		w.Uint64(head + forOwn)
	default:
		w.Uint64(head + forOther)
		codec.Put(&w, session)
	}
	if write != nil {
		write(&w)
	}
	return w.Data
}

// Input encodes a session's packet.
func Input(session SessionID, p games.Packet) []byte {
	return append(encode(session, p.Op, nil), p.Data...)
}

// InStep marks a move as made in one step of the tick that it asks for.
func InStep(input []byte, tick wire.Tick, step int) []byte {
	if step == 0 {
		return input
	}
	stamp := uint64(tick%stampTicks)<<stepBits | uint64(step)
	return append(binary.AppendUvarint(nil, stamp<<2|stamped), input...)
}

// stepIn returns which step of a tick gets a move. One that missed the tick it asked for takes the first.
func stepIn(tick wire.Tick, input []byte) int {
	head, _ := binary.Uvarint(input)
	if stamp := head >> 2; head&3 == stamped && stamp>>stepBits == uint64(tick%stampTicks) {
		return min(int(stamp%(1<<stepBits)), rollback.MaxSteps-1)
	}
	return 0
}

// Split decodes an input. Session 0 is the member itself. A malformed input has opcode 0.
func Split(data []byte) (SessionID, games.Packet) {
	r := games.Reader{Data: data}
	head := r.Uint64()
	if head&3 == stamped {
		head = r.Uint64()
	}
	var session SessionID
	switch head & 3 {
	case forOwn:
		session = Own
	case forOther:
		session = codec.Get[SessionID](&r)
	}
	if head>>2 > 0xffff || head&3 > forOther || r.Err() != nil {
		return 0, games.Packet{}
	}
	return session, games.Packet{Op: games.Opcode(head>>2) ^ usualOpcode, Data: r.Data}
}

// split is Split with Own resolved.
func (m *Member) split(data []byte) (SessionID, games.Packet) {
	id, p := Split(data)
	if id == Own {
		id = m.Session
	}
	return id, p
}

// PlanPacket is the owner's change of game.
func PlanPacket(plan Plan) games.Packet {
	var w games.Writer
	putPlan(&w, plan)
	return games.Packet{Op: OpPlan, Data: w.Data}
}

// ScreenPacket says that its sender only shows the room, or plays again.
func ScreenPacket(on bool) games.Packet {
	var w games.Writer
	w.Bool(on)
	return games.Packet{Op: OpShowScreen, Data: w.Data}
}

// MeasuresInput is a member's word on itself.
func MeasuresInput(m topology.Measures) []byte {
	return encode(0, opMeasures, func(w *games.Writer) { putMeasures(w, m) })
}

// AddrsInput gives a member's new addresses.
func AddrsInput(addrs []string) []byte {
	return encode(0, opAddrs, func(w *games.Writer) { wire.PutContact(w, wire.Contact{Addrs: FitAddrs(addrs)}) })
}

// FitAddrs returns the first addresses, as many as an input has space for.
func FitAddrs(addrs []string) []string {
	var kept []string
	space := 600
	for _, addr := range addrs {
		if len(addr) <= min(space, wire.MaxAddr) && len(kept) < wire.MaxAddrs {
			kept, space = append(kept, addr), space-len(addr)
		}
	}
	return kept
}

// LeaveInput starts a member's clean exit.
func LeaveInput() []byte { return encode(0, opLeave, nil) }

// UnsoundInput says that a member keeps falling out of step in a match.
func UnsoundInput(match int) []byte {
	return encode(0, opUnsound, func(w *games.Writer) { w.Int(match) })
}

// EndedBeforeInput says that a member has the result of a match that has been resumed.
func EndedBeforeInput(match uint64, outcome string) []byte {
	return encode(0, opEndedBefore, func(w *games.Writer) {
		w.Uint64(match)
		w.Text(outcome[:min(len(outcome), MaxChatBytes)])
	})
}

// PageOpenInput says that the page which a member awaited has been opened.
func PageOpenInput() []byte { return encode(0, opPageOpen, nil) }

// RestingInput says that a browser's page has been hidden, or is shown again.
func RestingInput(resting bool) []byte {
	return encode(0, opResting, func(w *games.Writer) { w.Bool(resting) })
}

// GuestURLInput says where a member serves guests, or with "" that it stopped.
func GuestURLInput(url string) []byte {
	return encode(0, opGuestURL, func(w *games.Writer) { w.Text(url) })
}

// GuestInput brings a guest in or, if its key is known, moves it to the sender.
func GuestInput(c Caller) []byte {
	return encode(0, opGuest, func(w *games.Writer) { putCaller(w, c) })
}

func putCaller(w *games.Writer, c Caller) {
	w.Text(c.Owner)
	w.Text(c.Address)
	w.Text(c.Name)
	codec.Put(w, c.Claims)
	w.Bool(c.Watch)
}

func getCaller(r *games.Reader) Caller {
	return Caller{getKey(r), getKey(r), r.Text(wire.MaxText), codec.Get[SessionID](r), r.Bool()}
}

// GuestGoneInput says that a guest's connection has dropped, or that it has left for good.
func GuestGoneInput(owner string, forGood bool) []byte {
	op := opGuestAway
	if forGood {
		op = opGuestLeave
	}
	return encode(0, op, func(w *games.Writer) { w.Text(owner) })
}

// InvitationInput replaces the invitation that a removal has voided.
func InvitationInput(invitation string) []byte {
	return encode(0, opInvitation, func(w *games.Writer) { w.Text(invitation) })
}

// AdmitInput makes an applicant a member.
func AdmitInput(a wire.Applicant) []byte {
	a.Addrs, a.Name = FitAddrs(a.Addrs), cleanName(a.Name)
	return encode(0, opAdmit, func(w *games.Writer) { wire.PutApplicant(w, a) })
}

// Presence is what the coordinator has noticed of a member.
type Presence uint8

// A member is back, has stalled for a moment, is away, or is away only
// because it is still fetching the room or its game.
const (
	Back Presence = iota
	Stalled
	Away
	Loading
)

// LoadingHold is how much longer than the hold a member is waited for, each time it is said to be Loading.
const LoadingHold = 6 * time.Second

// PresenceInput reports a member's presence.
func PresenceInput(m wire.Member, p Presence) []byte {
	return encode(0, opPresence, func(w *games.Writer) {
		codec.Put(w, m)
		w.Byte(byte(p))
	})
}

// DelayInput sets how far back a member's inputs may be dated.
func DelayInput(m wire.Member, most, usual int) []byte {
	return encode(0, opDelay, func(w *games.Writer) {
		codec.Put(w, m)
		w.Int(most)
		w.Int(usual)
	})
}

func putMeasures(w *games.Writer, m topology.Measures) {
	w.Int(m.Power)
	w.Int(m.UplinkKbps)
	w.Int(m.Distance)
	w.Int(m.Spread)
	w.Bool(m.Relayed)
	codec.Put(w, m.Site)
}

// MaxMeasure bounds each number in topology.Measures.
const MaxMeasure = 100_000_000

func getMeasures(r *games.Reader) topology.Measures {
	return topology.Measures{
		Power: r.IntIn(0, MaxMeasure), UplinkKbps: r.IntIn(0, MaxMeasure), Distance: r.IntIn(0, MaxMeasure),
		Spread: r.IntIn(0, MaxMeasure), Relayed: r.Bool(), Site: codec.Get[uint32](r),
	}
}

func putGameRef(w *games.Writer, ref GameRef) {
	w.Text(ref.Name)
	w.Int(ref.Rules)
	w.Text(ref.Digest)
	w.Text(ref.Regions)
}

func getGameRef(r *games.Reader) GameRef {
	return GameRef{Name: r.Text(MaxNameBytes), Rules: r.Int(), Digest: r.Text(wire.MaxKey), Regions: r.Text(wire.MaxKey)}
}

func putOptions(w *games.Writer, options games.Options) {
	codec.PutList(w, slices.Sorted(maps.Keys(options)), func(w *games.Writer, name string) {
		w.Text(name)
		w.Text(options[name])
	})
}

func getOptions(r *games.Reader) games.Options {
	options := games.Options{}
	for range r.Count(MaxOptions) {
		name := r.Text(MaxNameBytes)
		options[name] = r.Text(MaxNameBytes)
	}
	return options
}

func putPlan(w *games.Writer, p Plan) {
	putGameRef(w, p.Game)
	putOptions(w, p.Options)
	w.Uint64(p.Seed)
	w.Int(p.MinSeats)
	w.Int(p.Seats)
	w.Int(p.Bots)
	codec.PutList(w, p.Teams, (*games.Writer).Text)
	w.Byte(codec.Bits(p.DropIn, p.AwaitAll, p.NoLobby))
}

func getPlan(r *games.Reader) Plan {
	p := Plan{Game: getGameRef(r), Options: getOptions(r), Seed: r.Uint64(), MinSeats: r.IntIn(1, MaxSeats)}
	p.Seats = r.IntIn(p.MinSeats, MaxSeats)
	p.Bots = r.IntIn(0, p.Seats)
	p.Teams = codec.GetList(r, games.MaxTeams, func(r *games.Reader) string { return r.Text(games.MaxTeamNameBytes) })
	codec.GetBits(r, &p.DropIn, &p.AwaitAll, &p.NoLobby)
	return p
}
