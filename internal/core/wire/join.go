package wire

import (
	"time"

	"github.com/understudy/understudy/games"
)

// A Contact says how to reach a peer.
type Contact struct {
	Key   string
	Addrs []string
}

// PutContact writes a contact.
func PutContact(w *games.Writer, c Contact) {
	w.Text(c.Key)
	PutList(w, c.Addrs, (*games.Writer).Text)
}

// GetContact reads a contact.
func GetContact(r *games.Reader) Contact {
	return Contact{Key: r.Text(MaxKey), Addrs: GetList(r, MaxAddrs, func(r *games.Reader) string { return r.Text(MaxAddr) })}
}

// Probe asks a peer which rooms it is in.
type Probe struct {
	// Game, unless empty, asks a pool for a room of that game with a free seat.
	Game string
}

// Kind implements Message.
func (*Probe) Kind() Kind              { return KindProbe }
func (m *Probe) write(w *games.Writer) { w.Text(m.Game) }
func (m *Probe) read(r *games.Reader)  { m.Game = r.Text(MaxText) }

// A Listing is what a stranger may know of a room. Of a private room, that is
// only ID and Locked.
type Listing struct {
	ID                     uint64
	Name, Game             string
	Members, Seated, Seats int
	Locked, Playing        bool
}

// MaxListings limits the rooms in one Info.
const MaxListings = 256

// Info answers Probe.
type Info struct {
	Version int
	Asked   string   // the probe's Game, which tells apart the answers to different probes
	Pools   []string // games for which the peer opens rooms on request
	Rooms   []Listing
}

// Kind implements Message.
func (*Info) Kind() Kind { return KindInfo }

func (m *Info) write(w *games.Writer) {
	w.Int(m.Version)
	w.Text(m.Asked)
	PutList(w, m.Pools, (*games.Writer).Text)
	PutList(w, m.Rooms, func(w *games.Writer, l Listing) {
		w.Uint64(l.ID)
		w.Text(l.Name)
		w.Text(l.Game)
		w.Int(l.Members)
		w.Int(l.Seated)
		w.Int(l.Seats)
		w.Byte(Bits(l.Locked, l.Playing))
	})
}

func (m *Info) read(r *games.Reader) {
	*m = Info{Version: r.Int()}
	if m.Version != Version {
		r.Data = nil
		return
	}
	m.Asked = r.Text(MaxText)
	m.Pools = GetList(r, MaxListings, func(r *games.Reader) string { return r.Text(MaxText) })
	m.Rooms = GetList(r, MaxListings, func(r *games.Reader) Listing {
		l := Listing{
			ID: r.Uint64(), Name: r.Text(MaxText), Game: r.Text(MaxText),
			Members: r.IntIn(0, MaxMembers), Seated: r.IntIn(0, MaxMembers), Seats: r.IntIn(0, MaxMembers),
		}
		GetBits(r, &l.Locked, &l.Playing)
		return l
	})
}

// An Applicant is a process that wants to be a member.
type Applicant struct {
	Contact
	Nonce    uint64 // drawn for each attempt to be a new member
	Name     string
	Priority int
	Watch    bool
	Bot      bool
}

// PutApplicant writes an applicant.
func PutApplicant(w *games.Writer, a Applicant) {
	PutContact(w, a.Contact)
	w.Uint64(a.Nonce)
	w.Text(a.Name)
	w.Int(a.Priority)
	w.Byte(Bits(a.Watch, a.Bot))
}

// GetApplicant reads an applicant.
func GetApplicant(r *games.Reader) Applicant {
	a := Applicant{Contact: GetContact(r), Nonce: r.Uint64(), Name: r.Text(MaxText), Priority: r.Int()}
	GetBits(r, &a.Watch, &a.Bot)
	return a
}

// Join asks for membership or, from a member, for a snapshot.
type Join struct {
	Version int
	Applicant
	Proof []byte // that the sender knows the room's secret
	// Exact says that only the header's branch will do.
	Exact bool
}

// Kind implements Message.
func (*Join) Kind() Kind { return KindJoin }

func (m *Join) write(w *games.Writer) {
	w.Int(m.Version)
	PutApplicant(w, m.Applicant)
	w.Bytes(m.Proof)
	w.Bool(m.Exact)
}

func (m *Join) read(r *games.Reader) {
	*m = Join{Version: r.Int()}
	if m.Version != Version {
		r.Data = nil
		return
	}
	m.Applicant, m.Proof, m.Exact = GetApplicant(r), r.Bytes(MaxKey), r.Bool()
}

// Refusal turns a Join down for good.
type Refusal struct {
	Code, Message string
}

// Kind implements Message.
func (*Refusal) Kind() Kind { return KindRefusal }

func (m *Refusal) write(w *games.Writer) {
	w.Text(m.Code)
	w.Text(m.Message)
}

func (m *Refusal) read(r *games.Reader) { m.Code, m.Message = r.Text(MaxText), r.Text(MaxText) }

// MaxRedirect limits the contacts in a Redirect.
const MaxRedirect = 4

// Redirect answers a Join with whom to ask, the coordinator first.
type Redirect struct {
	Contacts []Contact
}

// Kind implements Message.
func (*Redirect) Kind() Kind              { return KindRedirect }
func (m *Redirect) write(w *games.Writer) { PutList(w, m.Contacts, PutContact) }
func (m *Redirect) read(r *games.Reader)  { m.Contacts = GetList(r, MaxRedirect, GetContact) }

// A Cursor is the sequence number of a member's next input.
type Cursor struct {
	Member Member
	Next   uint32
}

// A Checkpoint is the log's part of a snapshot.
type Checkpoint struct {
	Tick        Tick
	FrameEpoch  Epoch // of the frame at Tick
	Epoch       Epoch // that the sender is in
	Coordinator Member
	Voters      []Member
	Cursors     []Cursor
}

// Welcome answers a Join with the confirmed state.
type Welcome struct {
	Nonce    uint64
	Proof    []byte // that the sender knows the room's secret
	RoomTime time.Duration
	Checkpoint
	State []byte
}

// Kind implements Message.
func (*Welcome) Kind() Kind { return KindWelcome }

func (m *Welcome) write(w *games.Writer) {
	w.Uint64(m.Nonce)
	w.Bytes(m.Proof)
	putTime(w, m.RoomTime)
	Put(w, m.Tick)
	Put(w, m.FrameEpoch)
	Put(w, m.Epoch)
	Put(w, m.Coordinator)
	PutList(w, m.Voters, Put[Member])
	PutList(w, m.Cursors, func(w *games.Writer, c Cursor) {
		Put(w, c.Member)
		Put(w, c.Next)
	})
	w.Bytes(m.State)
}

func (m *Welcome) read(r *games.Reader) {
	*m = Welcome{Nonce: r.Uint64(), Proof: r.Bytes(MaxKey), RoomTime: getTime(r)}
	m.Checkpoint = Checkpoint{
		Tick: GetTick(r), FrameEpoch: Get[Epoch](r), Epoch: Get[Epoch](r), Coordinator: Get[Member](r),
		Voters: GetList(r, MaxMembers, Get[Member]),
		Cursors: GetList(r, MaxMembers, func(r *games.Reader) Cursor {
			return Cursor{Member: Get[Member](r), Next: Get[uint32](r)}
		}),
	}
	m.State = r.Bytes(MaxSnapshot)
}

// Beacon tells a peer on another branch of the room about the sender's.
type Beacon struct {
	Live    bool
	Members int // present now
}

// Kind implements Message.
func (*Beacon) Kind() Kind { return KindBeacon }

func (m *Beacon) write(w *games.Writer) {
	w.Bool(m.Live)
	w.Int(m.Members)
}

func (m *Beacon) read(r *games.Reader) { m.Live, m.Members = r.Bool(), r.IntIn(0, MaxMembers) }

// Gone tells a peer that its membership has ended.
type Gone struct {
	Member Member
}

// Kind implements Message.
func (*Gone) Kind() Kind              { return KindGone }
func (m *Gone) write(w *games.Writer) { Put(w, m.Member) }
func (m *Gone) read(r *games.Reader)  { m.Member = Get[Member](r) }
