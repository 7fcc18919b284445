package regions

import (
	"math"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// theDirectory stands for it among the regions' numbers.
	theDirectory = -1
	// maxContacts is how many of a room's voters an address names.
	maxContacts = 8
	// maxBatch limits the letters or lines of one message.
	maxBatch = 32
)

// A message is a byte for its kind, which is its index here, and its fields.
var messages = []func() message{
	func() message { return &hello{} }, func() message { return &ask{} }, func() message { return &report{} },
	func() message { return &news{} }, func() message { return &call{} }, func() message { return &mail{} },
	func() message { return &filing{} }, func() message { return &saying{} }, func() message { return &atlas{} },
}

type message interface {
	form
	kind() byte
}

func (*hello) kind() byte  { return 0 }
func (*ask) kind() byte    { return 1 }
func (*report) kind() byte { return 2 }
func (*news) kind() byte   { return 3 }
func (*call) kind() byte   { return 4 }
func (*mail) kind() byte   { return 5 }
func (*filing) kind() byte { return 6 }
func (*saying) kind() byte { return 7 }
func (*atlas) kind() byte  { return 8 }

// readMessage returns nil for what is malformed.
func readMessage(body []byte) message {
	if len(body) == 0 || int(body[0]) >= len(messages) {
		return nil
	}
	if m := messages[body[0]](); decode(body[1:], m) {
		return m
	}
	return nil
}

func (c coder) room(n *int) { number(c, n, theDirectory, maxRegions-1) }

// An address is the directory's word on a room.
type address struct {
	Region, Generation int
	Phase              phase
	// Frozen: it is awake, and no coordinator of it has been heard from.
	Frozen bool
	// Stamp is the world's time when this last changed.
	Stamp time.Duration
	// Contacts are its voters, the coordinator first.
	Contacts []wire.Contact
}

func (a *address) code(c coder) {
	c.room(&a.Region)
	c.count(&a.Generation)
	number(c, &a.Phase, int64(asleep), int64(awake))
	c.flag(&a.Frozen)
	c.time(&a.Stamp)
	list(c, &a.Contacts, maxContacts, c.contact)
}

// hello offers a peer to the directory as a steward.
type hello struct {
	wire.Contact
	Name     string
	Run      uint64
	Priority int
	// Leaving withdraws the offer, and asks for a save.
	Leaving bool
	// SentAt is on the sender's own clock, and Heard is the stamp of its address of the directory.
	SentAt, Heard time.Duration
}

func (h *hello) code(c coder) {
	c.contact(&h.Contact)
	c.text(&h.Name, maxNameBytes)
	c.bits(&h.Run)
	number(c, &h.Priority, math.MinInt32, math.MaxInt32)
	c.flag(&h.Leaving)
	c.time(&h.SentAt)
	c.time(&h.Heard)
}

// ask is for a player's whereabouts, or the atlas, or else a room's address.
type ask struct {
	Player string
	Atlas  bool
	Region int
	Wake   bool
}

func (a *ask) code(c coder) {
	c.text(&a.Player, maxNameBytes)
	c.flag(&a.Atlas)
	c.room(&a.Region)
	c.flag(&a.Wake)
}

// An officer is a member that votes in a room, or is its steward.
type officer struct {
	wire.Contact
	Voter, Steward bool
}

func (o *officer) code(c coder) {
	c.contact(&o.Contact)
	c.flag(&o.Voter)
	c.flag(&o.Steward)
}

// report is a region's coordinator's word to the directory. Heard is the Now of the last news that answered one.
type report struct {
	Region, Generation int
	Phase              phase
	Cut, Line          int
	SentAt, Heard      time.Duration
	Officers           []officer
	Players            []whereabouts
	Leaders            board
}

func (r *report) code(c coder) {
	c.region(&r.Region)
	c.count(&r.Generation)
	number(c, &r.Phase, int64(asleep), int64(awake))
	c.count(&r.Cut)
	c.count(&r.Line)
	c.time(&r.SentAt)
	c.time(&r.Heard)
	forms(c, &r.Officers, maxContacts)
	forms(c, &r.Players, room.MaxSeats)
	r.Leaders.code(c)
}

// news answers any of those. Only the directory's coordinator gives more than addresses.
type news struct {
	Addresses []address
	Official  bool
	// Now is the world's time, and Echo, unless 0, the SentAt of what is answered.
	Now, Echo time.Duration
	// Every is how long to wait before the next hello or report.
	Every time.Duration
	Found []whereabouts
	// Line is the number of the world's last, and Said the serial of the asker's.
	Line, Said int
	// Busiest is the region with most players. Cut is the last save that was announced, and Saved the last that is whole.
	Busiest, Cut, Saved int
	// Frozen says that some region is.
	Frozen bool
	// Orders, at most one, are for a region's coordinator.
	Orders []orders
}

func (n *news) code(c coder) {
	forms(c, &n.Addresses, maxBatch)
	if c.flag(&n.Official); n.Official {
		c.time(&n.Now)
		c.time(&n.Echo)
		c.time(&n.Every)
		forms(c, &n.Found, 1)
		c.count(&n.Line)
		c.count(&n.Said)
		c.region(&n.Busiest)
		c.count(&n.Cut)
		c.count(&n.Saved)
		c.flag(&n.Frozen)
		forms(c, &n.Orders, 1)
	}
}

type orders struct {
	Region, Generation int
	// Open makes the generation the region, as of cut WokenIn.
	Open    bool
	WokenIn int
	// Cut is the last that was announced, and Filed says that the region's part of it is held.
	Cut   int
	Filed bool
	// Send asks for that part or, if it is filed, for the state with which the region has fallen asleep.
	Send    bool
	Lines   []Line
	Leaders board
}

func (o *orders) code(c coder) {
	c.region(&o.Region)
	c.count(&o.Generation)
	c.flag(&o.Open)
	c.count(&o.WokenIn)
	c.count(&o.Cut)
	c.flag(&o.Filed)
	c.flag(&o.Send)
	forms(c, &o.Lines, maxBatch)
	o.Leaders.code(c)
}

// call appoints a steward or, with Priority 0, dismisses it. The run that is Host opens the room, from Rest.
type call struct {
	address
	Priority int
	Host     uint64
	Rest     []byte
}

func (m *call) code(c coder) {
	m.address.code(c)
	c.count(&m.Priority)
	c.bits(&m.Host)
	c.bytes(&m.Rest, MaxSaveBytes)
}

// mail goes from one region's coordinator to another's.
type mail struct {
	To      int
	Letters []letter
}

func (m *mail) code(c coder) {
	c.region(&m.To)
	forms(c, &m.Letters, maxBatch)
}

// filing is a region's whole state, for the directory.
type filing struct{ piece }

// saying has a peer's lines of chat that the directory is not known to hold, in order.
type saying struct{ Lines []Line }

func (s *saying) code(c coder) { forms(c, &s.Lines, maxBatch) }

// A Square is one region on the map.
type Square struct {
	// State is asleep, waking, awake or frozen.
	State   string `json:"state"`
	Players int    `json:"players"`
	// Stewards are names, the coordinator's first.
	Stewards []string `json:"stewards"`
}

func (s *Square) code(c coder) {
	c.id(&s.State)
	c.count(&s.Players)
	list(c, &s.Stewards, maxContacts, c.id)
}

// atlas has a square for each region, and then one for the directory.
type atlas struct{ Squares []Square }

func (a *atlas) code(c coder) { forms(c, &a.Squares, maxRegions+1) }

// IsMail reports whether a packet is from one region to another, for a network that treats those apart.
func IsMail(packet []byte) bool {
	header, body, err := wire.Split(packet)
	return err == nil && header.Kind == wire.KindWorld && len(body) > 1+passBytes && body[1+passBytes] == (*mail).kind(nil)
}
