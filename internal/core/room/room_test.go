package room

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/wire"
)

const opTurn, opResign games.Opcode = 0x200, 0x201

func catalog(ref GameRef) (*games.Type, error) {
	if t := map[string]*games.Type{"gomoku": gomoku.Type(), "bomber": bomber.Type()}[ref.Name]; t != nil {
		return t, nil
	}
	return nil, errors.New("unknown game")
}

// anyGame is for fuzzing, whose plans may name anything. Apply may fail only for lack of a game.
func anyGame(ref GameRef) (*games.Type, error) {
	if t, err := catalog(ref); err == nil {
		return t, nil
	}
	return gomoku.Type(), nil
}

func planOf(game string, seats, bots int) Plan {
	return Plan{Game: GameRef{Name: game}, Options: games.Options{}, MinSeats: 2, Seats: seats, Bots: bots, DropIn: game == "bomber"}
}

// table plays a room frame by frame. After each it checks that the snapshot
// holds the whole state, and that the cached hash is current.
type table struct {
	*State
	t testing.TB
}

func open(t testing.TB, plan Plan, names ...string) *table {
	settings := Settings{Hold: 2 * time.Second, MemberLimit: 8}
	r := &table{Open(settings, plan, applicant("ann"), catalog), t}
	for _, name := range names {
		r.do("ann", AdmitInput(applicant(name)))
	}
	return r
}

func applicant(name string) wire.Applicant {
	return wire.Applicant{Contact: wire.Contact{Key: name}, Name: name}
}

func (r *table) apply(inputs ...wire.Input) *Applied {
	r.t.Helper()
	applied, err := r.Apply(&wire.Frame{Tick: r.Tick + 1, Epoch: r.Epoch, Inputs: inputs})
	if err != nil {
		r.t.Fatal(err)
	}
	if loaded, err := Load(r.Snapshot(), r.catalog); err != nil || loaded.Hash() != r.Hash() {
		r.t.Fatalf("tick %d does not survive a snapshot: %v", r.Tick, err)
	}
	return applied
}

func (r *table) do(name string, input []byte) *Applied {
	r.t.Helper()
	return r.apply(wire.Input{Member: r.MemberByKey(name).ID, Data: input})
}

func (r *table) send(name string, op games.Opcode, numbers ...int) *Applied {
	r.t.Helper()
	return r.do(name, Input(Own, games.NewPacket(op, numbers...)))
}

func (r *table) wait(d time.Duration) {
	for range ticks(d) {
		r.apply()
	}
}

func (r *table) expectSeats(want string) {
	r.t.Helper()
	var names []string
	for _, x := range r.Seating() {
		if names = append(names, "-"); x != nil {
			names[len(names)-1] = x.Name
		}
	}
	for _, x := range r.Queue() {
		names = append(names, "+"+x.Name)
	}
	if got := strings.Join(names, ","); got != want {
		r.t.Fatalf("the seats are %s, want %s", got, want)
	}
}

func TestAnEvening(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy")
	r.expectSeats("ann,bo,+cy")
	if refused := r.send("cy", opTurn, 7, 7).Refused; len(refused) != 1 || !r.Match.Running() {
		t.Fatalf("a move with no seat: %+v", refused)
	}
	if refused := r.do("ann", Input(Own, PlanPacket(planOf("bomber", 4, 0)))).Refused; len(refused) != 1 {
		t.Fatal("the game changed in mid-match")
	}
	r.send("ann", opResign)
	r.send("ann", OpStand)
	r.send("ann", OpSit)
	r.expectSeats("cy,bo,+ann")
	if r.send("bo", OpReady).Started || !r.send("cy", OpReady).Started {
		t.Fatal("a rematch must wait for both")
	}
	r.send("ann", OpEnd)
	if r.do("bo", Input(Own, PlanPacket(planOf("bomber", 4, 1)))); r.Game.Name != "gomoku" {
		t.Fatal("someone other than the owner changed the game")
	}
	r.do("ann", Input(Own, PlanPacket(planOf("bomber", 4, 1))))
	r.expectSeats("cy,bo,ann,bot 4")
	if bo := r.Scoreboard.Of(r.SessionOf(Player, "bo").Identity()); bo.Wins != 1 || bo.Played != 1 {
		t.Errorf("bo's score is %+v", bo)
	}
	if r.do("ann", LeaveInput()); r.Session(r.Owner).Name != "bo" {
		t.Error("ownership did not pass on")
	}
}

func TestBotsMakeWayBetweenMatches(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 1), "bo")
	r.expectSeats("ann,bot 2,+bo")
	r.send("ann", opResign)
	r.expectSeats("ann,bo")
	r.do("bo", LeaveInput())
	r.expectSeats("ann,bot 2")
}

func TestASeatIsHeldAndThenLost(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy")
	r.do("ann", PresenceInput(2, Away))
	r.wait(time.Second)
	again := applicant("bo")
	again.Nonce = 1
	r.do("ann", AdmitInput(again))
	r.wait(6 * time.Second)
	if r.expectSeats("ann,bo,+cy"); r.Match.Over || r.Member(2) != nil {
		t.Fatal("a restart must keep the match and end the old member")
	}
	r.do("ann", PresenceInput(4, Away))
	r.wait(3 * time.Second)
	if r.expectSeats("ann,cy"); !strings.HasPrefix(r.Match.Outcome, "ann won") {
		t.Errorf("the outcome is %q", r.Match.Outcome)
	}
}

func TestAPauseKeepsMoves(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo")
	r.send("bo", OpPause)
	if r.send("ann", opTurn, 7, 7).Stepped {
		t.Fatal("the game moved while paused")
	}
	if moves := r.send("ann", OpResume).GameInputs; len(moves) != 1 || moves[0].Op != opTurn {
		t.Errorf("on resuming the game got %+v", moves)
	}
}

func TestLagIsClampedToTheSeatsDelay(t *testing.T) {
	r := open(t, planOf("bomber", 2, 0), "bo")
	r.do("ann", DelayInput(2, 120, 110))
	r.do("bo", DelayInput(2, 500, 500))
	moves := r.apply(wire.Input{Member: 2, Lag: 900, Data: Input(Own, games.NewPacket(opTurn, 0))}).GameInputs
	if len(moves) != 1 || moves[0].Lag != 120 {
		t.Errorf("the game got %+v", moves)
	}
}

func TestAGuestMovesWithItsSeat(t *testing.T) {
	r := open(t, planOf("bomber", 4, 0), "bo")
	r.do("bo", GuestInput(Caller{Owner: "hash", Name: "\x1b[31mphone"}))
	guest := r.SessionOf(Guest, "hash")
	r.do("ann", PresenceInput(2, Away))
	r.wait(5 * time.Second)
	r.do("ann", GuestInput(Caller{Owner: "hash", Name: "other name"}))
	if r.expectSeats("ann,-,␛[31mphone,-"); guest.Away || !r.Carries(1, guest) {
		t.Errorf("the guest is %+v", guest)
	}
}

func TestResumeKeepsSeatsForTheirOwners(t *testing.T) {
	before := open(t, planOf("gomoku", 2, 0), "bo")
	before.send("ann", opTurn, 7, 7)
	m := before.Match
	r := &table{Open(before.Settings, before.Plan, applicant("bo"), catalog), t}
	if err := r.Resume(m.Setup, slices.Clone(m.Entrants), m.Ticks, before.Timeline().Save()); err != nil || r.GameHash() != before.GameHash() {
		t.Fatal("the game differs", err)
	}
	r.do("bo", AdmitInput(applicant("cy")))
	r.do("bo", AdmitInput(applicant("ann")))
	if r.expectSeats("ann,bo,+cy"); r.SessionOf(Player, "ann").Away {
		t.Error("ann is still away")
	}
}

func FuzzInputs(f *testing.F) {
	for _, input := range [][]byte{
		AdmitInput(applicant("di")), Input(Own, PlanPacket(planOf("gomoku", 2, 1))), GuestInput(Caller{Owner: "h", Name: "g"}), LeaveInput(),
		Input(Own, games.NewPacket(OpRemove, 2)), Input(Own, games.Packet{Op: OpEnd}), PresenceInput(2, Away), DelayInput(2, 9, 9),
	} {
		f.Add(Input(Own, games.Packet{Op: OpEnd}), input, input)
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		r := open(t, planOf("bomber", 3, 1), "bo", "cy")
		r.catalog = anyGame
		for i, input := range [][]byte{a, b, c} {
			r.apply(wire.Input{Member: wire.Member(1 + i/2), Data: input[:min(len(input), failover.MaxInputBytes)]})
		}
		r.wait(300 * time.Millisecond)
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(open(f, planOf("bomber", 3, 1), "bo", "cy").Snapshot())
	f.Add(open(f, planOf("gomoku", 2, 0)).Snapshot())
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		s, err := Load(snapshot, catalog)
		if err != nil {
			return
		}
		s.Places()
		for range 10 {
			if _, err := s.Apply(&wire.Frame{Tick: s.Tick + 1, Leader: 2, Epoch: 9, Inputs: []wire.Input{{Member: 1, Data: Input(Own, games.Packet{Op: OpReady})}}}); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestBotsWaitAWhileForEmptySeats(t *testing.T) {
	plan := planOf("bomber", 4, 0)
	plan.AwaitAll = true
	bot := func(name string) wire.Applicant {
		a := applicant(name)
		a.Bot = true
		return a
	}
	r := &table{Open(Settings{MemberLimit: 8}, plan, bot("ann"), catalog), t}
	r.wait(2 * latecomers)
	for _, name := range []string{"bo", "cy"} {
		r.do("ann", AdmitInput(bot(name)))
		if r.wait(latecomers - time.Second); r.Match.Running() {
			t.Fatalf("it began too soon after %s came", name)
		}
	}
	if r.wait(time.Second); !r.Match.Running() {
		t.Error("three bots in four seats never began")
	}
}
