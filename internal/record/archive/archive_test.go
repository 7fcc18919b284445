package archive

import (
	"database/sql"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/node"
)

var catalog = setup.Catalog{Linked: []*games.Type{gomoku.Type(), bomber.Type(), relic.Type()}}

// A rig applies frames to a room as fast as it can, so a journal that waited for storage would hang it.
type rig struct {
	*testing.T
	cfg     Config
	archive *Archive
	state   *room.State
	journal node.Journal
	ended   chan string

	mu  sync.Mutex
	log strings.Builder
}

func newRig(t *testing.T, dir string) *rig {
	r := &rig{T: t, ended: make(chan string, 1)}
	r.cfg = Config{Dir: dir, Source: store.File(filepath.Join(dir, "results.db")), ReplayBytes: DefaultReplayBytes, Log: zerolog.New(r).Level(zerolog.WarnLevel)}
	return r
}

func (r *rig) Key() string                          { return strings.Repeat("a", 32) }
func (r *rig) Rejoined() bool                       { return false }
func (r *rig) Objects() ([]objects.Saved, bool)     { return nil, true }
func (r *rig) ReportEnded(_ uint64, outcome string) { r.ended <- outcome }

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// host starts an archive and a room of Ann and a bot.
func (r *rig) host(game string, options map[string]string) {
	plan, err := catalog.Plan(node.Choice{Game: game, Players: 2, Bots: 1, Options: options}, rand.Uint64())
	r.must(err)
	r.archive = New(r.cfg)
	r.state = room.Open(room.Settings{ID: plan.Seed, Name: "den", MemberLimit: 9}, plan, wire.Applicant{Contact: wire.Contact{Key: strings.Repeat("a", 32)}, Name: "Ann"}, catalog.Find)
	r.journal = r.archive.Journal(r)
	r.journal.Loaded(r.state)
	r.play(1)
}

// play applies ticks, the first of which has Ann's packets.
func (r *rig) play(ticks int, packets ...games.Packet) {
	for range ticks {
		frame := wire.Frame{Tick: r.state.Tick + 1}
		for _, p := range packets {
			frame.Inputs = append(frame.Inputs, wire.Input{Member: 1, Data: room.Input(room.Own, p)})
		}
		applied, err := r.state.Apply(&frame)
		r.must(err)
		r.journal.Applied(r.state, &frame, applied)
		packets = nil
	}
}

func (r *rig) resign() { r.play(5, games.Packet{Op: gomoku.Type().Inputs[1].Code}) }

func (r *rig) leave() {
	r.journal.Leaving(r.state)
	r.journal.Close()
	r.archive.Close()
	<-r.archive.database.done // Close does not wait for ever, and the machine may be slow.
}

func (r *rig) await(what string, done func() bool) {
	r.Helper()
	for poll, limit := time.Tick(10*time.Millisecond), time.Now().Add(time.Minute); !done(); <-poll {
		if time.Now().After(limit) {
			r.Fatalf("waiting until %s", what)
		}
	}
}

func (r *rig) stored() store.Report {
	report, err := store.ReadReport(r.Context(), r.cfg.Source, "", 0)
	r.must(err)
	return report
}

func (r *rig) replays() (all []*replay.Replay) {
	entries, _ := os.ReadDir(filepath.Join(r.cfg.Dir, "replays"))
	for _, entry := range entries {
		recorded, err := replay.Open(filepath.Join(r.cfg.Dir, "replays", entry.Name()))
		r.must(err)
		game, _, err := catalog.Game(recorded.Game)
		r.must(err)
		r.must(recorded.Verify(game))
		all = append(all, recorded)
	}
	return all
}

func troubleLosesNothing(t *testing.T, spoil func(*rig) (mend func())) {
	t.Parallel()
	r := newRig(t, t.TempDir())
	mend := spoil(r)
	r.host("gomoku", nil)
	r.play(100)
	r.resign()
	r.await("both fail, with the result waiting", func() bool {
		r.archive.mu.Lock()
		defer r.archive.mu.Unlock()
		return len(r.archive.troubles) == 2 && r.archive.Waiting() == 1
	})
	mend()
	r.await("all is written", func() bool { return r.archive.Trouble() == nil && r.archive.Waiting() == 0 })
	got, replays := r.stored(), r.replays()
	if r.leave(); len(got.Matches) != 1 || len(got.Saved) != 0 || len(replays) != 1 || replays[0].End == nil || strings.Count(r.log.String(), "\n") != 1 {
		t.Errorf("%d replays, %+v, and the log:\n%s", len(replays), got, r.log.String())
	}
}

func TestAFileInTheFoldersPlaceGivesOneWarningAndLosesNothing(t *testing.T) {
	troubleLosesNothing(t, func(r *rig) func() {
		r.must(os.Remove(r.cfg.Dir))
		r.must(os.WriteFile(r.cfg.Dir, nil, 0o600))
		return func() { r.must(os.Remove(r.cfg.Dir)) }
	})
}

func TestALockedDatabaseDelaysNoTick(t *testing.T) {
	t.Parallel()
	r := newRig(t, t.TempDir())
	db, err := sql.Open("sqlite", r.cfg.Source.String())
	r.must(err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`BEGIN EXCLUSIVE`)
	r.must(err)
	r.host("gomoku", nil)
	r.play(1000)
	r.resign()
	r.await("the result is safe", func() bool { return r.archive.Waiting() == 1 })
	_, err = db.Exec(`COMMIT`)
	r.must(err)
	r.await("it is stored", func() bool { return r.archive.Waiting() == 0 })
	if r.leave(); len(r.stored().Matches) != 1 {
		t.Error("it is lost")
	}
}

func TestAResultOutlivesItsProcess(t *testing.T) {
	r, later := newRig(t, t.TempDir()), filepath.Join(t.TempDir(), "later")
	r.must(os.WriteFile(later, nil, 0o600))
	r.cfg.Source = store.File(filepath.Join(later, "results.db"))
	r.host("gomoku", nil)
	r.resign()
	r.leave()
	r.must(os.Remove(later))
	New(r.cfg).Close()
	r.await("the next run stores it", func() bool { return len(r.stored().Matches) == 1 })
	if left, _ := os.ReadDir(filepath.Join(r.cfg.Dir, "pending")); len(left) != 0 || r.stored().Leaderboard[0].Name != "bot 2" {
		t.Errorf("%v is left, with %+v", left, r.stored())
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestAResultIsFiledBeforeItIsReported(t *testing.T) {
	for _, hung := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			k := &Archive{cfg: Config{Dir: t.TempDir()}}
			k.files.archive = k
			k.files.addResult(store.Result{ID: "1"})
			if !hung {
				time.AfterFunc(reportWait/2, k.files.spoolResults)
			}
			filed, _ := k.Reporter(writerFunc(func([]byte) (int, error) { return len(k.pending()), nil })).Write(nil)
			if (filed == 0) != hung {
				t.Errorf("with the disk hung %v, %d were filed", hung, filed)
			}
		})
	}
}

func TestAReaderRecoversWhatAKillLeft(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.host("gomoku", nil)
	r.leave()
	killed := &Archive{cfg: r.cfg} // It has no workers, so the result gets no further than its file.
	killed.files.archive = killed
	killed.files.addResult(store.Result{ID: r.stored().Saved[0].ID, Players: []store.Player{{Name: "Ann"}}})
	killed.files.spoolResults()
	Recover(t.Context(), r.cfg.Dir, r.cfg.Source)
	if got := r.stored(); len(got.Matches) != 1 || len(got.Saved) != 0 || len(killed.pending()) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAForkIsUnratedAndVoidIfItYields(t *testing.T) {
	for _, yields := range []bool{false, true} {
		r := newRig(t, t.TempDir())
		r.host("gomoku", nil)
		r.play(10)
		original, err := room.Load(r.state.Snapshot(), catalog.Find)
		r.must(err)
		r.state.Fork(7, 1, 2)
		r.journal.Loaded(r.state)
		r.resign()
		r.await("it is stored", func() bool { return len(r.stored().Matches) == 1 })
		if yields {
			r.state = original
			r.journal.Loaded(r.state)
			r.resign()
		}
		r.leave()
		got := r.stored()
		inFork := got.Matches[slices.IndexFunc(got.Matches, func(m store.Result) bool { return strings.Contains(m.ID, "-") })]
		recorded, err := ListReplays(r.cfg.Dir).Open(inFork.ID)
		r.must(err)
		if inFork.Rated || inFork.Void != yields || (len(got.Leaderboard) > 0) != yields || recorded.Void != yields || recorded.Missing() != 0 {
			t.Errorf("yielding %v, a void replay %v: %+v", yields, recorded.Void, got)
		}
	}
}

// resume goes on with a save, in a new room and a new run.
func (r *rig) resume(save store.Save) {
	options, err := Resume(catalog, save, node.RoomConfig{})
	r.must(err)
	r.archive = New(r.cfg)
	r.state = room.Open(room.Settings{ID: 2, Name: "den", MemberLimit: 9}, options.Saved.Plan, wire.Applicant{Contact: wire.Contact{Key: r.Key()}, Name: "Ann"}, catalog.Find)
	r.must(options.Saved.Restore(r.state))
	r.journal = r.archive.Journal(r)
	r.journal.Loaded(r.state)
}

func TestTheReplayOfAResumedMatchIsWhole(t *testing.T) {
	for _, lost := range []int{0, 20} { // A crash can lose the end of the first file.
		r := newRig(t, t.TempDir())
		r.host("gomoku", nil)
		r.play(10, games.NewPacket(gomoku.Type().Inputs[0].Code, 7, 7))
		if lost > 0 {
			r.journal.Close()
		}
		r.play(lost)
		r.journal.Leaving(r.state)
		save := *r.journal.(*journal).last
		r.play(30) // The first file goes on past the save.
		r.leave()
		r.resume(save)
		r.resign()
		r.leave()
		files, _ := filepath.Glob(filepath.Join(r.cfg.Dir, "replays", "*"))
		whole, err := OpenReplay(files[1])
		r.must(err)
		r.must(whole.Verify(gomoku.Type()))
		if whole.FirstTick != 0 || whole.Missing() != lost || whole.Steps[0].Inputs[0].Op != gomoku.Type().Inputs[0].Code || whole.End.Places == nil {
			t.Errorf("from tick %d, lacking %d: %+v", whole.FirstTick, whole.Missing(), whole.Steps)
		}
	}
}

func TestAFinishedMatchIsNotPlayedAgain(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.host("gomoku", nil)
	r.play(10)
	stale := *r.journal.(*journal).last
	r.resign()
	r.leave()
	r.resume(stale)
	defer r.leave()
	frame := wire.Frame{Tick: 1, Inputs: []wire.Input{{Member: 1, Data: room.EndedBeforeInput(r.state.Match.ID, <-r.ended)}}}
	_, err := r.state.Apply(&frame)
	r.must(err)
	if got := r.state.Records; len(got) != 1 || got[0].Rated || got[0].Outcome != "this match had already ended: bot 2 won: resignation" {
		t.Errorf("got %+v", got)
	}
}

func TestAMatchBegunInAForkIsRatedAndOutlivesIt(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.host("gomoku", nil)
	r.resign()
	original, err := room.Load(r.state.Snapshot(), catalog.Find)
	r.must(err)
	r.state.Fork(7, 1, 2)
	r.journal.Loaded(r.state)
	r.play(5, games.Packet{Op: room.OpReady})
	r.resign()
	r.journal.Loaded(original)
	r.leave()
	got, shelf := r.stored(), ListReplays(r.cfg.Dir)
	if len(got.Matches) != 2 || got.Leaderboard[0].Wins != 2 {
		t.Fatalf("after the fork yielded: %+v", got)
	}
	for _, m := range got.Matches {
		_, err := shelf.Open(m.ID)
		r.must(err)
	}
}

func TestAReplayNamesThoseWhoDroppedIn(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.host("relic", nil)
	r.play(5, games.Packet{Op: room.OpStand})
	frame := wire.Frame{Tick: r.state.Tick + 1, Inputs: []wire.Input{{Member: 1, Data: room.GuestInput(room.Caller{Owner: "hash", Name: "Gil"})}}}
	applied, err := r.state.Apply(&frame)
	r.must(err)
	r.journal.Applied(r.state, &frame, applied)
	r.play(5)
	r.leave()
	recorded := r.replays()[0]
	if got := strings.Join(append(recorded.Everyone(), recorded.SeatedAt(0)[0], recorded.SeatedAt(recorded.LastTick)[0]), ","); got != "Ann,bot 2,Gil,Ann,Gil" {
		t.Errorf("everyone, then the first seat at the start and the end: %s", got)
	}
}

func TestReplaysAreCappedAndAnEndlessMatchIsSplit(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.cfg.ReplayBytes = 20_000
	r.host("bomber", map[string]string{"rounds": "0"})
	for range 200 {
		r.play(1000)
	}
	r.leave()
	var total int64
	entries, _ := os.ReadDir(filepath.Join(r.cfg.Dir, "replays"))
	for _, entry := range entries {
		info, err := entry.Info()
		r.must(err)
		total += info.Size()
	}
	kept := r.replays()
	if total > r.cfg.ReplayBytes || len(kept) < 2 || !slices.ContainsFunc(kept, func(x *replay.Replay) bool { return x.LastTick == 200_000 }) {
		t.Errorf("%d files of %d bytes", len(kept), total)
	}
}

func TestWhatASaveCanLose(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.host("relic", nil)
	for range 200 {
		r.play(1)
		if last := r.journal.(*journal).last; r.state.Match.Ticks-last.Ticks >= 2*replay.TicksPerSecond {
			t.Fatalf("at tick %d the save, of %d bytes, is from %d", r.state.Match.Ticks, len(last.State), last.Ticks)
		}
	}
	r.play(60, games.Packet{Op: room.OpStand})
	if r.leave(); r.stored().Saved[0].Names() != "Ann, bot 2" {
		t.Errorf("a player who quit just before the end was dropped: %+v", r.stored().Saved)
	}
}

// The folder was left by real peers. Its key has a seat in the saved world.
func TestFolderOfVersionOne(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.must(os.CopyFS(r.cfg.Dir, os.DirFS("testdata/v1")))
	r.must(os.Rename(filepath.Join(r.cfg.Dir, "pending", "result.json"), (&Archive{cfg: r.cfg}).pendingPath("0000000000000001")))
	New(r.cfg).Close()
	r.await("the pending result is stored", func() bool { return len(r.stored().Matches) == 2 })
	got := r.stored()
	if got.Matches[1].Outcome != "a draw: full board" || got.Saved[0].Names() != "Cy, bot 2, bot 3" || len(got.Leaderboard) != 2 {
		t.Fatalf("got %+v", got)
	}
	s, err := store.Read(t.Context(), r.cfg.Source)
	r.must(err)
	defer s.Close()
	save, err := s.Load(t.Context(), got.Saved[0].ID)
	r.must(err)
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", DataDir: r.cfg.Dir, Games: catalog.Linked})
	r.must(err)
	defer n.Close()
	if n.ID() != node.PeerID(string(save.Seats[0].Owner)) {
		t.Errorf("the key reads as %s", n.ID())
	}
	if save.Rules != relic.Type().Rules {
		return // Its state is of rules that have gone.
	}
	options, err := Resume(catalog, save, node.RoomConfig{})
	r.must(err)
	resumed, err := n.Host(options, node.Player{Name: "Cy"})
	r.must(err)
	if status := resumed.Status(); !status.Playing || status.Players[0].ID != status.You || status.Players[0].Seat != 0 {
		t.Errorf("got %+v", status)
	}
}

func (*rig) WorldSave() *regions.Save { return nil }
