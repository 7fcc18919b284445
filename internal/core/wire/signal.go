package wire

import (
	"github.com/understudy/understudy/games"
)

// MaxSDP limits a Signal's description.
const MaxSDP = 8 << 10

// Signal is an offer of a WebRTC link, or its answer. Any member passes it on.
type Signal struct {
	// To is "" in an offer to whoever serves the sender's page.
	From, To string
	// Serial is drawn for each offer, and repeated by its answer.
	Serial uint64
	Answer bool
	// SDP holds the fingerprint of the sender's end.
	SDP string
	// Signature is From's, over the fields above.
	Signature []byte
	// Forwarded: it has been passed on once, and goes no further.
	Forwarded bool
}

// Signed returns the bytes that the signature covers.
func (m *Signal) Signed() []byte {
	w := games.Writer{Data: []byte("understudy signal")}
	m.writeSigned(&w)
	return w.Data
}

func (m *Signal) writeSigned(w *games.Writer) {
	w.Text(m.From)
	w.Text(m.To)
	w.Uint64(m.Serial)
	w.Bool(m.Answer)
	w.Text(m.SDP)
}

// Kind implements Message.
func (*Signal) Kind() Kind { return KindSignal }

func (m *Signal) write(w *games.Writer) {
	m.writeSigned(w)
	w.Bytes(m.Signature)
	w.Bool(m.Forwarded)
}

func (m *Signal) read(r *games.Reader) {
	*m = Signal{
		From: r.Text(MaxKey), To: r.Text(MaxKey), Serial: r.Uint64(), Answer: r.Bool(), SDP: r.Text(MaxSDP),
		Signature: r.Bytes(MaxKey), Forwarded: r.Bool(),
	}
}
