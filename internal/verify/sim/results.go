package sim

import (
	"reflect"
	"slices"

	"github.com/understudy/understudy/internal/core/results"
	"github.com/understudy/understudy/internal/core/room"
)

// The checker compares what every machine has stored with what the others have, and with what was played.

func sameEnd(a room.Record) func(results.Result) bool {
	return func(b results.Result) bool { return a.Match == b.Match && a.Branch == b.Branch }
}

// store puts results in the machine's data folder, which outlasts its processes.
func (m *Machine) store(due []results.Result) {
	w := m.world
	for _, r := range due {
		for _, other := range w.Machines {
			for _, theirs := range other.Results {
				switch {
				case sameEnd(r.Record)(theirs) && !reflect.DeepEqual(r.Record, theirs.Record) && !w.ExpectDesync:
					w.Failf("%s stores %+v, and %s has %+v", m.Name, r.Record, other.Name, theirs.Record)
				case r.Match == theirs.Match && r.Branch != theirs.Branch && r.Rated && theirs.Rated:
					w.Failf("%s and %s each rate another end of one match", m.Name, other.Name)
				}
			}
		}
		m.Results = append(slices.DeleteFunc(m.Results, sameEnd(r.Record)), r)
	}
}

// CheckResults fails unless each running player has stored every result of its own in the history that it is on.
func (w *World) CheckResults() {
	for _, p := range w.Running() {
		if !p.In() {
			continue
		}
		for _, record := range p.branch.ended {
			if record.EndedAt <= p.tick && record.Names(p.Machine.Name) && !slices.ContainsFunc(p.Machine.Results, sameEnd(record)) {
				w.Failf("%s has not stored its result: %s", p.Machine.Name, record.Outcome)
			}
		}
	}
}
