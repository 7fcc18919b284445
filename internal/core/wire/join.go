package wire

import (
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// A Contact says how to reach a peer.
type Contact struct {
	Key   string
	Addrs []string
}

// PutContact writes a contact.
func PutContact(w *games.Writer, c Contact) {
	w.Text(c.Key)
	codec.PutList(w, c.Addrs, (*games.Writer).Text)
}

// GetContact reads a contact.
func GetContact(r *games.Reader) Contact {
	return Contact{Key: r.Text(MaxKey), Addrs: codec.GetList(r, MaxAddrs, func(r *games.Reader) string { return r.Text(MaxAddr) })}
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
	// Asker has the addresses of a present member that has the asker's own key, if there is one.
	Asker []string
}

// Kind implements Message.
func (*Info) Kind() Kind { return KindInfo }

func (m *Info) write(w *games.Writer) {
	w.Int(m.Version)
	w.Text(m.Asked)
	PutContact(w, Contact{Addrs: m.Asker})
	codec.PutList(w, m.Pools, (*games.Writer).Text)
	codec.PutList(w, m.Rooms, func(w *games.Writer, l Listing) {
		w.Uint64(l.ID)
		w.Text(l.Name)
		w.Text(l.Game)
		w.Int(l.Members)
		w.Int(l.Seated)
		w.Int(l.Seats)
		w.Byte(codec.Bits(l.Locked, l.Playing))
	})
}

func (m *Info) read(r *games.Reader) {
	*m = Info{Version: r.Int()}
	if m.Version != Version {
		r.Data = nil
		return
	}
	m.Asked = r.Text(MaxText)
	m.Asker = GetContact(r).Addrs
	m.Pools = codec.GetList(r, MaxListings, func(r *games.Reader) string { return r.Text(MaxText) })
	m.Rooms = codec.GetList(r, MaxListings, func(r *games.Reader) Listing {
		l := Listing{
			ID: r.Uint64(), Name: r.Text(MaxText), Game: r.Text(MaxText),
			Members: r.IntIn(0, MaxMembers), Seated: r.IntIn(0, MaxMembers), Seats: r.IntIn(0, MaxMembers),
		}
		codec.GetBits(r, &l.Locked, &l.Playing)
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
	// AwaitsPage: its player has yet to open a browser, so a full room does not start by itself.
	AwaitsPage bool
	// Browser: it runs in a page, and has no seat but that of the page's guest.
	Browser bool
}

// PutApplicant writes an applicant.
func PutApplicant(w *games.Writer, a Applicant) {
	PutContact(w, a.Contact)
	w.Uint64(a.Nonce)
	w.Text(a.Name)
	w.Int(a.Priority)
	w.Byte(codec.Bits(a.Watch, a.Bot, a.AwaitsPage, a.Browser))
}

// GetApplicant reads an applicant.
func GetApplicant(r *games.Reader) Applicant {
	a := Applicant{Contact: GetContact(r), Nonce: r.Uint64(), Name: r.Text(MaxText), Priority: r.Int()}
	codec.GetBits(r, &a.Watch, &a.Bot, &a.AwaitsPage, &a.Browser)
	return a
}

// Join asks for membership or, from a member, for a snapshot.
type Join struct {
	Version int
	Applicant
	// Pass lets the sender's key in, and so may OpenPass. One that has no Pass may send a Proof of the password.
	Pass, OpenPass, Proof []byte
	// Exact says that only the header's branch will do.
	Exact bool
}

// Kind implements Message.
func (*Join) Kind() Kind { return KindJoin }

func (m *Join) write(w *games.Writer) {
	w.Int(m.Version)
	PutApplicant(w, m.Applicant)
	w.Bytes(m.Pass)
	w.Bytes(m.OpenPass)
	w.Bytes(m.Proof)
	w.Bool(m.Exact)
}

func (m *Join) read(r *games.Reader) {
	*m = Join{Version: r.Int()}
	if m.Version != Version {
		r.Data = nil
		return
	}
	m.Applicant, m.Pass, m.OpenPass, m.Proof, m.Exact = GetApplicant(r), r.Bytes(MaxKey), r.Bytes(MaxKey), r.Bytes(MaxKey), r.Bool()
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
	// Pass answers an OpenPass or a proof of the password. Proof shows that the sender knows that too.
	Pass, Proof []byte
}

// Kind implements Message.
func (*Redirect) Kind() Kind { return KindRedirect }

func (m *Redirect) write(w *games.Writer) {
	codec.PutList(w, m.Contacts, PutContact)
	w.Bytes(m.Pass)
	w.Bytes(m.Proof)
}

func (m *Redirect) read(r *games.Reader) {
	*m = Redirect{codec.GetList(r, MaxRedirect, GetContact), r.Bytes(MaxKey), r.Bytes(MaxKey)}
}

// Welcome answers a Join with the confirmed state, or with where to fetch it.
type Welcome struct {
	Nonce    uint64
	RoomTime time.Duration
	failover.Checkpoint
	State []byte
	// Parcel, unless empty, stands for a State too large to send at once. Holders may have it too.
	Parcel  string
	Holders []Contact
}

// MaxInline is the largest state that a Welcome carries itself.
const MaxInline = 4 << 10

// Kind implements Message.
func (*Welcome) Kind() Kind { return KindWelcome }

func (m *Welcome) write(w *games.Writer) {
	w.Uint64(m.Nonce)
	putTime(w, m.RoomTime)
	codec.Put(w, m.Tick)
	codec.Put(w, m.FrameEpoch)
	codec.Put(w, m.Epoch)
	codec.Put(w, m.Coordinator)
	codec.PutList(w, m.Voters, codec.Put[Member])
	codec.PutList(w, slices.Sorted(maps.Keys(m.NextInput)), func(w *games.Writer, member Member) {
		codec.Put(w, member)
		codec.Put(w, m.NextInput[member])
	})
	w.Bytes(m.State)
	w.Text(m.Parcel)
	codec.PutList(w, m.Holders, PutContact)
}

func (m *Welcome) read(r *games.Reader) {
	*m = Welcome{Nonce: r.Uint64(), RoomTime: getTime(r)}
	m.Checkpoint = failover.Checkpoint{
		Tick: codec.GetTick[Tick](r), FrameEpoch: codec.Get[Epoch](r), Epoch: codec.Get[Epoch](r), Coordinator: codec.Get[Member](r),
		Voters: codec.GetList(r, MaxMembers, codec.Get[Member]), NextInput: map[Member]uint32{},
	}
	for range r.Count(MaxMembers) {
		member := codec.Get[Member](r)
		m.NextInput[member] = codec.Get[uint32](r)
	}
	m.State, m.Parcel, m.Holders = r.Bytes(MaxInline), r.Text(maxParcelID), codec.GetList(r, MaxRedirect, GetContact)
}

// What follows from being a browser. Each decision asks for the one that it needs.

// MayFreeze reports whether it can stop for minutes with no warning, as a phone that locks does.
func (a *Applicant) MayFreeze() bool { return a.Browser }

// TimesWell reports whether its delays are the network's. A busy page would pass for a queue.
func (a *Applicant) TimesWell() bool { return !a.Browser }

// CanWait reports whether its driver can block on an answer, as a query of the time needs.
func (a *Applicant) CanWait() bool { return !a.Browser }

// Dialable reports whether a peer that knows only its key and addresses can reach it.
func (a *Applicant) Dialable() bool { return !a.Browser }

// IsItsGuest reports whether it has no seat of its own, and carries only its page's.
func (a *Applicant) IsItsGuest() bool { return a.Browser }
