package wire

import (
	"time"

	"github.com/understudy/understudy/games"
)

// Ping measures a path and keeps a connection warm.
type Ping struct {
	Stamp
	// Padding makes a car of a probe's train its size.
	Padding []byte
}

// A Stamp is what a Pong repeats of its Ping.
type Stamp struct {
	SentAt    time.Duration // on the sender's own clock
	SentBytes uint64        // by then, on all its paths
	Car       int           // its place in a train, from 1, or 0
}

func (s *Stamp) write(w *games.Writer) {
	putClock(w, s.SentAt)
	w.Uint64(s.SentBytes)
	w.Int(s.Car)
}

func (s *Stamp) read(r *games.Reader) { *s = Stamp{getClock(r), r.Uint64(), r.Int()} }

// putClock writes a peer's own time, which has no bound, in microseconds.
func putClock(w *games.Writer, t time.Duration) { w.Uint64(uint64(t / time.Microsecond)) }

func getClock(r *games.Reader) time.Duration {
	return time.Duration(r.Uint64()%(1<<52)) * time.Microsecond
}

// Kind implements Message.
func (*Ping) Kind() Kind { return KindPing }

func (m *Ping) write(w *games.Writer) {
	m.Stamp.write(w)
	w.Bytes(m.Padding)
}

func (m *Ping) read(r *games.Reader) {
	m.Stamp.read(r)
	m.Padding = r.Bytes(MaxDatagram)
}

// Pong answers Ping.
type Pong struct {
	Stamp
	ArrivedAt time.Duration // on the receiver's own clock
	RoomTime  time.Duration
	Vitals
}

// Vitals are what a member says of its own link, for screens.
type Vitals struct {
	RoundTrip   time.Duration // to the coordinator
	Lead        time.Duration
	ClockOffset time.Duration // still to be slewed away
	Loss        int           // per thousand
	Rollbacks   int
	SentKbps    int
	Dependent   bool // it reaches some member only through the coordinator
}

// Kind implements Message.
func (*Pong) Kind() Kind { return KindPong }

func (m *Pong) write(w *games.Writer) {
	m.Stamp.write(w)
	putClock(w, m.ArrivedAt)
	putTime(w, m.RoomTime)
	putTime(w, m.RoundTrip)
	putTime(w, m.Lead)
	w.Int(int(m.ClockOffset / time.Microsecond))
	w.Int(m.Loss)
	w.Int(m.Rollbacks)
	w.Int(m.SentKbps)
	w.Bool(m.Dependent)
}

func (m *Pong) read(r *games.Reader) {
	m.Stamp.read(r)
	m.ArrivedAt, m.RoomTime = getClock(r), getTime(r)
	m.Vitals = Vitals{
		RoundTrip: getTime(r), Lead: getTime(r), ClockOffset: time.Duration(r.Int()) * time.Microsecond,
		Loss: r.IntIn(0, 1000), Rollbacks: r.Int(), SentKbps: r.Int(), Dependent: r.Bool(),
	}
}

// ntpBytes is the size of an NTP packet with no extensions.
const ntpBytes = 48

// TimeQuery carries an NTP request for the room time.
type TimeQuery struct {
	NTP []byte
}

// Kind implements Message.
func (*TimeQuery) Kind() Kind              { return KindTimeQuery }
func (m *TimeQuery) write(w *games.Writer) { w.Bytes(m.NTP) }
func (m *TimeQuery) read(r *games.Reader)  { m.NTP = r.Bytes(ntpBytes) }

// TimeAnswer carries the NTP response.
type TimeAnswer struct {
	NTP []byte
}

// Kind implements Message.
func (*TimeAnswer) Kind() Kind              { return KindTimeAnswer }
func (m *TimeAnswer) write(w *games.Writer) { w.Bytes(m.NTP) }
func (m *TimeAnswer) read(r *games.Reader)  { m.NTP = r.Bytes(ntpBytes) }
