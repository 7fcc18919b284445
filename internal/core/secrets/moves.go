package secrets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
)

// A move with a secret field goes through the log as its public fields, and then:
//
//	sealed  the generation; for each cell A, B and a signature by A
//	held    the secret, its generation, and the three shares unless it is public already
const (
	sealedCellSize = cellSize + signatureSize
	maxProven      = 64
	notYet         = "the move was made under seeds that are gone; make it again"
)

// sealedText is what a sealed cell's A signs. Only its maker can, so nobody can have another's secret opened as an answer of their own.
func sealedText(in games.Input, public []byte, g *generation, cell int, b string) []byte {
	return fmt.Appendf(nil, "sealed %d %d %d %s%s%s", in.Seat, in.Op, cell, g.keys[0], b, public)
}

// takeMove leaves an input as the rules get it, or returns why it is refused.
func (d *Dealer) takeMove(in *games.Input) string {
	move := dealer.ReadMove(d.kind, in.Packet)
	if move == nil {
		return ""
	}
	if move.Problem != "" || in.Seat < 0 || in.Seat >= len(d.seats) {
		return "the move is malformed"
	}
	r := &games.Reader{Data: move.Rest}
	if in.Data = move.Public; move.Field.Sealed {
		return d.takeSealed(in, move.Field.Kind == games.Text, r)
	}
	return d.takeHeld(in, move.Value, r)
}

func (d *Dealer) takeSealed(in *games.Input, isText bool, r *games.Reader) string {
	generation, sent := r.IntIn(0, len(d.generations)-1), 0
	for _, s := range d.slots {
		if s.secret < 0 && s.sender == in.Seat {
			sent++
		}
	}
	switch {
	case r.Err() != nil || d.generations[generation].void || !d.generations[generation].complete():
		return notYet
	case sent >= games.MaxSealed:
		return "too many of your sealed moves are being kept"
	case len(r.Data) != cellsIn(isText)*sealedCellSize:
		return "the move is malformed"
	}
	var cells string
	for i := range cellsIn(isText) {
		sealed := string(r.Data[i*sealedCellSize:][:sealedCellSize])
		a, b, signature := sealed[:pointSize], sealed[pointSize:cellSize], sealed[cellSize:]
		text := sealedText(*in, in.Data, d.generations[generation], i, b)
		if !d.proven[sealed+string(text)] && (!signed(a, text, signature) || !inGroup(a) || !inGroup(b)) {
			return "the move is not sealed by its sender"
		}
		if d.proven == nil || len(d.proven) >= maxProven {
			d.proven = map[string]bool{}
		}
		d.proven[sealed+string(text)], cells = true, cells+a+b
	}
	d.lastSealed--
	d.slots = slices.Insert(d.slots, 0, &slot{secret: d.lastSealed, isText: isText, sender: in.Seat, cipher: ciphertext{generation, cells}})
	in.Secret = d.lastSealed
	return ""
}

func (d *Dealer) takeHeld(in *games.Input, value games.Value, r *games.Reader) string {
	s, generation := d.slot(games.Secret(r.Int())), r.Int()
	if s.forgotten || s.isText || !s.isShown(in.Seat) || s.public && s.value != value {
		return dealer.NotHeld
	}
	if !s.public {
		cipher := s.cipher
		if generation != cipher.generation {
			cipher = s.former
		}
		if generation != cipher.generation || cipher.cells == "" || len(r.Data) != seeds*pointSize {
			return notYet
		}
		var all [seeds]string
		for seed := range all {
			all[seed] = string(r.Data[seed*pointSize:][:pointSize])
		}
		if open(cipher.cells, all) != value {
			return dealer.NotHeld
		}
		for seed, given := range all {
			d.claims = append(d.claims, claim{
				key: d.generations[generation].keys[seed], by: holder{d.seats[in.Seat].device, d.seats[in.Seat].name}, fault: "played a card with a false share",
				cost: 1, isTrue: func(seed *keyPair) bool { return sharesOf(seed, cipher.cells) == given },
			})
		}
		s.publish(value)
	}
	in.Secret, s.revealed = s.secret, true
	return ""
}

// Prepare returns a seat's packet as it goes in the log. opens says that it makes a secret public.
// d must be the Dealer that was last followed.
func (h *Holder) Prepare(d *Dealer, seat int, p games.Packet) (prepared games.Packet, opens bool, err error) {
	move := dealer.ReadMove(d.kind, p)
	switch {
	case move == nil:
		return p, false, nil
	case move.Problem != "":
		return p, false, errors.New(move.Problem)
	case len(move.Rest) > 0 || seat < 0 || seat >= len(d.seats):
		return p, false, errors.New("the move is malformed, or you have no seat")
	case d.whyNotNow() != "":
		return p, false, errors.New(d.whyNotNow())
	}
	w := games.Writer{Data: slices.Clone(move.Public)}
	if move.Field.Sealed {
		h.seal(&w, d, games.Input{Packet: p, Seat: seat}, move)
	} else if !h.attachShares(&w, d, seat, move.Value) {
		return p, false, errors.New(dealer.NotHeld)
	}
	return games.Packet{Op: p.Op, Data: w.Data}, move.Field.Held, nil
}

func (h *Holder) seal(w *games.Writer, d *Dealer, in games.Input, move *dealer.Move) {
	g := d.generations[d.current()]
	w.Int(d.current())
	for i, block := range blocksOf(move.Value, move.Field.Kind == games.Text) {
		r := h.draw()
		b := pointOf(block)
		cell := encode(b.Add(b, r.times(sum(g.keys))))
		w.Data = append(w.Data, r.public+cell+r.sign(sealedText(in, move.Public, g, i, cell))...)
	}
}

// attachShares takes the newest such secret, and one that has been opened before only if there is no other.
func (h *Holder) attachShares(w *games.Writer, d *Dealer, seat int, value games.Value) bool {
	known := d.Known(seat)
	for _, revealed := range []bool{false, true} {
		for _, s := range slices.Backward(d.slots) {
			if v, ok := known[s.secret]; ok && v == value && !s.isText && s.isShown(seat) && s.revealed == revealed {
				read := h.hands[seat].cards[s.secret]
				w.Int(int(s.secret))
				w.Int(read.generation)
				w.Data = append(w.Data, read.shares[0]+read.shares[1]+read.shares[2]...)
				return true
			}
		}
	}
	return false
}
