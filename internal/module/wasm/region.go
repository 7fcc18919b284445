package wasm

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/module/abi"
)

// These are games.Borderer and games.Counter. Only a world calls them, and so only of a module that is Regional.

func (g game) Near(seat int) (x, y int, regions []int) {
	g.begin().Int(seat)
	g.must(g.exchange(abi.Near, func(r *games.Reader) { x, y, regions = abi.GetNear(r) }))
	return x, y, regions
}

func (g game) Glimpse(x, y int) (seen []byte) {
	w := g.begin()
	w.Int(x)
	w.Int(y)
	g.must(g.exchange(abi.Glimpse, func(r *games.Reader) { seen = abi.GetGlimpse(r) }))
	return seen
}

func (g game) Overlay(glimpses [][]byte) {
	abi.PutGlimpses(g.begin(), glimpses)
	g.must(g.exchange(abi.Overlay, nil))
}

func (g game) Objects(coming []games.Packet) (ids []uint64) {
	abi.PutPackets(g.begin(), coming)
	g.must(g.exchange(abi.Objects, func(r *games.Reader) { ids = abi.GetObjects(r) }))
	return ids
}
