package node

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/internal/core/wire"
)

// timeQuery is the NTP exchange under way, if any.
type timeQuery struct {
	timeFrom    string
	timeAnswers chan []byte
}

func (r *Room) queryTime(key string) {
	if r.timeFrom == key {
		return
	}
	header, answers := r.peer.Header(), make(chan []byte, 4)
	r.timeFrom, r.timeAnswers = key, answers
	go func() {
		sample, err := clock.Query(r.node.local, func(request []byte) {
			r.node.send(key, wire.Encode(header, &wire.TimeQuery{NTP: request}))
		}, answers)
		r.drive(func(local time.Duration) {
			if r.timeAnswers == answers {
				r.timeQuery = timeQuery{}
			}
			if err == nil {
				r.peer.AddTimeSample(local, key, header, sample)
			}
		})
	}()
}

func (r *Room) onTimeAnswer(from string, m *wire.TimeAnswer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if from == r.timeFrom && len(r.timeAnswers) < cap(r.timeAnswers) {
		r.timeAnswers <- m.NTP
	}
}

// keptDesyncs is how many states the desync folder holds.
const keptDesyncs = 16

// saveState keeps one side of a desync for a game's author to compare.
func (r *Room) saveState(tick wire.Tick, whose string, state []byte) {
	if r.node.cfg.DataDir == "" {
		return
	}
	dir := filepath.Join(r.node.cfg.DataDir, "desync")
	name := fmt.Sprintf("%s-tick%d-%s.state", time.Now().UTC().Format("20060102-150405.000"), tick, whose)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, "understudy-state %d\n%s", wire.Version, state), 0o600)
	}
	if err != nil {
		r.log.Warn().Err(err).Msg("a desync's state was not saved")
		return
	}
	entries, _ := os.ReadDir(dir) // Sorted by name, and so by time.
	for _, old := range entries[:max(0, len(entries)-keptDesyncs)] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
}
