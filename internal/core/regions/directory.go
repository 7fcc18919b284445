package regions

import (
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

// What the directory's coordinator may send it.
const (
	opWake games.Opcode = 0x200 + iota
	opWoken
	opAnnounce
	opPiece
	opBirths
	opSay
	opBoard
)

const (
	// cradle is how many newcomers begin in one region before the next is used, if that leaves half its seats free.
	cradle = 16
	// pieceBytes of a region's state go in one input.
	pieceBytes = 480
	// keptSayings is how many lines the directory keeps, to tell a repeat and for regions that lag.
	keptSayings = 256
)

// An entry is what the directory holds of one region.
type entry struct {
	Generation int
	Phase      phase
	// Host is the run of the one peer that may open this generation.
	Host uint64
	// WokenIn is the cut at which it was last counted as asleep.
	WokenIn int
	// Rest is its state when it last fell asleep, and Part its state in the cut under way, if Filed.
	Rest, Part []byte
	Filed      bool
}

func (e *entry) code(c coder) {
	c.count(&e.Generation)
	number(c, &e.Phase, int64(asleep), int64(awake))
	c.bits(&e.Host)
	c.count(&e.WokenIn)
	c.bytes(&e.Rest, MaxSaveBytes)
	c.bytes(&e.Part, MaxSaveBytes)
	c.flag(&e.Filed)
}

// A generation names one waking of a region.
type generation struct {
	Region, Generation int
	Host               uint64
}

func (g *generation) code(c coder) {
	c.region(&g.Region)
	c.count(&g.Generation)
	c.bits(&g.Host)
}

// A piece is some of a region's state: its part of a cut or, if Last, that with which it falls asleep.
type piece struct {
	Region, Generation int
	Last               bool
	Offset, Total      int
	Data               []byte
}

func (p *piece) code(c coder) {
	c.region(&p.Region)
	c.count(&p.Generation)
	c.flag(&p.Last)
	c.count(&p.Offset)
	number(c, &p.Total, 0, MaxSaveBytes)
	c.bytes(&p.Data, MaxSaveBytes)
}

type ids []string

func (all *ids) code(c coder) { list(c, (*[]string)(all), MaxPlayers, c.id) }

// The directory is the game of the one room that knows of every region. It is never predicted.
type directory struct {
	shape   games.Regions
	seats   int // of each region
	Entries []entry
	// Zero is the world's time at the room's time 0.
	Zero time.Duration
	// Cut is the last save that was announced, and Saved the last that is whole.
	Cut   int
	Saved Save
	// Homes has every player that has ever come, where it began or was last saved.
	Homes   map[string]whereabouts
	Filing  piece
	Lines   []Line
	Leaders board
	// Sum stands for all of the above in the hash: it follows from the same inputs.
	Sum uint64
}

func directoryType(shape games.Regions, seats int) *games.Type {
	var inputs []games.Op
	for op := opWake; op <= opBoard; op++ {
		inputs = append(inputs, games.Op{Code: op, CoordinatorOnly: true})
	}
	return &games.Type{
		Name: "directory", MinSeats: 1, MaxSeats: room.MaxSeats, DropIn: true, Inputs: inputs,
		New: func(games.Setup) (games.Game, error) { return newDirectory(shape, seats), nil },
	}
}

func newDirectory(shape games.Regions, seats int) *directory {
	return &directory{shape: shape, seats: seats, Entries: make([]entry, shape.Count()), Homes: map[string]whereabouts{}}
}

// resume starts from a save, with every region asleep.
func (d *directory) resume(s *Save) error {
	if len(s.Parts) != len(d.Entries) {
		return errDamaged
	}
	d.Zero, d.Cut, d.Saved, d.Leaders = s.Now, s.Cut, *s, s.Leaders
	for region, part := range s.Parts {
		var l ledger
		if len(part) > 0 && !decode(part, &l) {
			return errDamaged
		}
		d.Entries[region] = entry{Rest: part, Part: part, Filed: true}
		d.noteHomes(region, &l)
	}
	return nil
}

// noteHomes counts one who is on the way as still here, so that looking for it wakes the region that must send it.
func (d *directory) noteHomes(region int, l *ledger) {
	note := func(id string, hops int) {
		if home, known := d.Homes[id]; !known || hops >= home.Hops {
			d.Homes[id] = whereabouts{id, region, hops}
		}
	}
	for _, t := range l.owned() {
		note(t.ID, t.Hops)
	}
	for _, route := range l.Routes {
		for _, p := range route.Outbox {
			if p.Traveller != nil {
				note(p.Traveller.ID, max(p.Traveller.Hops-1, 0))
			}
		}
	}
}

func (d *directory) code(c coder) {
	forms(c, &d.Entries, maxRegions)
	c.time(&d.Zero)
	c.count(&d.Cut)
	d.Saved.code(c)
	var homes []whereabouts
	for _, id := range slices.Sorted(maps.Keys(d.Homes)) {
		homes = append(homes, d.Homes[id])
	}
	forms(c, &homes, MaxPlayers)
	for _, home := range homes {
		d.Homes[home.ID] = home
	}
	d.Filing.code(c)
	forms(c, &d.Lines, keptSayings)
	d.Leaders.code(c)
	c.bits(&d.Sum)
}

func (d *directory) Save(w *games.Writer) { d.code(coder{w: w}) }

func (d *directory) Load(r *games.Reader) error {
	clear(d.Homes)
	if d.code(coder{r: r}); len(d.Entries) != d.shape.Count() {
		r.Fail()
	}
	return r.End()
}

func (d *directory) View(int) games.View { return games.View{} }
func (d *directory) Mark()               {}
func (d *directory) Rewind()             {}
func (d *directory) Hash() uint64        { return d.Sum }

func (d *directory) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		d.Sum = d.Sum*31 + xxhash.Sum64(in.Data) + uint64(in.Op)
		d.take(in.Packet)
	}
}

func (d *directory) take(in games.Packet) {
	var (
		g       generation
		n       count
		p       piece
		born    ids
		line    Line
		leaders board
	)
	switch {
	case (in.Op == opWake || in.Op == opWoken) && decode(in.Data, &g) && g.Region < len(d.Entries):
		d.wake(g, in.Op == opWoken)
	case in.Op == opAnnounce && decode(in.Data, &n) && int(n) == d.Cut+1 && d.Saved.Cut == d.Cut:
		d.announce()
	case in.Op == opPiece && decode(in.Data, &p) && p.Region < len(d.Entries):
		d.assemble(p)
	case in.Op == opBirths && decode(in.Data, &born):
		for _, id := range born {
			if _, known := d.Homes[id]; !known && len(d.Homes) < min(MaxPlayers, maxBorn*len(d.Entries)) {
				d.Homes[id] = whereabouts{ID: id, Region: len(d.Homes) / min(cradle, (d.seats+1)/2) % len(d.Entries)}
			}
		}
	case in.Op == opSay && decode(in.Data, &line) && line.Serial > d.said(line.Run):
		line.Number = lastLine(d.Lines) + 1
		d.Lines = keep(d.Lines, line, keptSayings)
	case in.Op == opBoard && decode(in.Data, &leaders):
		d.Leaders = leaders
	}
}

// said returns the serial of a run's last line, or 0.
func (d *directory) said(run uint64) int {
	for _, line := range slices.Backward(d.Lines) {
		if line.Run == run {
			return line.Serial
		}
	}
	return 0
}

// wake starts a generation, or makes it the region. Once it is, only its own sleep ends it.
func (d *directory) wake(g generation, woken bool) {
	switch e := &d.Entries[g.Region]; {
	case !woken && e.Phase != awake && g.Generation == e.Generation+1:
		e.Generation, e.Phase, e.Host = g.Generation, waking, g.Host
	case woken && e.Phase == waking && g.Generation == e.Generation:
		e.Phase, e.WokenIn = awake, d.Cut
	}
}

func (d *directory) announce() {
	d.Cut++
	for i := range d.Entries {
		e := &d.Entries[i]
		if e.Part, e.Filed = nil, e.Phase != awake; e.Filed {
			e.Part = e.Rest
		}
	}
	d.completeCut()
}

func (d *directory) assemble(p piece) {
	switch f := &d.Filing; {
	case p.Offset == 0:
		*f = p
	case p.Region == f.Region && p.Generation == f.Generation && p.Last == f.Last && p.Offset == len(f.Data) && p.Offset < f.Total:
		f.Data = append(f.Data, p.Data...)
	}
	if whole := d.Filing; len(whole.Data) >= whole.Total {
		d.Filing = piece{}
		d.file(whole)
	}
}

func (d *directory) file(p piece) {
	var l ledger
	e := &d.Entries[p.Region]
	if e.Phase != awake || e.Generation != p.Generation || !decode(p.Data, &l) {
		return
	}
	// A region that fell asleep before it heard of the cut has taken nothing from after it.
	if !e.Filed && (p.Last && l.Cut < d.Cut || !p.Last && l.Cut == d.Cut) {
		e.Part, e.Filed = p.Data, true
	}
	if p.Last && (e.Filed || d.Saved.Cut == d.Cut) {
		e.Rest, e.Phase = p.Data, asleep
	}
	d.noteHomes(p.Region, &l)
	d.Saved.Now = max(d.Saved.Now, l.Now)
	d.completeCut()
}

func (d *directory) completeCut() {
	if d.Saved.Cut == d.Cut || slices.ContainsFunc(d.Entries, func(e entry) bool { return !e.Filed }) {
		return
	}
	d.Saved = Save{Cut: d.Cut, Now: d.Saved.Now, Leaders: d.Leaders, Parts: make([][]byte, len(d.Entries))}
	for i, e := range d.Entries {
		d.Saved.Parts[i] = e.Part
	}
}
