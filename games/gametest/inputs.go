package gametest

import (
	"fmt"
	"math"
	"slices"

	"github.com/understudy/understudy/games"
)

// A crowd makes the inputs of a room and its players. It keeps to what a room
// guarantees: packets come only from seats that are taken, within their lag.
type crowd struct {
	kind   *games.Type
	random *games.Rand
	seats  []seat
}

type seat struct {
	taken, away bool
	maxLag      int
}

func (c crowd) clone() crowd {
	c.seats = slices.Clone(c.seats)
	return c
}

func (c crowd) oneIn(n int) bool { return c.random.Below(n) == 0 }

// roomInputs changes who is there. Players leave for good only if mayLeave,
// since that ends many games.
func (c crowd) roomInputs(mayLeave bool) []games.Input {
	var inputs []games.Input
	for i := range c.seats {
		var p games.Packet
		switch s := &c.seats[i]; {
		case !s.taken && c.kind.DropIn && c.oneIn(60):
			var w games.Writer
			w.Text(c.text() + "new")
			p, *s = games.Packet{Op: games.OpSeated, Data: w.Data}, seat{taken: true, maxLag: games.DefaultMaxLag}
		case !s.taken:
			continue
		case mayLeave && c.oneIn(200):
			p.Op, s.taken = games.OpLeft, false
		case s.away && c.oneIn(10):
			p.Op, s.away = games.OpBack, false
		case !s.away && c.oneIn(300):
			p.Op, s.away = games.OpAway, true
		case c.oneIn(100):
			s.maxLag = c.random.Below(400)
			p = games.NewPacket(games.OpDelay, s.maxLag, c.random.Below(s.maxLag+1))
		default:
			continue
		}
		inputs = append(inputs, games.Input{Packet: p, Seat: i})
	}
	if c.kind.HasSecrets && c.oneIn(newDealEvery) {
		inputs = append([]games.Input{{Packet: games.Packet{Op: games.OpNewDeal}, Seat: games.Watcher}}, inputs...)
	}
	return inputs
}

func (c crowd) from(seat int, p games.Packet) games.Input {
	return games.Input{Packet: p, Seat: seat, Lag: c.random.Below(c.seats[seat].maxLag + 1)}
}

// playerInputs makes random packets for the seats from first on. Those with no
// fields, such as resigning, are made rare unless eager.
func (c crowd) playerInputs(first int, eager bool) []games.Input {
	var inputs []games.Input
	for i := first; i < len(c.seats); i++ {
		for c.seats[i].taken && len(c.kind.Inputs) > 0 && c.oneIn(3) {
			op := c.kind.Inputs[c.random.Below(len(c.kind.Inputs))]
			if len(op.Fields) == 0 && !eager && !c.oneIn(100) {
				continue
			}
			var w games.Writer
			c.writeFields(&w, op.Fields)
			p := games.Packet{Op: op.Code, Data: w.Data}
			if c.oneIn(8) {
				p.Data = c.damage(p.Data)
			} else if c.oneIn(30) {
				p.Op = games.FirstOpcode + games.Opcode(c.random.Below(math.MaxUint16-int(games.FirstOpcode)))
			}
			p.Data = p.Data[:min(len(p.Data), games.MaxInputBytes)]
			inputs = append(inputs, c.from(i, p))
		}
	}
	return append(inputs, c.audienceInputs()...)
}

// audienceInputs come from a few watchers, who may each send many.
func (c crowd) audienceInputs() (inputs []games.Input) {
	for _, op := range c.kind.Inputs {
		for op.Audience && c.oneIn(4) {
			var w games.Writer
			if c.writeFields(&w, op.Fields); c.oneIn(8) {
				w.Data = c.damage(w.Data)
			}
			inputs = append(inputs, games.FromAudience(1+c.random.Below(8), games.Packet{Op: op.Code, Data: w.Data[:min(len(w.Data), games.MaxAudienceBytes)]}))
		}
	}
	return inputs
}

func (c crowd) writeFields(w *games.Writer, fields []games.Field) {
	for _, f := range fields {
		switch f.Kind {
		case games.Int:
			w.Int(c.number())
		case games.Bool:
			w.Bool(c.oneIn(2))
		case games.Text:
			w.Text(c.text())
		case games.JSON:
			w.Text(fmt.Sprint(float64(c.number()) / 2))
		case games.Enum:
			w.Int(c.random.Below(len(f.Choices)))
		case games.List:
			n := c.random.Below(4)
			w.Count(n)
			for range n {
				c.writeFields(w, f.Item)
			}
		}
	}
}

func (c crowd) number() int {
	if c.oneIn(10) {
		return []int{-1, 255, 256, 1 << 16, math.MaxInt32, math.MinInt32}[c.random.Below(6)]
	}
	return c.random.Below(4 << c.random.Below(4))
}

func (c crowd) text() string {
	return []string{"", "a", "hello there", "五目並べ", "<b>%s</b>"}[c.random.Below(5)]
}

// damage returns a copy of data that is cut short, altered or added to.
func (c crowd) damage(data []byte) []byte {
	data = slices.Clone(data)
	// Counts and indexes tend to come early.
	at := c.random.Below(min(len(data), 16<<c.random.Below(16)) + 1)
	var w games.Writer
	switch kind := c.random.Below(5); {
	case kind == 0:
		return data[:at]
	case kind == 1 || at == len(data):
		for range 1 + c.random.Below(12) {
			w.Byte(byte(c.random.Uint64()))
		}
		return slices.Insert(data, at, w.Data...)
	case kind == 2:
		data[at] ^= 1 << c.random.Below(8)
		return data
	}
	w.Int(c.number())
	return slices.Replace(data, at, at+1, w.Data...)
}
