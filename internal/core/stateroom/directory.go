package stateroom

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
	"github.com/understudy/understudy/internal/core/codec"
)

// Limits on live objects.
const (
	MaxObjects      = 1 << 15
	MaxObjectBytes  = 64 << 10
	MaxWorldBytes   = 16 << 20
	MaxIDBytes      = 64
	MaxMessageBytes = 500
	MaxPriority     = 100
)

// WholeWorld is the most that a seat can hold, which is counted in tenths.
const WholeWorld = 10

// An Entry is all that the log knows of an object.
type Entry struct {
	ID string
	// Handle stands for the object in packets. It is never reused in a match.
	Handle uint32
	// Seat is its owner. Grant counts its ownerships from 1.
	Seat  int
	Grant uint32
	// Orphan: its owner has gone, and it waits for an heir.
	Orphan   bool
	Priority int
	// Size is its bytes, as its owner last told them.
	Size int
	// Blank: its heir has had no state of it, so nobody waits for one.
	Blank bool
	// Handed, unless 0, dates the state that Giver had when it gave the object to Seat.
	Handed int64
	Giver  int
}

// Attendance is how a seat stands.
type Attendance struct {
	// Attending: an engine runs there, so it may own objects.
	Attending bool
	// Holds is how much of the world its peer has, up to WholeWorld.
	Holds int
	// Done counts its commands that have been carried out.
	Done   uint64
	away   bool
	maxLag int
}

// A Report is what the last step did.
type Report struct {
	// Touched has the ids of the entries that were made, changed or removed.
	Touched  []string
	Messages []Message
	Denials  []Denial
	// TooMany has the spawns that MaxObjects refused, and TooLarge those, and the growth, that MaxWorldBytes did.
	TooMany, TooLarge []Denial
	result            *games.Result
}

// A Message is for a seat, or for games.Everyone.
type Message struct {
	From, To int
	Data     []byte
}

// A Denial says that a seat did not get what it asked of an object.
type Denial struct {
	Seat int
	ID   string
}

// A grab is a contest for an object that has yet to be decided.
type grab struct {
	id string
	contest.Contest
	claimants uint32 // a bit for each seat
}

// A Directory lists the objects and their owners.
type Directory struct {
	Report
	attendance []Attendance
	now        int64 // milliseconds of the match
	lastHandle uint32
	grabs      []grab

	byID    map[string]*Entry
	orphans int
	bytes   int
	sum     uint64 // of the entries' hashes
}

func newDirectory(seats int) *Directory {
	d := &Directory{attendance: make([]Attendance, seats), byID: map[string]*Entry{}}
	for i := range d.attendance {
		d.attendance[i].maxLag = games.DefaultMaxLag
	}
	return d
}

// Len counts the objects.
func (d *Directory) Len() int { return len(d.byID) }

// Find returns an object's entry, or nil. Do not change it.
func (d *Directory) Find(id string) *Entry { return d.byID[id] }

// IDs lists the objects in order.
func (d *Directory) IDs() []string { return slices.Sorted(maps.Keys(d.byID)) }

// LastHandle is that of the latest object spawned.
func (d *Directory) LastHandle() uint32 { return d.lastHandle }

// HasOrphans reports whether some object waits for an heir.
func (d *Directory) HasOrphans() bool { return d.orphans > 0 }

// Seat returns how a seat stands, and zero for one that does not exist.
func (d *Directory) Seat(seat int) Attendance {
	if seat < 0 || seat >= len(d.attendance) {
		return Attendance{}
	}
	return d.attendance[seat]
}

// put adds or replaces an entry.
func (d *Directory) put(e Entry) {
	if d.byID[e.ID] != nil {
		d.forget(e.ID)
	}
	d.byID[e.ID], d.sum = &e, d.sum+e.hash()
	d.bytes += e.Size
	if e.Orphan {
		d.orphans++
	}
	d.Touched = append(d.Touched, e.ID)
}

func (d *Directory) forget(id string) {
	e := d.byID[id]
	delete(d.byID, id)
	d.sum, d.bytes = d.sum-e.hash(), d.bytes-e.Size
	if e.Orphan {
		d.orphans--
	}
}

// where returns the entries that pass a test, in order.
func (d *Directory) where(test func(*Entry) bool) []Entry {
	var found []Entry
	for _, e := range d.byID {
		if test(e) {
			found = append(found, *e)
		}
	}
	slices.SortFunc(found, func(a, b Entry) int { return int(int64(a.Handle) - int64(b.Handle)) })
	return found
}

func (e *Entry) hash() uint64 {
	var w games.Writer
	putEntry(&w, *e)
	return xxhash.Sum64(w.Data)
}

func putEntry(w *games.Writer, e Entry) {
	w.Text(e.ID)
	codec.Put(w, e.Handle)
	w.Int(e.Seat)
	codec.Put(w, e.Grant)
	w.Bool(e.Orphan)
	w.Int(e.Priority)
	w.Int(e.Size)
	w.Bool(e.Blank)
	w.Int64(e.Handed)
	w.Int(e.Giver)
}

// saveHead writes all but the entries.
func (d *Directory) saveHead(w *games.Writer) {
	for _, a := range d.attendance {
		w.Byte(codec.Bits(a.Attending, a.away))
		w.Int(a.Holds)
		w.Uint64(a.Done)
		w.Int(a.maxLag)
	}
	w.Int64(d.now)
	codec.Put(w, d.lastHandle)
	codec.PutList(w, d.grabs, func(w *games.Writer, g grab) {
		w.Text(g.id)
		w.Int(g.Leader.Who)
		w.Int64(g.Leader.Made)
		w.Int64(g.Leader.Received)
		w.Int64(g.Deadline)
		codec.Put(w, g.claimants)
	})
}

func (d *Directory) save(w *games.Writer) {
	d.saveHead(w)
	codec.PutList(w, d.where(func(*Entry) bool { return true }), putEntry)
}

func loadDirectory(r *games.Reader, seats int) *Directory {
	d := newDirectory(seats)
	for i := range d.attendance {
		a := &d.attendance[i]
		codec.GetBits(r, &a.Attending, &a.away)
		a.Holds, a.Done, a.maxLag = r.Int(), r.Uint64(), r.Int()
	}
	d.now, d.lastHandle = r.Int64(), codec.Get[uint32](r)
	d.grabs = codec.GetList(r, MaxObjects, func(r *games.Reader) grab {
		g := grab{id: r.Text(MaxIDBytes)}
		g.Claimed, g.Leader = true, contest.Claim{Who: r.IntIn(0, seats-1), Made: r.Int64(), Received: r.Int64()}
		g.Deadline, g.claimants = r.Int64(), codec.Get[uint32](r)
		return g
	})
	for range r.Count(MaxObjects) {
		d.put(Entry{
			ID: r.Text(MaxIDBytes), Handle: codec.Get[uint32](r), Seat: r.IntIn(0, seats-1), Grant: codec.Get[uint32](r),
			Orphan: r.Bool(), Priority: r.IntIn(1, MaxPriority), Size: r.IntIn(0, MaxObjectBytes), Blank: r.Bool(),
			Handed: r.Int64(), Giver: r.IntIn(0, seats-1),
		})
	}
	d.Report = Report{}
	return d
}
