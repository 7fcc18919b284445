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

func TestJudgeCountsGapsAndMissingFrames(t *testing.T) {
	trial := newTrial()
	for _, tick := range []uint32{1, 2, 4} {
		trial.take(trial.a, &Event{Kind: "frame", Tick: tick, At: trial.now.Add(time.Duration(tick) * 40 * time.Millisecond)})
	}
	for _, tick := range []uint32{1, 2, 3, 4, 7} {
		trial.confirm(trial.a, tick, "x")
	}
	if got := trial.a.State; got.FrameGap != 80*time.Millisecond || got.Unframed != 1 || got.Skipped != 2 {
		t.Errorf("got %+v", got)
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
