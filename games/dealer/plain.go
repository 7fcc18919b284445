package dealer

import (
	"cmp"
	"slices"

	"github.com/understudy/understudy/games"
)

// Plain returns the game as one machine plays it, with shuffles from Setup.Seed. It answers Show and Reveal
// on the next step, or up to slowest steps later. A game with no secrets is returned as it is.
func Plain(t *games.Type, slowest int) *games.Type {
	if !t.HasSecrets {
		return t
	}
	dealt := *t
	dealt.New = func(setup games.Setup) (games.Game, error) {
		const apart = 0x5ec2e7 // from what the rules draw with that seed
		return New(t, setup, &plain{kind: t, seats: len(setup.Players), slowest: slowest, Random: games.Rand(setup.Seed ^ apart)})
	}
	return &dealt
}

type plain struct {
	kind           *games.Type `understudy:"cache"`
	seats, slowest int         `understudy:"cache"`

	Random           games.Rand
	Cards            []card // by Secret
	Last, LastSealed games.Secret
	// Answers come in order, the first when Wait is 0.
	Answers []answer
	Wait    int
}

type card struct {
	games.Secret
	games.Value
	// OfText holds even if the value is none.
	OfText, Public bool
	// Shown has a bit for each seat. Sender is the seat that sealed it.
	Shown  uint32
	Sender int
}

type answer struct {
	games.Order
	Values []games.Value
}

func (p *plain) index(secret games.Secret) (int, bool) {
	return slices.BinarySearchFunc(p.Cards, secret, func(c card, s games.Secret) int { return cmp.Compare(c.Secret, s) })
}

// card returns a blank for one that is forgotten.
func (p *plain) card(secret games.Secret) *card {
	if i, found := p.index(secret); found {
		return &p.Cards[i]
	}
	return &card{}
}

func (p *plain) Step(inputs []games.Input, out *games.Output, rules Rules) {
	var admitted []games.Input
	if slices.ContainsFunc(inputs, func(in games.Input) bool { return in.Op == games.OpNewDeal }) {
		p.Cards, p.Answers = nil, nil
	}
	if p.Wait = max(p.Wait-1, 0); p.Wait == 0 {
		admitted = p.answer()
	}
	for _, in := range inputs {
		if in.Op == games.OpSeated {
			for i := range p.Cards {
				p.Cards[i].Shown &^= 1 << in.Seat
			}
		}
		if problem := p.admit(&in); problem != "" {
			Refuse(p.kind, in, problem, out)
		} else {
			admitted = append(admitted, in)
		}
	}
	idle := len(p.Answers) == 0
	if Follow(p, p.seats, rules(admitted, out), out); idle && len(p.Answers) > 0 && p.slowest > 1 {
		p.Wait = 1 + p.Random.Below(p.slowest)
	}
}

func (p *plain) answer() (revealed []games.Input) {
	for _, a := range p.Answers {
		for _, secret := range a.Of {
			c := p.card(secret)
			c.Public = c.Public || a.Kind == games.Reveal
			for _, seat := range a.Numbers {
				c.Shown |= 1 << uint(seat)
			}
		}
		if a.Kind == games.Reveal {
			revealed = append(revealed, games.Input{Packet: games.RevealedPacket(a.Values), Seat: games.Watcher})
		}
	}
	p.Answers = nil
	return revealed
}

// admit gives an input its Secret, or returns why it is refused.
func (p *plain) admit(in *games.Input) string {
	move := ReadMove(p.kind, in.Packet)
	switch {
	case move == nil:
		return ""
	case move.Problem != "" || len(move.Rest) > 0 || in.Seat < 0:
		return cmp.Or(move.Problem, "the move is malformed")
	case move.Field.Held:
		return p.open(in, move.Value)
	}
	sent := 0
	for _, c := range p.Cards {
		if c.Secret < 0 && c.Sender == in.Seat {
			sent++
		}
	}
	if sent >= games.MaxSealed {
		return "too many of your sealed moves are being kept"
	}
	p.LastSealed--
	p.Cards = slices.Insert(p.Cards, 0, card{Secret: p.LastSealed, Value: move.Value, OfText: move.Field.Kind == games.Text, Sender: in.Seat})
	in.Data, in.Secret = move.Public, p.LastSealed
	return ""
}

// open takes the newest such secret, and one that has been opened before only if there is no other.
func (p *plain) open(in *games.Input, value games.Value) string {
	for _, public := range []bool{false, true} {
		for i, c := range slices.Backward(p.Cards) {
			if c.Shown&(1<<in.Seat) != 0 && c.Value == value && !c.OfText && c.Public == public {
				in.Secret, p.Cards[i].Public = c.Secret, true
				return ""
			}
		}
	}
	return NotHeld
}

func (p *plain) Find(secret games.Secret) (isText, exists bool) {
	c := p.card(secret)
	return c.OfText, c.Secret != 0
}

func (p *plain) Made() int {
	sealed, _ := p.index(0)
	return len(p.Cards) - sealed
}

func (p *plain) Obey(o games.Order) {
	add := func(like card) {
		p.Last++
		p.Cards = append(p.Cards, card{Secret: p.Last, Value: like.Value, OfText: like.OfText})
	}
	switch o.Kind {
	case games.Wrap:
		for _, n := range o.Numbers {
			add(card{Value: games.Value{Number: n}})
		}
	case games.ShuffleRows:
		rows := slices.Collect(slices.Chunk(o.Of, o.Numbers[0]))
		games.Shuffle(&p.Random, rows)
		for _, secret := range slices.Concat(rows...) {
			add(*p.card(secret))
		}
	case games.Pick:
		if i, from := p.card(o.Of[0]).Number, o.Of[1:]; i >= 0 && i < len(from) {
			add(*p.card(from[i]))
		} else {
			add(card{Value: games.Value{Number: games.NoValue}, OfText: p.card(from[0]).OfText})
		}
	case games.Show:
		p.Answers = append(p.Answers, answer{Order: o})
	case games.Reveal:
		a := answer{Order: games.Order{Kind: o.Kind, Of: o.Of}}
		for _, secret := range o.Of {
			a.Values = append(a.Values, p.card(secret).Value)
		}
		p.Answers = append(p.Answers, a)
	case games.Forget:
		p.Cards = slices.DeleteFunc(p.Cards, func(c card) bool { return slices.Contains(o.Of, c.Secret) })
	}
}

func (p *plain) Known(seat int) games.Known {
	known := games.Known{}
	for _, c := range p.Cards {
		if c.Public || seat >= 0 && c.Shown&(1<<seat) != 0 {
			known[c.Secret] = c.Value
		}
	}
	return known
}

const plainVersion = 1

func (p *plain) Save() []byte {
	w := games.Writer{Data: []byte{plainVersion}}
	games.SaveAll(&w, p)
	return w.Data
}

func (p *plain) Load(saved []byte) error {
	r := games.Reader{Data: saved}
	if r.Byte() != plainVersion {
		return games.ErrMalformed
	}
	return games.LoadAll(&r, p)
}
