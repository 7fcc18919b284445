package games

import (
	"fmt"
	"strconv"
	"strings"
)

// A game whose Type is Regional can be played as a world: a grid of regions, each a match of
// its own that never ends. They share nothing, and talk only by parcels. Each parcel
// arrives exactly once, and those from one region to another arrive in order.

// A region's match gets these inputs too. Those that concern no seat are from Watcher.
const (
	// OpWake is the first input after a sleep, or ever. Data: the milliseconds slept, as Int64.
	OpWake Opcode = 0x10 + iota
	// OpClock gives the world's time at the start of this step, on waking and whenever
	// counting steps has strayed from it. Data: milliseconds, as Int64.
	OpClock
	// OpParcel: another region has posted something. Data: a Parcel. Seat is that of its Player, if it has one here.
	OpParcel
	// OpReturned: a Parcel could not be sent, since its Region is frozen or far behind.
	OpReturned
	// OpArrived: a player who was handed over takes this seat. Data: a Parcel, whose Player
	// is the name. One whom the other region cannot take comes back by it.
	OpArrived
	// OpHandedOver frees the seat of a player who is now seen in another region.
	OpHandedOver

	// What a region tells its world goes as messages, so that a module needs no more calls for it.
	OpPost
	OpHandOver
	OpScore
)

// Limits of a world.
const (
	MaxRegionsAcross = 32
	// MaxParcelBytes limits the data of a post or a hand-over. Send more in pieces.
	MaxParcelBytes = 320
)

// The names under which Setup.Options has a region's place.
const (
	RegionsOption = "regions"
	RegionOption  = "region"
)

// Regions is the shape of a world. Its regions are numbered from 0, row by row.
type Regions struct{ Columns, Rows int }

// ParseRegions reads COLUMNSxROWS.
func ParseRegions(text string) (Regions, error) {
	columns, rows, _ := strings.Cut(fold(text), "x")
	c, _ := strconv.Atoi(columns)
	r, _ := strconv.Atoi(rows)
	if min(c, r) < 1 || max(c, r) > MaxRegionsAcross {
		return Regions{}, fmt.Errorf("there cannot be %q regions; write COLUMNSxROWS, such as 4x4, each from 1 to %d", text, MaxRegionsAcross)
	}
	return Regions{c, r}, nil
}

func (g Regions) String() string { return fmt.Sprintf("%dx%d", g.Columns, g.Rows) }

// Count returns how many regions there are.
func (g Regions) Count() int { return g.Columns * g.Rows }

// Place returns a region's column and row.
func (g Regions) Place(region int) (column, row int) { return region % g.Columns, region / g.Columns }

// Around returns the regions that touch one, at a side or a corner.
func (g Regions) Around(region int) (neighbours []int) {
	column, row := g.Place(region)
	for r := max(row-1, 0); r <= min(row+1, g.Rows-1); r++ {
		for c := max(column-1, 0); c <= min(column+1, g.Columns-1); c++ {
			if r != row || c != column {
				neighbours = append(neighbours, r*g.Columns+c)
			}
		}
	}
	return neighbours
}

// Region returns the world that a match is part of, and which part. ok is false in an ordinary room.
func (s Setup) Region() (world Regions, region int, ok bool) {
	world, err := ParseRegions(s.Options[RegionsOption])
	region = s.Options.Int(RegionOption)
	return world, region, err == nil && region >= 0 && region < world.Count()
}

// A Parcel is a packet between regions.
type Parcel struct {
	// Region is the other one.
	Region int
	// Player, unless "", is the Identity.ID of whom it is for.
	Player string
	Packet
}

// As returns the parcel as the data of an opcode.
func (p Parcel) As(op Opcode) Packet {
	var w Writer
	w.Int(p.Region)
	w.Text(p.Player)
	w.Int(int(p.Op))
	w.Bytes(p.Data)
	return Packet{Op: op, Data: w.Data}
}

// ReadParcel reads the data of OpParcel, OpReturned or OpArrived. What is malformed comes from Region -1.
func ReadParcel(data []byte) Parcel {
	r := Reader{Data: data}
	p := Parcel{r.IntIn(0, MaxRegionsAcross*MaxRegionsAcross-1), r.Text(len(data)), Packet{Opcode(r.IntIn(0, 0xffff)), r.Bytes(MaxParcelBytes)}}
	if r.End() != nil {
		return Parcel{Region: -1}
	}
	return p
}

// Post sends a packet to another region, which wakes for it.
func (o *Output) Post(region int, p Packet) { o.PostTo(region, "", p) }

// PostTo is Post for a player who was last seen in a region, which may be this one. It follows one who has moved on.
func (o *Output) PostTo(region int, player string, p Packet) {
	o.Send(Watcher, Parcel{region, player, p}.As(OpPost))
}

// HandOver sends a seat's player to another region, with all that it carries. Until OpHandedOver
// the seat is a shadow, which owns nothing: it still gets moves, so that its screen can draw onward.
func (o *Output) HandOver(seat, region int, carried []byte) {
	o.Send(seat, Parcel{Region: region, Packet: Packet{Data: carried}}.As(OpHandOver))
}

// Score puts a seat's points on the world's leaderboard.
func (o *Output) Score(seat, points int) { o.Send(seat, NewPacket(OpScore, points)) }

// A Borderer is a region whose players see across its borders. No method changes what Step or Save reads.
type Borderer interface {
	// Near returns where a seat is, and the other regions that it sees, or soon may.
	Near(seat int) (x, y int, regions []int)
	// Glimpse describes what is seen of this region from a place in another.
	Glimpse(x, y int) []byte
	// Overlay adds other regions' glimpses to View and Observe, until the next call.
	Overlay(glimpses [][]byte)
}

// A Counter is a region whose objects can be counted, to test that none is lost or doubled.
type Counter interface {
	// Objects returns the ids of those that it owns, and of those in parcels that are on their way to it.
	Objects(coming []Packet) []uint64
}
