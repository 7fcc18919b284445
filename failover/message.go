package failover

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// A message is one byte for its kind, then its body. docs/protocol.md gives the bytes.
type message interface {
	kind() kind
	write(w *games.Writer)
}

// A received message is one that the log reads itself.
type received interface {
	message
	read(r *games.Reader)
}

type kind uint8

const (
	kindReport kind = iota + 1
	kindParcel
	kindHurried
	kindFrames
	kindStatus
	kindPoll
	kindVoteRequest
	kindVote
	kindHandover
	kindPledge
)

const (
	// maxDatagram is what a message should stay within, with room for a prefix.
	maxDatagram = 1080
	// maxRun limits the frames of one message.
	maxRun = 1024
	// maxLag bounds Input.Lag.
	maxLag = 1000
)

// A decoder reads into messages that it reuses. A message is valid until the
// next; the inputs of frames, and all data, stay valid while the bytes do.
type decoder struct {
	reader      games.Reader
	report      Report
	hurried     hurried
	frames      frames
	status      status
	voteRequest voteRequest
	vote        vote
	handover    handover
	pledge      pledge
}

func (d *decoder) decode(data []byte) (received, error) {
	d.reader = games.Reader{Data: data}
	all := [...]received{
		kindReport: &d.report, kindHurried: &d.hurried, kindFrames: &d.frames, kindStatus: &d.status,
		kindPoll: &poll{}, kindVoteRequest: &d.voteRequest, kindVote: &d.vote, kindHandover: &d.handover, kindPledge: &d.pledge,
	}
	k := int(d.reader.Byte())
	if k >= len(all) || all[k] == nil {
		return nil, games.ErrMalformed
	}
	all[k].read(&d.reader)
	return all[k], d.reader.End()
}

// A status answers a member that is asking, flagging, out of date or too far behind.
type status struct {
	epoch       Epoch
	coordinator Member // 0 if the sender knows of none in this epoch
	oldest      Tick   // the first frame that the sender still has
	live        bool   // the sender is confirming frames
	declines    bool   // it was asked to forward for the receiver, and will not
}

func (*status) kind() kind { return kindStatus }

func (m *status) write(w *games.Writer) {
	codec.Put(w, m.epoch)
	codec.Put(w, m.coordinator)
	codec.Put(w, m.oldest)
	w.Byte(codec.Bits(m.live, m.declines))
}

func (m *status) read(r *games.Reader) {
	*m = status{epoch: codec.Get[Epoch](r), coordinator: codec.Get[Member](r), oldest: codec.GetTick[Tick](r)}
	codec.GetBits(r, &m.live, &m.declines)
}

// A poll asks a flagging voter to name the sender, when flags have not agreed.
type poll struct{}

func (*poll) kind() kind          { return kindPoll }
func (*poll) write(*games.Writer) {}
func (*poll) read(*games.Reader)  {}

// A pledge answers a poll: the sender flags, and names the asker.
type pledge struct {
	epoch Epoch
}

func (*pledge) kind() kind              { return kindPledge }
func (m *pledge) write(w *games.Writer) { codec.Put(w, m.epoch) }
func (m *pledge) read(r *games.Reader)  { m.epoch = codec.Get[Epoch](r) }

// A voteRequest opens an epoch.
type voteRequest struct {
	epoch     Epoch
	confirmed Tick
	end       position // of the candidate's log
}

func (*voteRequest) kind() kind { return kindVoteRequest }

func (m *voteRequest) write(w *games.Writer) {
	codec.Put(w, m.epoch)
	codec.Put(w, m.confirmed)
	codec.Put(w, m.end.epoch)
	codec.Put(w, m.end.tick)
}

func (m *voteRequest) read(r *games.Reader) {
	m.epoch, m.confirmed = codec.Get[Epoch](r), codec.GetTick[Tick](r)
	m.end = position{codec.Get[Epoch](r), codec.GetTick[Tick](r)}
}

// A vote grants a voteRequest.
type vote struct {
	epoch     Epoch
	confirmed Tick
	// run is the voter's log past what the candidate has confirmed, if it is the better log.
	run []Frame
}

func (*vote) kind() kind { return kindVote }

func (m *vote) write(w *games.Writer) {
	codec.Put(w, m.epoch)
	codec.Put(w, m.confirmed)
	writeRun(w, m.run, m.epoch, m.confirmed, 0)
}

func (m *vote) read(r *games.Reader) {
	m.epoch, m.confirmed = codec.Get[Epoch](r), codec.GetTick[Tick](r)
	var echoes []echo
	if m.run, echoes = readRun(r, m.run, nil, m.epoch, m.confirmed); len(echoes) > 0 {
		r.Fail()
	}
}

// A handover is the coordinator telling its successor to stand for election.
type handover struct {
	epoch Epoch
}

func (*handover) kind() kind              { return kindHandover }
func (m *handover) write(w *games.Writer) { codec.Put(w, m.epoch) }
func (m *handover) read(r *games.Reader)  { m.epoch = codec.Get[Epoch](r) }
