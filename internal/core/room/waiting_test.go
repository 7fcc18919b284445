package room

import (
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
)

func TestAResumedMatchWaitsForItsHostsPage(t *testing.T) {
	before := open(t, planOf("bomber", 2, 0), "bo")
	before.wait(time.Second)
	for _, sign := range [][]byte{PageOpenInput(), Input(Own, games.Packet{Op: OpReady}), Input(Own, games.Packet{Op: OpResume})} {
		host, m := applicant("ann"), before.Match
		host.AwaitsPage = true
		r := &table{Open(before.Settings, before.Plan, host, catalog), t}
		if err := r.Resume(m.Setup, slices.Clone(m.Entrants), m.Ticks, before.Timeline().Save()); err != nil {
			t.Fatal(err)
		}
		r.do("ann", AdmitInput(applicant("bo")))
		r.do("bo", PageOpenInput())
		if r.wait(time.Second); r.Match.Ticks != m.Ticks || !r.do("ann", sign).Stepped {
			t.Errorf("saved at tick %d, the match is %+v", m.Ticks, r.Match)
		}
	}
}
