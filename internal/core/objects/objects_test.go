package objects

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
)

// A hub skips some of the owner's states, and a reader takes patches from both.
func TestAPatchFitsItsBaseAndEveryLaterState(t *testing.T) {
	rand := games.Rand(1)
	var owner, hub, reader state
	truth, patches := map[int64][]byte{}, 0
	pass := func(from, to *state) {
		base := version{1, max(to.at-int64(rand.Below(4)), 0)}
		switch {
		case !from.after(to.version):
		case to.held() && from.patchable(base):
			patches++
			to.applyPatch(from.version, from.patch(base))
		default:
			to.replace(from.version, from.data)
		}
		if !bytes.Equal(to.data, truth[to.at]) {
			t.Fatalf("state %d is %v, and should be %v", to.at, to.data, truth[to.at])
		}
	}
	for at := int64(1); at < 20_000; at++ {
		data := slices.Clone(owner.data)
		if at == 1 || rand.Below(20) == 0 {
			data = make([]byte, 30+rand.Below(3*pageBytes))
			copy(data, owner.data)
		}
		data[rand.Below(len(data))] = byte(rand.Below(2))
		owner.write(version{1, at}, data)
		truth[at] = data
		for _, ends := range [][2]*state{{&owner, &hub}, {&hub, &reader}, {&owner, &reader}} {
			if rand.Below(2) == 0 {
				pass(ends[0], ends[1])
			}
		}
	}
	if patches < 10_000 {
		t.Errorf("only %d patches were tried", patches)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte{100, 3, 1, 'x', 0, 2, 'y', 'z'})
	f.Add([]byte{100, 49, 2, 'x', 'y'})
	f.Fuzz(func(t *testing.T, patch []byte) {
		var s state
		before := make([]byte, 50)
		s.replace(version{1, 1}, before)
		s.applyPatch(version{1, 2}, patch)
		if len(s.data) > MaxObjectBytes || !bytes.Equal(before, make([]byte, 50)) || len(s.marks.times) > 0 && len(s.marks.pages)*pageBytes < len(s.data) {
			t.Errorf("it has %d bytes and %d marks, and the last state became %v", len(s.data), len(s.marks.pages)*pageBytes, before)
		}
	})
}

func TestAcksNameWhatCameInAnyOrder(t *testing.T) {
	rand := games.Rand(2)
	var a acks
	came := map[uint64]bool{0: true}
	for range 5000 {
		number := uint64(max(int(a.newest)+rand.Below(150)-70, 1))
		a.add(number)
		came[number] = true
		for n := a.newest - min(a.newest, 70); n < a.newest+2; n++ {
			if want := came[n] && n+64 >= a.newest; a.has(n) != want {
				t.Fatalf("with %d the newest, has(%d) is not %v", a.newest, n, want)
			}
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add([]byte("\x01\x01\x04ball\x02\x06\x03abc")) // Version 1, as it was released.
	f.Fuzz(func(t *testing.T, save []byte) {
		if world, err := Unpack(save, 2); err == nil {
			if again, err := Unpack(Pack(world), 2); err != nil || !reflect.DeepEqual(world, again) {
				t.Errorf("%v came back as %v, %v", world, again, err)
			}
		}
	})
}

func TestASaveOfVersionOneOpens(t *testing.T) {
	got, err := Unpack([]byte("\x01\x01\x04ball\x02\x06\x03abc"), 2)
	if err != nil || !reflect.DeepEqual(got, []Saved{{"ball", 1, 3, []byte("abc")}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
