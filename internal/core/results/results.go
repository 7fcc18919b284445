// Package results decides which results a peer stores: those that it confirms, those that
// it missed while it was cut off, and again, as void, those of a fork that has yielded.
package results

import (
	"slices"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// remembered bounds the results that a Keeper knows it has given. It is far more than a room keeps.
const remembered = 1024

// A Result is a record to store. One that is Void replaces the same record, stored earlier.
type Result struct {
	room.Record
	Void bool
}

// A Keeper follows one peer in one room.
type Keeper struct {
	// Key is the peer's own.
	Key string
	// WasHere says that the peer was in the room in an earlier run.
	WasHere bool

	enteredAt wire.Tick
	given     []Result
}

// Loaded returns what to store now that the state has been replaced.
func (k *Keeper) Loaded(state *room.State) (due []Result) {
	if !k.WasHere {
		k.WasHere, k.enteredAt = true, state.Tick
	}
	for i, r := range k.given {
		if !r.Void && !r.Rated && r.Branch != 0 && !state.Descends(r.Branch) {
			k.given[i].Void = true
			due = append(due, k.given[i])
		}
	}
	for _, record := range state.Records {
		if record.EndedAt > k.enteredAt || record.Names(k.Key) {
			due = append(due, k.give(record)...)
		}
	}
	return due
}

// Applied returns what to store after a frame.
func (k *Keeper) Applied(state *room.State, applied *room.Applied) []Result {
	if !applied.Ended || len(state.Records) == 0 {
		return nil
	}
	return k.give(state.Records[len(state.Records)-1])
}

func (k *Keeper) give(record room.Record) []Result {
	if slices.ContainsFunc(k.given, func(r Result) bool { return r.Match == record.Match && r.Branch == record.Branch }) {
		return nil
	}
	k.given = append(k.given[max(len(k.given)-remembered, 0):], Result{Record: record})
	return []Result{{Record: record}}
}
