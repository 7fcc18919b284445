package cluster

import (
	"strings"
	"testing"
	"time"
)

// A trial feeds the judge two peers' events. The first has sent two CHATs.
type trial struct {
	*judge
	a, b *record
	now  time.Time
}

func newTrial() *trial {
	j := newJudge(func(string, ...any) {})
	t := &trial{judge: j, a: j.add("peer 1"), b: j.add("peer 2"), now: time.Unix(1, 0)}
	t.a.ID, t.b.ID = "a", "b"
	t.a.Roles = Roles{Epoch: 1, Coordinator: "a"}
	t.b.Roles = t.a.Roles
	t.a.nextChat()
	t.a.nextChat()
	return t
}

func (t *trial) confirm(r *record, tick uint32, hash string, chats ...string) {
	e := &Event{Kind: "confirmed", Tick: tick, Hash: hash}
	for _, number := range chats {
		e.Inputs = append(e.Inputs, Input{"a", "CHAT", "peer 1 #" + number})
	}
	t.take(r, e)
}

func (t *trial) both(tick uint32, chats ...string) {
	t.confirm(t.a, tick, "same", chats...)
	t.confirm(t.b, tick, "same", chats...)
}

func TestEachBrokenPromiseFailsTheVerdict(t *testing.T) {
	for want, play := range map[string]func(*trial){
		"":                          func(t *trial) { t.both(1, "1", "2") },
		"1 inputs were never":       func(t *trial) { t.both(1, "2") },
		`"peer 1 #1" after #2`:      func(t *trial) { t.both(1, "2", "1") },
		`"peer 1 #2" after #2`:      func(t *trial) { t.both(1, "1", "2"); t.both(2, "2") },
		"in both ticks 1 and 9":     func(t *trial) { t.both(1, "1", "2"); t.both(9, "2") },
		"tick 2 has two hashes":     func(t *trial) { t.both(1, "1", "2"); t.confirm(t.a, 2, "x"); t.confirm(t.b, 2, "y") },
		"tick 1 after tick 1":       func(t *trial) { t.both(1, "1", "2"); t.both(1) },
		"peer 2 is stuck":           func(t *trial) { t.confirm(t.a, 1, "x", "1", "2") },
		"do not agree":              func(t *trial) { t.both(1, "1", "2"); t.b.Roles.Backup = "b" },
		"peer 2 ended by itself: x": func(t *trial) { t.both(1, "1", "2"); t.end(t.b, 2, "x") },
	} {
		trial := newTrial()
		play(trial)
		if v, _ := trial.verdict(nil); v.OK != (want == "") || !strings.Contains(strings.Join(v.Problems, "; "), want) {
			t.Errorf("want %q, got %q", want, v.Problems)
		}
	}
}

// frames gives a peer ticks 1 to 40, of which those from 10 on are held up for a while.
func (t *trial) frames(r *record, delay, hold time.Duration) {
	for tick := uint32(1); tick <= 40; tick++ {
		at := time.Duration(tick) * tickPeriod
		if tick >= 10 {
			at = max(at, 10*tickPeriod+hold)
		}
		t.take(r, &Event{Kind: "frame", Tick: tick, At: t.now.Add(delay + at)})
	}
}

func TestTicksAreMissedByLateness(t *testing.T) {
	const ms = time.Millisecond
	for hold, want := range map[time.Duration]int{0: 0, 40 * ms: 0, 41 * ms: 1, 200 * ms: 4} {
		trial := newTrial()
		trial.frames(trial.a, 0, hold)
		trial.frames(trial.b, 300*ms, hold)
		trial.hot, trial.kills = true, 1
		v := Verdict{OK: true}
		if trial.addMissed(&v); v.TicksMissed != want || v.MissedInStalls != 0 || v.OK != (want == 0) || trial.a.FrameGap != tickPeriod+hold {
			t.Errorf("held for %v, with a gap of %v: %+v", hold, trial.a.FrameGap, v)
		}
		trial.otherFaults, trial.stalls = true, []span{{trial.now, trial.now.Add(time.Second)}}
		v = Verdict{OK: true}
		if trial.addMissed(&v); v.MissedInStalls != want || !v.OK {
			t.Errorf("held for %v by a stall, with other faults: %+v", hold, v)
		}
	}
}

func TestTicksThatASnapshotSkipsAreMissed(t *testing.T) {
	trial := newTrial()
	trial.frames(trial.a, 0, 0)
	trial.take(trial.a, &Event{Kind: "confirmed", Tick: 50, At: trial.now.Add(50 * tickPeriod)})
	if missed, _ := trial.missed(trial.records); missed != 8 {
		t.Errorf("%d ticks were missed, want those from 41 to 48", missed)
	}
}

func FuzzParseStep(f *testing.F) {
	f.Add("Coordinator@1s:2s", true)
	f.Add("3@0", false)
	f.Fuzz(func(t *testing.T, text string, pause bool) {
		step, err := ParseStep(text, pause, 5, time.Minute)
		if err == nil && (step.At < 0 || step.At+step.For > time.Minute || (step.For > 0) != pause) {
			t.Fatalf("%q gave %+v", text, step)
		}
	})
}
