package wire

import "github.com/understudy/understudy/games"

// Status answers a member that is flagging, out of date or too far behind.
type Status struct {
	Epoch       Epoch
	Coordinator Member // 0 if the sender knows of none in this epoch
	Oldest      Tick   // the first frame that the sender still has
	Live        bool   // the sender is confirming frames
}

// Kind implements Message.
func (*Status) Kind() Kind { return KindStatus }

func (m *Status) write(w *games.Writer) {
	Put(w, m.Epoch)
	Put(w, m.Coordinator)
	Put(w, m.Oldest)
	w.Bool(m.Live)
}

func (m *Status) read(r *games.Reader) {
	*m = Status{Epoch: Get[Epoch](r), Coordinator: Get[Member](r), Oldest: GetTick(r), Live: r.Bool()}
}

// Poll asks a flagging voter to name the sender, when flags have not agreed.
type Poll struct{}

// Kind implements Message.
func (*Poll) Kind() Kind          { return KindPoll }
func (*Poll) write(*games.Writer) {}
func (*Poll) read(*games.Reader)  {}

// VoteRequest opens an epoch.
type VoteRequest struct {
	Epoch     Epoch
	Confirmed Tick
	LastEpoch Epoch // of the candidate's last frame
	LastTick  Tick
}

// Kind implements Message.
func (*VoteRequest) Kind() Kind { return KindVoteRequest }

func (m *VoteRequest) write(w *games.Writer) {
	Put(w, m.Epoch)
	Put(w, m.Confirmed)
	Put(w, m.LastEpoch)
	Put(w, m.LastTick)
}

func (m *VoteRequest) read(r *games.Reader) {
	*m = VoteRequest{Epoch: Get[Epoch](r), Confirmed: GetTick(r), LastEpoch: Get[Epoch](r), LastTick: GetTick(r)}
}

// Vote grants a VoteRequest.
type Vote struct {
	Epoch     Epoch
	Confirmed Tick
	// Run is the voter's log past the request's Confirmed, if it is better
	// than the candidate's.
	Run []Frame
}

// Kind implements Message.
func (*Vote) Kind() Kind { return KindVote }

func (m *Vote) write(w *games.Writer) {
	Put(w, m.Epoch)
	Put(w, m.Confirmed)
	writeRun(w, m.Run, m.Epoch, m.Confirmed)
}

func (m *Vote) read(r *games.Reader) {
	m.Epoch = Get[Epoch](r)
	m.Confirmed = GetTick(r)
	m.Run = readRun(r, m.Run, m.Epoch, m.Confirmed)
}

// Handover is the coordinator telling its successor to stand for election.
type Handover struct {
	Epoch Epoch
}

// Kind implements Message.
func (*Handover) Kind() Kind              { return KindHandover }
func (m *Handover) write(w *games.Writer) { Put(w, m.Epoch) }
func (m *Handover) read(r *games.Reader)  { m.Epoch = Get[Epoch](r) }
