package env

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/eights"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
)

type answer struct {
	Tick, Actions int
	Done          bool
	Rewards       []int
	Terminated    []bool
	Arrays, Masks [][]int
	Observation   struct{ Shape []int }
	State         []byte
	text          string
}

func open(t testing.TB, game *games.Type, players, bots int, set map[string]string) *server {
	options, err := game.Resolve(set)
	if err != nil {
		t.Fatal(err)
	}
	return newServer(Config{Type: game, Options: options, Players: players, Bots: bots})
}

func (s *server) ask(t testing.TB, format string, args ...any) (a answer) {
	t.Helper()
	text, err := s.handle(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	a.text = string(text)
	line, _, _ := strings.Cut(a.text, "\n")
	if err := json.Unmarshal([]byte(line), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestGomokuHasMasksPlanesAndRewards(t *testing.T) {
	s := open(t, gomoku.Type(), 2, 0, map[string]string{"size": "5"})
	if spec := s.ask(t, `{"op":"spec"}`); spec.Actions != 25 || !slices.Equal(spec.Observation.Shape, []int{3, 5, 5}) {
		t.Fatal(spec.text)
	}
	a := s.ask(t, `{"op":"reset"}`)
	for i, point := range []int{0, 5, 1, 6, 2, 7, 3, 8, 4} {
		if a.Done || slices.Contains(a.Terminated, true) {
			t.Fatalf("over before move %d", i)
		}
		// Both seats name the point, and only the mover's counts.
		a = s.ask(t, `{"op":"step","actions":[%d,%[1]d],"arrays":true}`, point)
		mover, next := i%2, 1-i%2
		if a.Arrays[mover][point] != 1 || a.Arrays[next][25+point] != 1 || a.Masks[next][point] != 0 || slices.Contains(a.Masks[mover], 1) {
			t.Fatalf("move %d: %s", i, a.text)
		}
		if !a.Done && a.Masks[next][24] != 1 || strings.Contains(a.text, "MSG_ILLEGAL") {
			t.Fatalf("move %d: %s", i, a.text)
		}
	}
	if !slices.Equal(a.Rewards, []int{1, -1}) || !slices.Equal(a.Terminated, []bool{true, true}) {
		t.Error(a.text)
	}
}

func TestABomberSeatEndsWhenItDies(t *testing.T) {
	s := open(t, bomber.Type(), 3, 0, nil)
	s.ask(t, `{"op":"reset"}`)
	s.ask(t, `{"op":"step","ticks":20}`)
	s.ask(t, `{"op":"step","actions":[5,4,4]}`)
	a := s.ask(t, `{"op":"step","ticks":60}`)
	if fmt.Sprint(a.Rewards, a.Terminated, a.Done) != "[-1 0 0] [true false false] false" {
		t.Errorf("one died: %v %v", a.Rewards, a.Terminated)
	}
	s.ask(t, `{"op":"step","actions":[5,5,4]}`)
	if a = s.ask(t, `{"op":"step","ticks":60}`); fmt.Sprint(a.Rewards, a.Terminated) != "[0 -1 1] [true true true]" {
		t.Errorf("two died: %v %v", a.Rewards, a.Terminated)
	}
	if a = s.ask(t, `{"op":"step","ticks":60}`); fmt.Sprint(a.Rewards, a.Terminated) != "[0 0 0] [false false false]" {
		t.Errorf("the next round: %v %v", a.Rewards, a.Terminated)
	}
}

func TestAGameWithNoSpacesIsRewardedByItsResult(t *testing.T) {
	game := gomoku.Type()
	game.Spaces = nil
	s := open(t, game, 2, 0, nil)
	s.ask(t, `{"op":"reset"}`)
	if _, err := s.handle([]byte(`{"op":"step","actions":[0,0]}`)); err == nil || s.ask(t, `{"op":"spec"}`).Actions != 0 {
		t.Error("it has actions")
	}
	if a := s.ask(t, `{"op":"step","inputs":[{"op":"CMSG_RESIGN"}]}`); fmt.Sprint(a.Rewards, a.Terminated) != "[-1 1] [true true]" {
		t.Error(a.text)
	}
}

func TestALoadedStateHasTheSameFutureInAnotherProcess(t *testing.T) {
	for _, game := range []*games.Type{gomoku.Type(), bomber.Type(), relic.Type(), eights.Type()} {
		actions := []int{3, 0, 1, 2}
		if game.HasSecrets {
			actions = []int{56, 57, 56, 57} // Whatever the hand, one may draw and then pass.
		}
		future := func(s *server, env int) (text string) {
			for _, action := range actions[1:] {
				text += s.ask(t, `{"op":"step","env":%d,"actions":[%d],"ticks":12,"arrays":true}`, env, action).text
			}
			return text
		}
		s, other := open(t, game, 2, 1, nil), open(t, game, 2, 1, nil)
		if a := s.ask(t, `{"op":"reset","seed":9}`); game.HasSecrets && !strings.Contains(a.text, "SMSG_HAND") {
			t.Errorf("an episode begins before the deal: %s", a.text)
		}
		s.ask(t, `{"op":"step","actions":[%d],"ticks":30}`, actions[0])
		state := s.ask(t, `{"op":"save"}`).State
		want := future(s, 0)
		other.ask(t, `{"op":"load","env":7,"state":%q}`, base64.StdEncoding.EncodeToString(state))
		state[len(state)/2]++
		if _, err := other.load(request{Env: 7, State: state}); err == nil {
			t.Errorf("%s: a damaged state was loaded", game.Name)
		}
		if future(other, 7) != want {
			t.Errorf("%s goes on differently", game.Name)
		}
	}
}

func FuzzLoad(f *testing.F) {
	s := open(f, bomber.Type(), 2, 1, nil)
	s.ask(f, `{"op":"reset"}`)
	state := s.ask(f, `{"op":"save"}`).State
	f.Add(state[:len(state)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		state := binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
		if _, err := s.load(request{State: state, Arrays: true}); err == nil && !s.episodes[0].Over() {
			s.ask(t, `{"op":"step","actions":[5],"ticks":70}`)
		}
	})
}

func pack(actions ...int) []byte {
	var packed []byte
	for _, action := range actions {
		packed = binary.LittleEndian.AppendUint16(packed, uint16(action))
	}
	return packed
}

func TestABatchAgreesWithSingleStepsAndRestarts(t *testing.T) {
	s, single := open(t, bomber.Type(), 4, 3, nil), open(t, bomber.Type(), 4, 3, nil)
	s.ask(t, `{"op":"batch_reset","envs":2,"seed":4}`)
	first := s.episodes[0].Setup.Seed
	single.ask(t, `{"op":"reset","seed":%d}`, s.episodes[1].Setup.Seed)
	step := func(action int) {
		if _, err := s.stepBatch(request{Packed: pack(4, action), Ticks: 5}); err != nil {
			t.Fatal(err)
		}
	}
	same := func(a answer) bool {
		b := &s.batch
		return fmt.Sprintf("%d %d", b.arrays[len(b.arrays)/2:], b.masks[len(b.masks)/2:]) == fmt.Sprint(a.Arrays[0], a.Masks[0])
	}
	for s.batch.terminated[1] == 0 {
		step(5)
		if a := single.ask(t, `{"op":"step","actions":[5],"ticks":5,"arrays":true}`); !same(a) || a.Tick > 100 {
			t.Fatalf("they differ at tick %d", a.Tick)
		}
	}
	if reward := int32(binary.LittleEndian.Uint32(s.batch.rewards[rewardBytes:])); reward != -1 {
		t.Errorf("dying gave %d", reward)
	}
	step(0)
	if !same(single.ask(t, `{"op":"reset","seed":%d,"arrays":true}`, s.episodes[1].Setup.Seed)) || s.batch.terminated[1] != 0 || s.episodes[0].Setup.Seed != first {
		t.Error("the second did not start again alone")
	}
}

func BenchmarkBatch(b *testing.B) {
	const envs = 128
	s := open(b, bomber.Type(), 4, 0, nil)
	s.ask(b, `{"op":"batch_reset","envs":%d}`, envs)
	random, packed := games.Rand(1), make([]byte, envs*4*actionBytes)
	for b.Loop() {
		for i := 0; i < len(packed); i += actionBytes {
			packed[i] = byte(random.Below(6))
		}
		if _, err := s.stepBatch(request{Packed: packed}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*envs)/b.Elapsed().Seconds(), "steps/s")
}

func TestAStateOfEarlierRulesStillLoads(t *testing.T) {
	old, today := open(t, relic.Type().Under(1), 2, 1, nil), open(t, relic.Type(), 2, 1, nil)
	old.ask(t, `{"op":"reset","seed":9}`)
	state := old.ask(t, `{"op":"save"}`).State
	today.ask(t, `{"op":"load","state":%q}`, base64.StdEncoding.EncodeToString(state))
	if again := today.ask(t, `{"op":"save"}`).State; !slices.Equal(again, state) {
		t.Error("it is saved again as another state")
	}
}
