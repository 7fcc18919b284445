package archive

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/results"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/node"
)

const (
	// maxPartBytes of play go in one file. An endless match then goes on in another.
	maxPartBytes = 8 << 20
	maxForked    = 1024
)

// A Room is what a journal asks of the one that it follows.
type Room interface {
	// Key is this peer's. Rejoined says that it was in the room in an earlier run.
	Key() string
	Rejoined() bool
	// Objects is called on the tick. It is false while some have yet to arrive.
	Objects() ([]objects.Saved, bool)
	// WorldSave is too. It is nil but at a steward of the directory of a world of regions.
	WorldSave() *regions.Save
	// ReportEnded is called off the tick, for a resumed match whose result is stored here.
	ReportEnded(match uint64, outcome string)
}

// dateInName starts the name of a replay, in UTC.
const dateInName = "20060102-150405.000"

// A journal follows one room, on its tick.
type journal struct {
	archive *Archive
	room    Room
	results results.Keeper
	branch  uint32
	// id and match name the match under way; id is "" between matches.
	id    string
	match uint64

	recorder  *replay.Recorder
	tape      *tape
	partBytes int64

	// forked has the replays of unrated matches on forks, which are void if those yield.
	forked []forked
	saver
}

type forked struct {
	branch uint32
	id     string
	tape   *tape
}

// Journal is for node.Hooks.
func (k *Archive) Journal(r Room) node.Journal {
	return &journal{archive: k, room: r, results: results.Keeper{Key: r.Key(), WasHere: r.Rejoined()}}
}

func (j *journal) Loaded(state *room.State) {
	j.endReplay(replay.End{Outcome: "this peer lost touch, and the match goes on in another file"})
	j.keep(state, j.results.Loaded(state))
	j.forked = slices.DeleteFunc(j.forked, func(f forked) bool {
		if !state.Descends(f.branch) {
			j.archive.files.markVoid(f.tape)
		}
		return !state.Descends(f.branch)
	})
	j.dropStaleSave(state)
	if j.id, j.branch = "", state.Branch; !state.Match.Over {
		j.begin(state)
	}
	if match := state.Match.ID; state.Match.Resumed && !state.Match.Over {
		j.archive.database.askOutcome(j.id, func(outcome string) { j.room.ReportEnded(match, outcome) })
	}
}

// dropStaleSave forgets the match that was under way, if the new state has left it behind.
func (j *journal) dropStaleSave(state *room.State) {
	id, yielded := j.id, j.branch != 0 && !state.Descends(j.branch)
	switch goesOn := !state.Match.Over && state.Match.ID == j.match; {
	case id == "":
	case !goesOn && (yielded || state.Branch == j.branch):
		j.archive.database.forget(id, (*store.Store).DropSaves)
	case yielded:
		j.archive.database.forget(id, (*store.Store).DropSave)
	}
}

func (j *journal) keep(state *room.State, due []results.Result) {
	for _, r := range due {
		result := j.resultOf(state, r.Record)
		if result.Void = r.Void; r.Rated { // It stands, even if its fork yields.
			j.forked = slices.DeleteFunc(j.forked, func(f forked) bool { return f.id == result.ID })
		}
		j.archive.files.addResult(result)
	}
}

func (j *journal) resultOf(state *room.State, record room.Record) store.Result {
	result := store.Result{
		ID: matchID(record.Match, record.Branch), Game: record.Game.Name, Rules: record.Game.Rules, Options: record.Options,
		Room: state.Name, Ended: j.archive.now().Add(record.EndedAt.Due() - state.Tick.Due()), Ticks: record.Ticks, Outcome: record.Outcome, Rated: record.Rated, Cut: record.Cut,
	}
	for _, p := range record.Placings {
		result.Players = append(result.Players, store.Player{Seat: p.Seat, ID: playerID(p.Entrant), Name: p.Name, Bot: p.Bot, Place: p.Place, Score: p.Score, Team: p.Team})
	}
	return result
}

func (j *journal) Applied(state *room.State, _ *wire.Frame, applied *room.Applied) {
	if j.recorder != nil && applied.Stepped {
		j.recorder.Step(applied.GameInputs, state.GameHash())
	} else if j.recorder != nil {
		j.recorder.Flush()
	}
	j.sendReplay()
	switch {
	case applied.Ended && j.id != "":
		j.finish(state, applied)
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
	j.id, j.match = matchID(state.Match.ID, state.Branch), state.Match.ID
	j.saver = saver{leaving: j.leaving, savedTicks: -1}
	if !state.HasObjects() && state.Game.Regions == "" { // What those play is not in this log, so a replay would show nothing.
		j.beginReplay(state)
	}
}

func (j *journal) beginReplay(state *room.State) {
	k, m := j.archive, &state.Match
	if k.cfg.Dir == "" || k.cfg.ReplayBytes <= 0 {
		return
	}
	header := replay.Header{
		Game: m.Game.Name, Rules: m.Game.Rules, Digest: m.Game.Digest, Rate: state.Timeline().Rate(),
		Players: m.Setup.Players, Options: m.Setup.Options, Seed: m.Setup.Seed, Earlier: m.Setup.Match,
		Match: j.id, Room: state.Name, Fork: state.Forked(), Date: k.now(), FirstTick: m.Ticks,
	}
	var saved []byte
	if m.Ticks > 0 {
		saved = state.Timeline().Save()
		for _, e := range m.Entrants {
			header.Seated = append(header.Seated, e.Name)
		}
	}
	// The random part keeps apart the peers that share a folder.
	name := fmt.Sprintf("%s-%s-%s-%s", header.Date.Format(dateInName), fileWord(m.Game.Name), j.id[:idInName], strings.ToLower(rand.Text()[:5]))
	j.recorder, j.tape = replay.NewRecorder(header, saved, state.GameHash()), &tape{name: name + replay.Extension}
	j.sendReplay()
	j.partBytes = 0
	if j.branch != 0 {
		j.forked = append(j.forked[max(len(j.forked)-maxForked, 0):], forked{j.branch, j.id, j.tape})
	}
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

func (j *journal) finish(state *room.State, applied *room.Applied) {
	end := replay.End{Outcome: state.Records[len(state.Records)-1].Outcome}
	if verdict := applied.Output.Result; verdict != nil {
		end.Places, end.Scores = verdict.Places, verdict.Scores
	}
	j.endReplay(end)
	j.keep(state, j.results.Applied(state, applied))
	j.id, j.saver = "", saver{leaving: j.leaving}
}

// matchID gives a match that was resumed the id that it had, even in a room that might yet yield.
func matchID(match uint64, branch uint32) string {
	if branch&room.Reopened != 0 {
		branch = 0
	}
	return store.MatchID(match, branch)
}

func playerID(e room.Entrant) string {
	switch e.Kind {
	case room.Guest:
		return fmt.Sprintf("guest:%.12x", e.Owner)
	case room.HouseBot:
		return "bot:" + strings.TrimPrefix(e.Name, "bot ")
	}
	return node.PeerID(e.Owner)
}
