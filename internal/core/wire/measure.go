package wire

import (
	"time"

	"github.com/understudy/understudy/games"
)

// Ping measures a round trip and keeps a connection warm.
type Ping struct {
	Serial uint32
}

// Kind implements Message.
func (*Ping) Kind() Kind              { return KindPing }
func (m *Ping) write(w *games.Writer) { Put(w, m.Serial) }
func (m *Ping) read(r *games.Reader)  { m.Serial = Get[uint32](r) }

// Pong answers Ping.
type Pong struct {
	Serial   uint32
	RoomTime time.Duration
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
}

// Kind implements Message.
func (*Pong) Kind() Kind { return KindPong }

func (m *Pong) write(w *games.Writer) {
	Put(w, m.Serial)
	putTime(w, m.RoomTime)
	putTime(w, m.RoundTrip)
	putTime(w, m.Lead)
	w.Int(int(m.ClockOffset / time.Microsecond))
	w.Int(m.Loss)
	w.Int(m.Rollbacks)
	w.Int(m.SentKbps)
}

func (m *Pong) read(r *games.Reader) {
	m.Serial, m.RoomTime = Get[uint32](r), getTime(r)
	m.Vitals = Vitals{
		RoundTrip: getTime(r), Lead: getTime(r), ClockOffset: time.Duration(r.Int()) * time.Microsecond,
		Loss: r.IntIn(0, 1000), Rollbacks: r.Int(), SentKbps: r.Int(),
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
