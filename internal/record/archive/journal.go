package archive

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
)

const (
	// maxPartBytes of play go in one file. An endless match then goes on in another.
	maxPartBytes = 8 << 20
	maxForked    = 1024
)

// A journal follows one room, on its tick.
type journal struct {
	archive *Archive
	branch  uint32
	// seen is the last tick on that branch. Results after it were missed, if this peer has been here before.
	seen    wire.Tick
	wasHere bool
	// id and match name the match under way; id is "" between matches.
	id    string
	match uint64

	recorder  *replay.Recorder
	tape      *tape
	partBytes int64

	// forked is what was kept on forks, and is void if they yield.
	forked []forked
	saver
}

type forked struct {
	branch uint32
	id     string
	tape   *tape
}

// Journal is for live.Config.
func (k *Archive) Journal(r *live.Room) live.Journal {
	return &journal{archive: k, wasHere: r != nil && r.Rejoined()}
}

func (j *journal) Loaded(state *room.State) {
	j.endReplay(replay.End{Outcome: "this peer lost touch, and the match goes on in another file"})
	j.voidForks(state)
	j.keepMissed(state)
	if j.id != "" && state.Branch == j.branch && (state.Match.Over || state.Match.ID != j.match) {
		j.archive.database.forget(&j.archive.database.over, j.id)
	}
	if j.id, j.branch = "", state.Branch; !state.Match.Over {
		j.begin(state)
	}
}

// keepMissed stores the results that browser peers have kept for this one. The store ignores those that it has.
func (j *journal) keepMissed(state *room.State) {
	for _, record := range state.Records {
		if j.wasHere && (record.EndedAt > j.seen || state.Branch != j.branch) {
			j.archive.files.addResult(j.resultOf(state, record))
		}
	}
	j.wasHere, j.seen = true, state.Tick
}

func (j *journal) resultOf(state *room.State, record room.Record) store.Result {
	result := store.Result{
		ID: store.MatchID(record.Match, record.Branch), Game: record.Game.Name, Rules: record.Game.Rules, Options: record.Options,
		Room: state.Name, Ended: j.archive.now().Add(record.EndedAt.Due() - state.Tick.Due()), Ticks: record.Ticks, Outcome: record.Outcome, Rated: record.Rated,
	}
	for _, p := range record.Placings {
		result.Players = append(result.Players, store.Player{Seat: p.Seat, ID: playerID(p.Entrant), Name: p.Name, Bot: p.Bot, Place: p.Place, Score: p.Score, Team: p.Team})
	}
	return result
}

func (j *journal) voidForks(state *room.State) {
	j.forked = slices.DeleteFunc(j.forked, func(f forked) bool {
		if f.branch == state.Branch || slices.ContainsFunc(state.Ancestors, func(a room.Ancestor) bool { return a.Branch == f.branch }) {
			return false
		}
		if f.tape != nil {
			j.archive.files.erase(f.tape)
		} else {
			j.archive.database.forget(&j.archive.database.void, f.id)
		}
		return true
	})
}

func (j *journal) noteFork(t *tape) {
	if j.branch != 0 {
		j.forked = append(j.forked[max(len(j.forked)-maxForked, 0):], forked{j.branch, j.id, t})
	}
}

func (j *journal) Applied(state *room.State, _ *wire.Frame, applied *room.Applied) {
	j.seen = state.Tick
	if j.recorder != nil && applied.Stepped {
		j.recorder.Step(applied.GameInputs, state.GameHash())
	} else if j.recorder != nil {
		j.recorder.Flush()
	}
	j.sendReplay()
	switch {
	case applied.Ended && j.id != "":
		j.finish(state, applied.Output.Result)
	case j.recorder != nil && j.partBytes > min(maxPartBytes, j.archive.cfg.ReplayBytes/4):
		j.endReplay(replay.End{Outcome: "the match goes on in another file"})
		j.beginReplay(state)
	}
	if applied.Started {
		j.begin(state)
	} else if j.id != "" {
		j.considerSaving(state, applied)
	}
}

func (j *journal) Close() { j.endReplay(replay.End{Outcome: "this peer left before the end"}) }

func (j *journal) begin(state *room.State) {
	if t, _ := state.Type(); stateroom.Is(t) {
		return // Its objects' bytes are not in the log, so a replay or a save would be of no use.
	}
	j.id, j.match = store.MatchID(state.Match.ID, state.Branch), state.Match.ID
	j.saver = saver{leaving: j.leaving, savedTicks: -1}
	j.noteFork(nil)
	j.beginReplay(state)
}

func (j *journal) beginReplay(state *room.State) {
	k, m := j.archive, &state.Match
	if k.cfg.Dir == "" || k.cfg.ReplayBytes <= 0 {
		return
	}
	header := replay.Header{
		Game: m.Game.Name, Rules: m.Game.Rules, Digest: m.Game.Digest, Rate: state.Timeline().Rate(),
		Players: m.Setup.Players, Options: m.Setup.Options, Seed: m.Setup.Seed, Earlier: m.Setup.Match,
		Match: j.id, Room: state.Name, Fork: state.Branch != 0, Date: k.now(), FirstTick: m.Ticks,
	}
	var saved []byte
	if m.Ticks > 0 {
		saved = state.Timeline().Save()
		for _, e := range m.Entrants {
			header.Seated = append(header.Seated, e.Name)
		}
	}
	// The random part keeps apart the peers that share a folder.
	name := fmt.Sprintf("%s-%s-%s-%s", header.Date.Format("20060102-150405.000"), fileWord(m.Game.Name), j.id[:idInName], strings.ToLower(rand.Text()[:5]))
	j.recorder, j.tape = replay.NewRecorder(header, saved, state.GameHash()), &tape{name: name + replay.Extension}
	j.sendReplay()
	j.partBytes = 0
	j.noteFork(j.tape)
}

// fileWord makes a module's name, which may be anything, fit in a file's.
func fileWord(name string) string {
	return plain.Cut(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name), 32)
}

func (j *journal) sendReplay() {
	if j.recorder != nil {
		data := j.recorder.Take()
		j.partBytes += int64(len(data))
		j.archive.files.append(j.tape, data)
	}
}

func (j *journal) endReplay(end replay.End) {
	if j.recorder != nil {
		j.recorder.Finish(end)
		j.sendReplay()
		j.recorder = nil
	}
}

// finish keeps a match that has ended. Its verdict is nil if it was stopped.
func (j *journal) finish(state *room.State, verdict *games.Result) {
	m := &state.Match
	end := replay.End{Outcome: m.Outcome}
	if verdict != nil {
		end.Places, end.Scores = verdict.Places, verdict.Scores
	}
	j.endReplay(end)
	result := j.resultOf(state, state.Record(verdict))
	if result.Rated { // It stays, even if its fork yields.
		j.forked = slices.DeleteFunc(j.forked, func(f forked) bool { return f.id == j.id })
	}
	j.archive.files.addResult(result)
	j.id, j.saver = "", saver{leaving: j.leaving}
}

func playerID(e room.Entrant) string {
	switch e.Kind {
	case room.Guest:
		return fmt.Sprintf("guest:%.12x", e.Owner)
	case room.HouseBot:
		return "bot:" + strings.TrimPrefix(e.Name, "bot ")
	}
	return live.PeerID(e.Owner)
}
