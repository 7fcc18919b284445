package cluster

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A Verdict says whether the room kept its promises. Its figures are of the survivors.
type Verdict struct {
	Peers int `json:"peers"`
	// Ticks were confirmed since Begin.
	Ticks int `json:"ticks"`
	// LongestGap is the longest wait for a frame, in milliseconds.
	LongestGap float64 `json:"longest_gap_ms"`
	// TicksMissed first reached some survivor over a tick later than its usual
	// delay. MissedInStalls of them did so while the machine itself stalled.
	TicksMissed    int `json:"ticks_missed"`
	MissedInStalls int `json:"ticks_missed_in_stalls"`
	Failovers      int `json:"failovers"`
	Rollbacks      int `json:"rollbacks"`
	Desyncs        int `json:"desyncs"`
	// The inputs are the numbered CHATs. A dropped one's sender was told, as
	// when its fork yielded; a lost one's was not.
	InputsSent    int      `json:"inputs_sent"`
	InputsLost    int      `json:"inputs_lost"`
	InputsDropped int      `json:"inputs_dropped"`
	Problems      []string `json:"problems"`
	OK            bool     `json:"ok"`
	// WorldVerdict is nil but in a world of regions.
	*WorldVerdict
}

func (v Verdict) String() string {
	word := "PASS"
	if !v.OK {
		word = "FAIL: " + strings.Join(v.Problems, "; ")
	}
	if v.WorldVerdict != nil {
		word = v.WorldVerdict.String() + word
	}
	missed := fmt.Sprint(v.TicksMissed)
	if v.MissedInStalls > 0 {
		missed += fmt.Sprintf(", %d of them while this machine itself stalled", v.MissedInStalls)
	}
	return fmt.Sprintf(`peers        %d
ticks        %d
failovers    %d
longest gap  %.0f ms between frames (a tick is 40)
ticks missed %s
rollbacks    %d
desyncs      %d
inputs       %d sent, %d lost, %d dropped with notice
%s`, v.Peers, v.Ticks, v.Failovers, v.LongestGap, missed, v.Rollbacks, v.Desyncs, v.InputsSent, v.InputsLost, v.InputsDropped, word)
}

// Verdict stops the CHATs, waits for the room to settle, and judges it. Resume
// and Heal first. The CHATs start again afterwards.
func (n *Net) Verdict(ctx context.Context) Verdict {
	if n.judge.world != nil {
		return n.worldVerdict(ctx)
	}
	ticks := map[*record]uint32{}
	n.change(func() {
		n.quiet = true
		for _, r := range n.judge.records {
			ticks[r] = r.Tick
		}
	})
	var v Verdict
	// The verdict names whatever is still missing when the wait ends.
	_ = n.Await(ctx, func() bool {
		n.mu.Lock()
		defer n.mu.Unlock()
		var settled bool
		v, settled = n.judge.verdict(ticks)
		return settled
	})
	v.Rollbacks = n.rollbacks(ctx)
	n.change(func() {
		n.quiet = false
		n.judge.addMissed(&v)
	})
	return v
}

// rollbacks adds up those of the running peers, in the rooms that they are in now.
func (n *Net) rollbacks(ctx context.Context) (rollbacks int) {
	for _, p := range n.Running() {
		if state := p.State(); state.Paused || state.ID == "" {
			continue
		}
		status, _ := p.Status(ctx) // One that has just ended has none.
		for _, peer := range status.Peers {
			if peer.Self {
				rollbacks += peer.Rollbacks
			}
		}
	}
	return rollbacks
}

// addMissed holds the room to its promise where it makes one: under a hot
// backup, through one kill and no other fault.
func (j *judge) addMissed(v *Verdict) {
	v.TicksMissed, v.MissedInStalls = j.missed(j.survivors())
	promised := j.hot && j.kills == 1 && !j.otherFaults
	if promised && v.TicksMissed > 0 {
		v.OK, v.Problems = false, append(v.Problems, fmt.Sprintf("%d ticks were missed under a hot backup", v.TicksMissed))
	}
}

// verdict is settled when waiting could not improve it. Each survivor must
// have moved on from its tick in since.
func (j *judge) verdict(since map[*record]uint32) (v Verdict, settled bool) {
	v = Verdict{Peers: len(j.byName), Ticks: int(j.lastTick() - min(j.firstTick, j.lastTick())), Failovers: j.failovers, Desyncs: j.desyncs}
	var unsettled []string
	var longest time.Duration
	var lastChat uint32
	survivors := j.survivors()
	for _, r := range survivors {
		longest = max(longest, r.FrameGap)
		v.InputsSent += len(r.chats)
		for _, chat := range r.chats {
			if lastChat = max(lastChat, chat.tick); chat.excused {
				v.InputsDropped++
			} else if !chat.confirmed {
				v.InputsLost++
			}
		}
	}
	for _, r := range survivors {
		if r.Tick == since[r] || r.Tick < lastChat && !r.Roles.Fork {
			unsettled = append(unsettled, fmt.Sprintf("%s is stuck at tick %d", r.name, r.Tick))
		}
	}
	if v.InputsLost > 0 {
		unsettled = append(unsettled, fmt.Sprintf("%d inputs were never confirmed", v.InputsLost))
	}
	if _, agreed := j.agreedRoles(); !agreed && len(survivors) > 0 {
		unsettled = append(unsettled, "the survivors do not agree on their roles")
	}
	v.Problems = append(append([]string{}, j.problems...), unsettled...)
	if len(survivors) == 0 {
		v.Problems = append(v.Problems, "no peer survived")
	}
	if v.Desyncs > 0 {
		v.Problems = append(v.Problems, "a peer's state differed from the others'")
	}
	v.LongestGap, v.OK = float64(longest.Microseconds()/100)/10, len(v.Problems) == 0
	return v, len(unsettled) == 0
}
