package wire

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// Log carries a message of package failover.
type Log struct {
	Message []byte
}

// Kind implements Message.
func (*Log) Kind() Kind              { return KindLog }
func (m *Log) write(w *games.Writer) { w.Data = append(w.Data, m.Message...) }
func (m *Log) read(r *games.Reader)  { m.Message, r.Data = r.Data, nil }

// Objects carries a packet of package objects.
type Objects struct {
	Body []byte
}

// Kind implements Message.
func (*Objects) Kind() Kind              { return KindObjects }
func (m *Objects) write(w *games.Writer) { w.Data = append(w.Data, m.Body...) }
func (m *Objects) read(r *games.Reader)  { m.Body, r.Data = r.Data, nil }

// Challenge asks a key that its sender does not know to show that it is a member.
type Challenge struct {
	Nonce uint64
}

// Kind implements Message.
func (*Challenge) Kind() Kind              { return KindChallenge }
func (m *Challenge) write(w *games.Writer) { w.Uint64(m.Nonce) }
func (m *Challenge) read(r *games.Reader)  { m.Nonce = r.Uint64() }

// Vouch answers Challenge.
type Vouch struct {
	Proof []byte // that the sender knows the room's kinship
}

// Kind implements Message.
func (*Vouch) Kind() Kind              { return KindVouch }
func (m *Vouch) write(w *games.Writer) { w.Bytes(m.Proof) }
func (m *Vouch) read(r *games.Reader)  { m.Proof = r.Bytes(MaxKey) }

// Beacon tells a peer on another branch of the room about the sender's.
type Beacon struct {
	Live    bool
	Members int // present now
	// Parent, if Sole, is the branch that this one has replaced.
	Sole   bool
	Parent uint32
}

// Kind implements Message.
func (*Beacon) Kind() Kind { return KindBeacon }

func (m *Beacon) write(w *games.Writer) {
	w.Bool(m.Live)
	w.Int(m.Members)
	w.Bool(m.Sole)
	codec.Put(w, m.Parent)
}

func (m *Beacon) read(r *games.Reader) {
	*m = Beacon{r.Bool(), r.IntIn(0, MaxMembers), r.Bool(), codec.Get[uint32](r)}
}

// Gone tells a peer that its membership has ended.
type Gone struct {
	Member Member
}

// Kind implements Message.
func (*Gone) Kind() Kind              { return KindGone }
func (m *Gone) write(w *games.Writer) { codec.Put(w, m.Member) }
func (m *Gone) read(r *games.Reader)  { m.Member = codec.Get[Member](r) }
