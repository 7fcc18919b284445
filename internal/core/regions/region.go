package regions

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/room"
)

// SleepAfter is how long a region stays awake with no player, watcher or parcel.
const SleepAfter = 30 * time.Second

// What any member may send a region, and then what only its coordinator may.
const (
	opMove games.Opcode = 0x200 + iota
	opEnter
	opQuit
	opWatch

	opOpen
	opLetter
	opCut
	opFiled
	opClock
	opLine
	opNotices
)

// A phase is how far one generation of a region has got.
type phase uint8

const (
	// asleep ends a generation, or precedes the first.
	asleep phase = iota
	// waking: its stewards are gathering. It does nothing yet, so the directory may give it up.
	waking
	awake
)

// A region is the game of a region's room: the author's game, its players and its mail.
//
// Prediction takes only moves, and heeds nothing that the game says. So parcels come from confirmed frames alone.
type region struct {
	shape  games.Regions
	number int
	period time.Duration
	game   games.Game

	ledger
	Phase phase
	// Zero is the world's time at step 0.
	Zero  time.Duration
	Steps int
	// UsedAt is when it last had a player, a watcher or a parcel.
	UsedAt time.Duration
	// Part is the ledger as of Cut, until the directory has it.
	Part []byte
	// Carriers are by the room's own seats, of which each member has one.
	Carriers []carrier
	Lines    []Line
	Notices  notices
	// Sum stands for all of the above in the hash: it follows from the same inputs.
	Sum uint64

	told []games.Input // for the game's next step
	said games.Output
	// While predicting, foreseen has the moves taken beyond each seat's Moves.
	predicting bool
	foreseen   []int
	mark       games.Writer
}

// regionType returns the game of one region's room.
func regionType(t *games.Type, plan room.Plan, shape games.Regions, number int) *games.Type {
	inputs := []games.Op{}
	for op := opOpen; op <= opNotices; op++ {
		inputs = append(inputs, games.Op{Code: op, CoordinatorOnly: true})
	}
	return &games.Type{
		Name: t.Name, MinSeats: 1, MaxSeats: room.MaxSeats, RealTime: true, Rate: t.Rate, DropIn: true, KnowsPlayers: true, Inputs: inputs,
		New: func(setup games.Setup) (games.Game, error) {
			r, err := newRegion(t, plan, shape, number)
			if err == nil {
				r.Carriers = make([]carrier, len(setup.Players))
			}
			return r, err
		},
	}
}

// newRegion returns a region as the seed makes it.
func newRegion(t *games.Type, plan room.Plan, shape games.Regions, number int) (*region, error) {
	options := games.Options{games.RegionsOption: shape.String(), games.RegionOption: strconv.Itoa(number)}
	maps.Copy(options, plan.Options)
	game, err := t.New(games.Setup{Players: make([]string, plan.Seats), Options: options, Seed: plan.Seed})
	r := &region{shape: shape, number: number, period: rollback.RateOf(t).Period(), game: game, Phase: waking, foreseen: make([]int, plan.Seats)}
	r.Seats = make([]place, plan.Seats)
	return r, err
}

var errDamaged = errors.New("a region's save is damaged")

// restore takes a part of a save. An empty one leaves the region as the seed made it.
func (r *region) restore(part []byte) error {
	if len(part) == 0 {
		return nil
	}
	if !decode(part, &r.ledger) || len(r.Seats) != len(r.foreseen) {
		return errDamaged
	}
	saved := r.Game
	r.Game = nil
	return r.game.Load(&games.Reader{Data: saved})
}

func (r *region) part() []byte {
	var w games.Writer
	r.game.Save(&w)
	l := r.ledger
	l.Game = w.Data
	part := encode(&l)
	if len(part) > MaxSaveBytes {
		panic(fmt.Errorf("a region's state has %d bytes, and the limit is %d", len(part), MaxSaveBytes))
	}
	return part
}

// code visits all but the ledger.
func (r *region) code(c coder) {
	number(c, &r.Phase, int64(asleep), int64(awake))
	c.time(&r.Zero)
	c.count(&r.Steps)
	c.time(&r.UsedAt)
	c.bytes(&r.Part, MaxSaveBytes)
	forms(c, &r.Carriers, room.MaxSeats)
	forms(c, &r.Lines, keptLines)
	r.Notices.code(c)
	c.bits(&r.Sum)
}

func (r *region) Save(w *games.Writer) {
	w.Bytes(r.part())
	r.code(coder{w: w})
}

// Load takes a part alone as well, which is how a generation begins.
func (r *region) Load(reader *games.Reader) error {
	r.predicting = false
	if err := r.restore(reader.Bytes(MaxSaveBytes)); err != nil {
		return err
	}
	if len(reader.Data) > 0 {
		r.code(coder{r: reader})
	}
	return reader.End()
}

func (r *region) Mark() {
	r.predicting = true
	clear(r.foreseen)
	if game, ok := r.game.(games.Rewinder); ok {
		game.Mark()
	} else {
		r.saveGame()
	}
}

func (r *region) saveGame() []byte {
	r.mark.Data = r.mark.Data[:0]
	r.game.Save(&r.mark)
	return r.mark.Data
}

func (r *region) Rewind() {
	r.predicting = false
	if game, ok := r.game.(games.Rewinder); ok {
		game.Rewind()
	} else if err := r.game.Load(&games.Reader{Data: r.mark.Data}); err != nil {
		panic(fmt.Errorf("the game cannot load what it saved: %w", err))
	}
}

func (r *region) Hash() uint64 {
	if game, ok := r.game.(games.Rewinder); ok {
		return r.Sum ^ game.Hash()
	}
	return r.Sum ^ xxhash.Sum64(r.saveGame())
}

func (r *region) View(seat int) games.View { return r.game.View(seat) }

// Step passes on what the game says to its own seats, under the game's numbers for them.
func (r *region) Step(inputs []games.Input, out *games.Output) {
	r.told, r.said = r.told[:0], games.Output{Messages: r.said.Messages[:0]}
	if r.predicting {
		r.predict(inputs)
		return
	}
	r.cutFor(inputs)
	for _, in := range inputs {
		r.Sum = r.Sum*31 + xxhash.Sum64(in.Data) + uint64(in.Op)
		r.take(in)
	}
	if r.Steps++; r.Phase != awake {
		return
	}
	r.deliver()
	r.tendSeats()
	r.game.Step(r.told, &r.said)
	r.Now = r.Zero + time.Duration(r.Steps)*r.period
	for _, m := range r.said.Messages {
		r.heed(m, out)
	}
	if r.owesMail() {
		r.UsedAt = r.Now
	} else if r.Now-r.UsedAt > SleepAfter {
		r.Phase = asleep
	}
}

func (r *region) predict(inputs []games.Input) {
	for _, in := range inputs {
		if in.Op == opMove {
			r.move(in)
		}
	}
	if r.Phase == awake {
		r.game.Step(r.told, &r.said)
	}
}

// cutFor saves before the step if any of its inputs tells of a later save than this region's last. So no
// save holds a parcel as taken, or as cleared, unless the other region's holds it as sent, or as taken.
func (r *region) cutFor(inputs []games.Input) {
	cut := r.Cut
	for _, in := range inputs {
		var l letter
		if in.Op == opLetter && decode(in.Data, &l) {
			cut = max(cut, l.Cut)
		} else if n := (count(0)); in.Op == opCut && decode(in.Data, &n) {
			cut = max(cut, int(n))
		}
	}
	if cut > r.Cut && r.Phase == awake {
		r.Cut = cut
		r.Part = r.part()
	}
}

type count int

func (n *count) code(c coder) { c.count((*int)(n)) }

// An opening is the directory's word that this generation is the region.
type opening struct {
	// Cut is the save in which the region last counted as asleep.
	Cut  int
	Zero time.Duration
}

func (o *opening) code(c coder) {
	c.count(&o.Cut)
	c.time(&o.Zero)
}

func (r *region) take(in games.Input) {
	var (
		n count
		o opening
		l letter
	)
	switch open := r.Phase == awake; {
	case in.Op < games.FirstOpcode:
		r.noteCarrier(in)
	case in.Op == opOpen && r.Phase == waking && decode(in.Data, &o):
		r.open(o)
	case in.Op == opFiled && decode(in.Data, &n) && int(n) >= r.Cut:
		r.Part = nil
	case !open:
	case in.Op == opMove:
		r.move(in)
	case in.Op == opEnter, in.Op == opQuit:
		r.request(in)
	case in.Op == opWatch:
		r.UsedAt = r.Now
	case in.Op == opLetter && decode(in.Data, &l):
		r.takeLetter(l)
	case in.Op == opClock && decode(in.Data, &o):
		r.setClock(o.Zero)
	case in.Op == opLine:
		if line := (Line{}); decode(in.Data, &line) && line.Number > lastLine(r.Lines) {
			r.Lines = keep(r.Lines, line, keptLines)
		}
	case in.Op == opNotices:
		if news := (notices{}); decode(in.Data, &news) {
			r.Notices = news
		}
	}
}

// keep appends to a list that holds only its newest items.
func keep[T any](items []T, item T, most int) []T {
	return append(slices.Delete(items, 0, max(len(items)+1-most, 0)), item)
}

func (r *region) tell(seat int, p games.Packet) {
	r.told = append(r.told, games.Input{Packet: p, Seat: seat})
}

func millis(op games.Opcode, d time.Duration) games.Packet {
	var w games.Writer
	w.Int64(d.Milliseconds())
	return games.Packet{Op: op, Data: w.Data}
}

func (r *region) setClock(zero time.Duration) {
	r.Zero, r.Now = zero, zero+time.Duration(r.Steps)*r.period
	r.tell(games.Watcher, millis(games.OpClock, r.Now))
}

// open parks whoever had a seat in the save: their peers ask again.
func (r *region) open(o opening) {
	r.tell(games.Watcher, millis(games.OpWake, max(o.Zero+time.Duration(r.Steps)*r.period-r.Now, 0)))
	r.setClock(o.Zero)
	r.Phase, r.Cut, r.UsedAt = awake, o.Cut, r.Now
	for seat := range r.Seats {
		r.vacate(seat)
	}
}

func (r *region) takeLetter(l letter) {
	switch {
	case l.From >= r.shape.Count() || l.From == r.number:
	case l.Parcel == nil:
		r.routeTo(l.From).clear(l.Number)
	case len(r.Inbox) < maxBacklog && r.openRoute(l.From).take(l.Number):
		r.Inbox, r.UsedAt = append(r.Inbox, delivery{l.From, *l.Parcel}), r.Now
	}
}

// send puts a parcel in the outbox or, if its region cannot take it, straight back in the inbox.
func (r *region) send(to int, p parcel) {
	route := r.routeTo(to)
	switch shut := slices.Contains(r.Notices.Frozen, to) || len(route.Outbox) >= maxBacklog; {
	case to == r.number:
		r.Inbox = append(r.Inbox, delivery{to, p})
	case shut:
		p.Returned = true
		r.Inbox = append(r.Inbox, delivery{to, p})
	default:
		route = r.openRoute(to)
		route.Outbox = append(route.Outbox, p)
		if t := p.Traveller; t != nil {
			r.dropNote(t.ID)
			r.Notes = keep(r.Notes, whereabouts{t.ID, to, t.Hops}, maxNotes)
		}
	}
	if len(r.Inbox) > maxWaiting {
		panic(fmt.Errorf("the game has posted over %d parcels that cannot be sent", maxWaiting))
	}
}

// deliver gives the game its mail. A traveller for whom there is no seat goes back, or waits if it has come back already.
func (r *region) deliver() {
	for range len(r.Inbox) {
		d := r.Inbox[0]
		r.Inbox = r.Inbox[1:]
		switch {
		case d.Traveller == nil:
			r.deliverPost(d)
		case r.arrive(d):
		case d.Returned:
			r.Inbox = append(r.Inbox, d)
		default:
			back := *d.Traveller
			back.Hops++
			r.send(d.From, parcel{Packet: d.Packet, Traveller: &back, Returned: true})
		}
	}
}

func (r *region) deliverPost(d delivery) {
	op, seat := games.OpParcel, games.Watcher
	if d.Player != "" {
		seat = r.seatOf(d.Player)
	}
	switch note := r.note(d.Player); {
	case d.Player != "" && r.arriving(d.Player):
		r.Inbox = append(r.Inbox, d)
		return
	case d.Returned:
		op = games.OpReturned
	case note != nil:
		r.send(note.Region, d.parcel)
		return
	}
	r.tell(seat, games.Parcel{Region: d.From, Player: d.Player, Packet: d.Packet}.As(op))
}

// heed acts on one of the game's messages.
func (r *region) heed(m games.Message, out *games.Output) {
	playing := m.Seat >= 0 && m.Seat < len(r.Seats) && r.Seats[m.Seat].plays()
	switch m.Op {
	case games.OpScore:
		if points := (games.Reader{Data: m.Data}); playing {
			r.Seats[m.Seat].Points = points.Int()
		}
	case games.OpPost, games.OpHandOver:
		p := games.ReadParcel(slices.Clone(m.Data))
		switch {
		case p.Region < 0 || p.Region >= r.shape.Count() || len(p.Player) > maxNameBytes:
			panic(fmt.Errorf("the game sent a parcel to no region of its world, or one of over %d bytes", games.MaxParcelBytes))
		case m.Op == games.OpPost:
			r.send(p.Region, parcel{Player: p.Player, Packet: p.Packet})
		case playing:
			r.handOver(m.Seat, p)
		}
	default:
		out.Messages = append(out.Messages, m)
	}
}
