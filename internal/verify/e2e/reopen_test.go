package e2e

import (
	"path/filepath"
	"testing"

	"github.com/understudy/understudy/internal/record/store"
)

func TestAResumedRoomMeetsTheForkThatPlayedOn(t *testing.T) {
	for name, afterTheFork := range map[string]bool{"after the fork": true, "within the grace": false} {
		t.Run(name, func(t *testing.T) {
			virtually(t, func(t *testing.T, w *world) {
				r := w.emptyRig()
				ann := r.add("host", "gomoku", "--name=Ann")
				bo := r.add("join", ann.State().Addr, "--name=Bo")
				r.settle(2)
				r.await("it is saved", func() bool {
					report, _ := store.ReadReport(t.Context(), store.File(filepath.Join(ann.DataDir, "results.db")), "", 0)
					return len(report.Saved) == 1
				})
				dir := r.crash(ann)
				if afterTheFork {
					r.saw(bo, `"fork":true`)
				}
				later := w.emptyRig() // A reopened room counts its ticks afresh.
				ann = later.addIn(dir, "host", "--resume", "--name=Ann")
				later.await("Ann is in Bo's fork", func() bool { return ann.State().Roles.Fork && len(ann.State().Roles.Voters) == 2 })
				if s := later.status(ann); s.Me().Seat != 0 || !s.Playing || s.Absence != "" {
					t.Errorf("Ann is back in %+v", s.Status)
				}
			})
		})
	}
}
