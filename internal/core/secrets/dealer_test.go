package secrets

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
)

// A circle is a dealer and its holders with no room: each message is confirmed in the next step.
type circle struct {
	games.Secrets
	d       *Dealer
	holders []*Holder
	waiting []games.Input
	log     [][]games.Input
	// heard is what the rules have been given, and out what has come out.
	heard []games.Input
	out   games.Output
	ends  bool
	// tamper, unless nil, may change a seat's message, or drop it by returning nil.
	tamper func(seat int, m message) message
}

var circleType = &games.Type{
	HasSecrets: true, Outputs: []games.Op{games.Refused},
	Inputs: []games.Op{
		{Code: 0x200, Fields: []games.Field{{Kind: games.Text, Sealed: true}}},
		{Code: 0x201, Fields: []games.Field{{Held: true}}},
	},
}

func newDealer(seats int) *Dealer {
	d := &Dealer{kind: circleType}
	for _, name := range []string{"ann", "bob", "cy", "di"}[:seats] {
		d.seats = append(d.seats, seat{name: name})
	}
	return d
}

func newCircle(seats int) *circle {
	c := &circle{d: newDealer(seats), waiting: []games.Input{Placed(1, false)}}
	for i := range seats {
		c.holders = append(c.holders, NewHolder([32]byte{byte(i)}, [32]byte{byte(i), 1}))
		c.holders[i].Reset(nil)
	}
	c.run(4)
	return c
}

func (c *circle) rules(inputs []games.Input, out *games.Output) []games.Order {
	if c.heard = append(c.heard, inputs...); c.ends {
		out.Result = &games.Result{}
	}
	return c.TakeOrders()
}

func (c *circle) run(steps int) {
	for range steps {
		inputs := c.waiting
		c.log, c.waiting = append(c.log, inputs), nil
		c.d.Step(inputs, &c.out, c.rules)
		claims := c.d.claims
		for seat, h := range c.holders {
			c.d.claims = claims
			for h.Follow(c.d, Standpoint{Run: 1, Member: uint32(seat + 1), Seats: []Carried{{Seat: seat}}}, true); h.Busy(); {
				c.post(seat, h.Work())
			}
		}
	}
}

func (c *circle) post(seat int, done Work) {
	if done.Message == nil {
		return
	}
	_, m := decodeMessage(From(0, 0, done.Message).Data)
	if c.tamper != nil {
		m = c.tamper(seat, m)
	}
	if len(done.Message) > MaxMessageBytes {
		panic("a message does not fit in an input")
	}
	if m != nil {
		c.waiting = append(c.waiting, From(uint32(seat+1), done.Seat, encodeMessage(m)))
	}
}

func (c *circle) known(seat int) games.Known {
	c.holders[seat].Look(c.d, []Carried{{Seat: seat}})
	return c.d.Known(seat)
}

func (c *circle) prepare(t testing.TB, seat int, p games.Packet) games.Input {
	c.known(seat)
	prepared, _, err := c.holders[seat].Prepare(c.d, seat, p)
	if err != nil {
		t.Fatal(err)
	}
	return games.Input{Packet: prepared, Seat: seat}
}

func textPacket(text string) games.Packet {
	var w games.Writer
	w.Text(text)
	return games.Packet{Op: 0x200, Data: w.Data}
}

func (c *circle) lastRevealed() []games.Value {
	return games.ReadRevealed(c.heard[len(c.heard)-1].Data)
}

// verdict ends the match, and plays its log again with the same orders.
func (c *circle) verdict(orders func(*games.Secrets)) Verdict {
	c.ends, c.waiting = true, append(c.waiting, Stopped())
	c.run(closeWithin + 2)
	var audit Audit
	again := &circle{d: newDealer(len(c.holders))}
	for _, inputs := range c.log {
		audit.Scan(inputs)
	}
	for step, inputs := range c.log {
		if step == 4 {
			orders(&again.Secrets)
		}
		again.d.Step(inputs, &again.out, again.rules)
		audit.Check(again.d)
	}
	return audit.Verdict(again.d, true)
}

func TestSealedTextsAreShuffledWithTheirAuthors(t *testing.T) {
	texts := []string{"", "五目並べ <b>", strings.Repeat("x", games.MaxSealedBytes)}
	c := newCircle(3)
	for seat, text := range texts {
		c.waiting = append(c.waiting, c.prepare(t, seat, textPacket(text)))
	}
	if len(c.waiting[0].Data) != len(c.waiting[2].Data) {
		t.Error("a sealed text shows its length")
	}
	c.run(1)
	var rows [][]games.Secret
	for seat, in := range c.heard {
		rows = append(rows, []games.Secret{in.Secret, c.Wrap(seat)[0]})
	}
	c.Reveal(slices.Concat(c.ShuffleRows(rows)...)...)
	c.run(8)
	for row := range slices.Chunk(c.lastRevealed(), 2) {
		if !row[0].IsText || row[0].Text != texts[row[1].Number] {
			t.Errorf("a row is %+v", row)
		}
		texts[row[1].Number] = "seen"
	}
}

func TestPickGivesTheOneAtItsIndexOrNone(t *testing.T) {
	c := newCircle(2)
	from := c.Wrap(40, 0, games.MaxSecretNumber)
	var picked []games.Secret
	for index := range 4 {
		picked = append(picked, c.Pick(c.Shuffle(c.Wrap(index))[0], from))
	}
	c.Reveal(picked...)
	c.run(14)
	if want := []games.Value{{Number: 40}, {}, {Number: games.MaxSecretNumber}, {Number: games.NoValue}}; !slices.Equal(c.lastRevealed(), want) {
		t.Errorf("got %v", c.lastRevealed())
	}
}

func TestNobodyCanPassOffAnothersCipherAsASealedMove(t *testing.T) {
	c := newCircle(3)
	copied := c.prepare(t, 0, textPacket("mine"))
	copied.Seat = 1
	c.waiting = []games.Input{copied}
	if c.run(1); len(c.heard) != 0 || !bytes.Contains(c.out.Messages[0].Data, []byte("not sealed by its sender")) {
		t.Errorf("the rules heard %v, and %v came out", c.heard, c.out.Messages)
	}
}

func dealFour(s *games.Secrets) {
	for seat, card := range s.Shuffle(s.Wrap(0, 1, 2, 3))[:2] {
		s.Show(card, seat)
	}
}

func TestCheatsAreStoppedAndNamed(t *testing.T) {
	stacksTheDeck := func(seat int, m message) message {
		if p, ok := m.(*piece); ok && seat == 0 {
			p.cells = p.cells[cellSize:2*cellSize] + p.cells[:cellSize] + p.cells[2*cellSize:]
		}
		return m
	}
	for name, c := range map[string]struct {
		seats            int
		tamper           func(int, message) message
		dispute, verdict string
	}{
		"honest":               {3, nil, "", "every shuffle was honest"},
		"a false pass":         {3, stacksTheDeck, "cy found that ann dealt falsely", "false: ann shuffled falsely"},
		"with nobody to check": {2, stacksTheDeck, "", "false: ann shuffled falsely"},
		"a false share": {3, func(seat int, m message) message {
			if s, ok := m.(*shares); ok && seat == 2 {
				s.parts[0].data = identity
			}
			return m
		}, "bob found that cy dealt falsely", "false: cy gave a false share"},
		"a withheld seed": {2, func(seat int, m message) message {
			if _, ok := m.(*published); ok && seat == 1 {
				return nil
			}
			return m
		}, "", "unproved: a seed was withheld by bob"},
	} {
		circle := newCircle(c.seats)
		circle.tamper = c.tamper
		dealFour(&circle.Secrets)
		if circle.run(8); circle.d.dispute != c.dispute {
			t.Errorf("%s: the dispute is %q", name, circle.d.dispute)
		}
		if name == "a false pass" && len(circle.known(0)) > 0 {
			t.Error("the cheat was shown a card of its stacked deck")
		}
		if got := circle.verdict(dealFour); !strings.HasSuffix(got.String(), c.verdict) || got.Blames != (c.tamper != nil) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestACardPlayedAsAnotherIsCaught(t *testing.T) {
	c := newCircle(3)
	dealFour(&c.Secrets)
	c.run(8)
	held := c.known(0)[5].Number
	honest := c.prepare(t, 0, games.NewPacket(0x201, held))
	lie := games.Input{Packet: games.Packet{Op: 0x201, Data: slices.Concat(games.NewPacket(0, held+1).Data, honest.Data[1:])}}
	c.waiting = []games.Input{lie}
	if c.run(1); len(c.heard) != 0 {
		t.Fatal("true shares opened a card as another")
	}
	share := lie.Data[len(lie.Data)-pointSize:]
	copy(share, new(point).Subtract(decode(string(share)), pointOf(blocksOf(games.Value{Number: 1}, false)[0])).Bytes())
	c.waiting = []games.Input{lie}
	if c.run(3); !strings.Contains(c.d.dispute, "ann dealt falsely") || c.verdict(dealFour).Why != "ann played a card with a false share" {
		t.Errorf("the dispute is %q", c.d.dispute)
	}
}

// chiSquared returns how many standard deviations some counts are from being even.
func chiSquared(counts []int, freedom int) float64 {
	total, sum := 0, 0.0
	for _, n := range counts {
		total += n
	}
	expected := float64(total) / float64(len(counts))
	for _, n := range counts {
		sum += (float64(n) - expected) * (float64(n) - expected) / expected
	}
	return (sum - float64(freedom)) / math.Sqrt(2*float64(freedom))
}

// One player holds two seeds, and here always picks the same. Only the third is random.
func TestShufflesAndDiceAreUniformWhateverOnePlayerPicks(t *testing.T) {
	chosen, chance := newKeyPair(make([]byte, 32)), NewHolder([32]byte{}, [32]byte{})
	for honest := range seeds {
		places, faces := make([]int, 52*52), make([]int, 6)
		for trial := range 800 {
			held := [seeds]*keyPair{chosen, chosen, chosen}
			held[honest] = chance.draw()
			p := pass{width: 1, input: strings.Repeat("\x00", 52*cellSize), under: [seeds]string{held[0].public, held[1].public, held[2].public}}
			fixed := p // The chosen seeds' orders are then as bad as can be: the same each time.
			fixed.under = [seeds]string{}
			var orders [seeds][]int
			for seed := range seeds {
				orders[seed] = fixed.order(fixed.stream(held[seed]))
			}
			for place := range 52 {
				places[52*place+orders[0][orders[1][orders[2][place]]]]++
			}
			if trial < 120 {
				faces[roll(p, held)]++
			}
		}
		if cards, dice := chiSquared(places, 51*51), chiSquared(faces, 5); math.Abs(cards) > 5 || dice > 5 {
			t.Errorf("with seed %d honest, cards are %.1f deviations from even, and dice %.1f: %v", honest, cards, dice, faces)
		}
	}
}

// roll goes through the curve, as Secrets.Roll does.
func roll(p pass, held [seeds]*keyPair) int {
	p.input = ""
	for face := range 6 {
		p.input += unencrypted + blocksOf(games.Value{Number: face}, false)[0]
	}
	for ; p.stage < seeds; p.stage++ {
		p.input = p.piece(held[p.stage], 0, 6)
	}
	first := p.input[:cellSize]
	return open(first, [seeds]string{sharesOf(held[0], first), sharesOf(held[1], first), sharesOf(held[2], first)}).Number
}

// midway has something of everything in its state.
func midway(t testing.TB) *circle {
	c := newCircle(3)
	c.waiting = []games.Input{c.prepare(t, 1, textPacket("sealed"))}
	dealFour(&c.Secrets)
	c.run(8)
	c.Reveal(c.Pick(c.Shuffle(c.Wrap(0, 1))[0], c.Wrap(5, 6)), -1)
	c.run(6)
	return c
}

// The file is of version 1, and never changes.
func TestASavedDealerOpensAndPlaysOn(t *testing.T) {
	saved, err := os.ReadFile("testdata/dealer-1.saved")
	if err != nil {
		t.Fatal(err)
	}
	c := &circle{d: newDealer(3)}
	for i := range 3 {
		c.holders = append(c.holders, NewHolder([32]byte{byte(i)}, [32]byte{9}))
		c.holders[i].Reset(nil)
	}
	if err := c.d.Load(saved); err != nil {
		t.Fatal(err)
	}
	c.run(8)
	if got := fmt.Sprint(c.lastRevealed(), c.known(0)[5].Number, c.known(1)[6].Number); got != "[{5  false} {0 sealed true}] 1 2" {
		t.Errorf("it gives %s", got)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(midway(f).d.Save())
	f.Fuzz(func(t *testing.T, saved []byte) {
		c := newCircle(3)
		if c.d.Load(saved) == nil {
			c.run(4)
			c.known(0)
			c.d.Standing(0)
		}
	})
}

func FuzzInputs(f *testing.F) {
	for _, in := range slices.Concat(midway(f).log...) {
		f.Add(uint16(in.Op), in.Seat, in.Data)
	}
	saved := midway(f).d.Save()
	f.Fuzz(func(t *testing.T, op uint16, seat int, data []byte) {
		c := &circle{d: newDealer(3)}
		if seat < games.Watcher || seat > 2 || len(data) > games.MaxInputBytes || c.d.Load(saved) != nil {
			t.Skip()
		}
		c.waiting = []games.Input{{Packet: games.Packet{Op: games.Opcode(op), Data: data}, Seat: seat}}
		if c.run(2); newDealer(3).Load(c.d.Save()) != nil {
			t.Error("its state no longer loads")
		}
	})
}

// BenchmarkPass is one seed's work on 52 cards, or another holder's check of it.
func BenchmarkPass(b *testing.B) {
	seed := newKeyPair(make([]byte, 32))
	p := pass{stage: 1, width: 1, input: strings.Repeat(seed.public, 2*52), under: [seeds]string{seed.public, seed.public, seed.public}}
	for b.Loop() {
		for first := 0; first < 52; first += pieceCells {
			p.piece(seed, first, min(pieceCells, 52-first))
		}
	}
}
