//go:build lab

package main

import (
	"slices"
	"testing"

	"github.com/understudy/understudy/internal/record/replay"
)

func TestTheModuleIsPlayedAndReplayed(t *testing.T) {
	loaded := asModule(t)
	if loaded.Rate != rate || !slices.Equal(loaded.Teams, hockey.Teams) || !loaded.Inputs[0].Analogue {
		t.Fatalf("it describes itself as %+v", loaded)
	}
	recorded, err := replay.Parse(botsPlay(t, loaded, 4, 1).Replay("over"))
	must(t, err)
	must(t, recorded.Verify(loaded))
}
