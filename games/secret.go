package games

import "slices"

// A Secret stands for a value that the rules do not know, such as a card that lies face down. 0 is none.
type Secret int32

// Limits of a game with secrets.
const (
	// MaxSecretNumber is the highest number in a secret. The lowest is 0.
	MaxSecretNumber = 1023
	// MaxSealedBytes limits a sealed text.
	MaxSealedBytes = 90
	// MaxSecrets is how many the rules may have made and not forgotten, and MaxSealed how many each seat may have sent.
	MaxSecrets, MaxSealed = 4096, 256
	// MaxSecretSeats is the most seats.
	MaxSecretSeats = 32
)

// NoValue is the Number of a secret that holds nothing valid, as when Pick's index was out of range.
const NoValue = -1

// A Value is what a secret holds: a Number, or the Text of a sealed one.
type Value struct {
	Number int
	Text   string
	IsText bool
}

// PutValue writes a value.
func PutValue(w *Writer, v Value) {
	if w.Bool(v.IsText); v.IsText {
		w.Text(v.Text)
	} else {
		w.Int(v.Number)
	}
}

// GetValue reads what PutValue wrote.
func GetValue(r *Reader) Value {
	if r.Bool() {
		return Value{Text: r.Text(MaxSealedBytes), IsText: true}
	}
	return Value{Number: r.IntIn(NoValue, MaxSecretNumber)}
}

// Known is the secrets that one seat can read.
type Known map[Secret]Value

// Secrets is embedded in a game whose Type HasSecrets, and saved with it. Its calls are for New and Step. They
// return at once, and a dealer carries them out in order. One that makes no sense stops the match.
type Secrets struct {
	made   Secret
	orders []Order
	known  Known `understudy:"cache"`
}

func (s *Secrets) order(o Order) []Secret {
	o.Of, o.Numbers = slices.Clone(o.Of), slices.Clone(o.Numbers)
	s.orders = append(s.orders, o)
	made := make([]Secret, o.Makes())
	for i := range made {
		s.made++
		made[i] = s.made
	}
	return made
}

// Wrap turns numbers that everyone knows into secrets, to shuffle or to pick from.
func (s *Secrets) Wrap(numbers ...int) []Secret { return s.order(Order{Kind: Wrap, Numbers: numbers}) }

// Shuffle returns new secrets with the same values, in an order that nobody knows.
func (s *Secrets) Shuffle(deck []Secret) []Secret {
	return s.order(Order{Kind: ShuffleRows, Of: deck, Numbers: []int{1}})
}

// ShuffleRows is Shuffle for rows that stay whole, such as an answer and its author. Rows must be alike in length and kinds.
func (s *Secrets) ShuffleRows(rows [][]Secret) [][]Secret {
	if len(rows) == 0 {
		return nil
	}
	columns := len(rows[0])
	if slices.ContainsFunc(rows, func(row []Secret) bool { return len(row) != columns }) {
		columns = 0 // The dealer refuses that.
	}
	made := s.order(Order{Kind: ShuffleRows, Of: slices.Concat(rows...), Numbers: []int{columns}})
	shuffled := make([][]Secret, len(rows))
	for i, row := range rows {
		shuffled[i], made = slices.Clip(made[:len(row)]), made[len(row):]
	}
	return shuffled
}

// Roll returns a number from 1 to sides. It costs as much as to shuffle that many cards.
func (s *Secrets) Roll(sides int) Secret {
	faces := make([]int, min(max(sides, 1), MaxSecretNumber+1))
	for i := range faces {
		faces[i] = sides - i
	}
	if sides < 1 {
		faces[0] = NoValue // The dealer refuses that.
	}
	wrapped := s.Wrap(faces...)
	shuffled := s.Shuffle(wrapped)
	s.Forget(append(wrapped, shuffled[1:]...)...)
	return shuffled[0]
}

// Pick returns a new secret with the value of from[index], and nobody learns which that was.
// Everyone does learn if the index is out of range.
func (s *Secrets) Pick(index Secret, from []Secret) Secret {
	return s.order(Order{Kind: Pick, Of: append([]Secret{index}, from...)})[0]
}

// Show lets some seats Read a secret, a few steps from now.
func (s *Secrets) Show(secret Secret, seats ...int) {
	s.order(Order{Kind: Show, Of: []Secret{secret}, Numbers: seats})
}

// Reveal has the values come to a later Step, in one OpRevealed. Those come in the order of the calls.
func (s *Secrets) Reveal(secrets ...Secret) { s.order(Order{Kind: Reveal, Of: secrets}) }

// Forget frees secrets. What has been asked of them is still done.
func (s *Secrets) Forget(secrets ...Secret) { s.order(Order{Kind: Forget, Of: secrets}) }

// Read is for View, Observe and Perceive. It gives a secret that has been shown to their seat, or revealed. Step can read none.
func (s *Secrets) Read(secret Secret) (value Value, ok bool) {
	value, ok = s.known[secret]
	return value, ok
}

// TakeOrders implements Keeper.
func (s *Secrets) TakeOrders() (orders []Order) {
	orders, s.orders = s.orders, nil
	return orders
}

// Know implements Keeper.
func (s *Secrets) Know(known Known) { s.known = known }

// A Keeper is a Game with secrets, as its dealer sees it. Embed Secrets to be one.
type Keeper interface {
	// TakeOrders follows each Step.
	TakeOrders() []Order
	// Know is given a seat's secrets before that seat is viewed, and nil after.
	Know(Known)
}

// An Order is a call of Secrets, on its way to the dealer.
type Order struct {
	Kind OrderKind
	// Of starts with the index in a Pick.
	Of []Secret
	// Numbers are Wrap's values, Show's seats, or the length of a row.
	Numbers []int
}

// OrderKind names the call.
type OrderKind uint8

// The kinds of Order.
const (
	Wrap OrderKind = iota
	ShuffleRows
	Pick
	Show
	Reveal
	Forget
)

// Makes returns how many new secrets an order makes. A match's are numbered from 1, and sealed inputs from -1 down.
func (o Order) Makes() int {
	switch o.Kind {
	case Wrap:
		return len(o.Numbers)
	case ShuffleRows:
		return len(o.Of)
	case Pick:
		return 1
	}
	return 0
}

// RevealedPacket returns the input OpRevealed.
func RevealedPacket(values []Value) Packet {
	var w Writer
	w.Count(len(values))
	for _, v := range values {
		PutValue(&w, v)
	}
	return Packet{Op: OpRevealed, Data: w.Data}
}

// ReadRevealed reads the data of OpRevealed.
func ReadRevealed(data []byte) []Value {
	r := Reader{Data: data}
	values := make([]Value, r.Count(MaxSecrets))
	for i := range values {
		values[i] = GetValue(&r)
	}
	return values
}
