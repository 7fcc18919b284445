//go:build linux

package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

const paperKbps = 600

func wireBytes(l *lab) string {
	rooms := []roomOptions{
		{"bomber", "hot", 8, plentyKbps}, {"bomber", "standby", 8, plentyKbps}, {"bomber", "reelect", 8, plentyKbps},
		{"bomber", "hot", 25, plentyKbps}, {"bomber", "hot", 31, plentyKbps}, {"bomber", "hot", 31, paperKbps},
		{"tally", "hot", 62, paperKbps},
	}
	rows := make([][]any, len(rooms))
	measure := func(i int) { rows[i] = countBytes(l, rooms[i]) }
	// The peers share one heap here, and collecting it would stall them all at once.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	inLanes(4, 4, measure)
	for i := 4; i < len(rooms); i++ {
		runtime.GC()
		measure(i)
	}
	t := newTable("players", "strategy", "uplink", "participant", "backup", "coordinator", "its payload", "busiest peer", "longest wait for a frame")
	for _, row := range rows {
		t.row(row...)
	}
	return t.String()
}

func countBytes(l *lab, o roomOptions) []any {
	n := l.network(conditions{delay: 20 * time.Millisecond})
	members := openRoom(n, o)
	defer closeAll(members)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var logs []*arrivals
	for i, m := range members {
		logs = append(logs, newArrivals())
		logs[i].follow(m)
		go m.press(ctx, nil)
	}
	uplink := "ample"
	if o.uplinkKbps != plentyKbps {
		uplink = fmt.Sprint(o.uplinkKbps, " kbit/s")
		n.locked(func() { n.uplinkKbps = o.uplinkKbps })
	}
	time.Sleep(4*time.Second + time.Duration(o.peers)*time.Second/4) // Members are still meeting one another.

	for _, a := range logs {
		a.begin()
	}
	n.locked(func() { clear(n.sent[:]) })
	members[0].endpoint.payload.Store(0)
	began := time.Now()
	time.Sleep(scaled(l, 6*time.Second))
	kbps := func(bytes int) int { return bytes * 8 / int(time.Since(began).Milliseconds()) }
	var sent []int
	n.locked(func() { sent = slices.Clone(n.sent[1 : 1+o.peers]) })

	strategy, backup := "`"+o.strategy+"`", fmt.Sprint(kbps(sent[1]))
	status := members[0].Status()
	if status.Failover != o.strategy {
		strategy += ", runs as `" + status.Failover + "`"
	}
	if status.Peers[len(status.Peers)-1].Group != 0 {
		strategy += ", in groups"
	}
	if o.strategy == "reelect" {
		backup = ""
	}
	return []any{
		o.peers, strategy, uplink, kbps(quantile(sent[2:], .5)), backup, kbps(sent[0]),
		kbps(int(members[0].endpoint.payload.Load())), kbps(slices.Max(sent)), worst(logs).frame,
	}
}
