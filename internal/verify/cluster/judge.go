package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

const maxProblems = 20

// State is what is known of a peer.
type State struct {
	// ID, Addr and Invite are empty until it is in the room.
	ID, Addr, Invite string
	Roles            Roles
	// Tick is the last that it confirmed.
	Tick          uint32
	Paused, Ended bool
	ExitStatus    int
	// These count from Begin. The gaps are the longest waits between frame
	// events and between confirmed events, while it was not paused.
	FrameGap, ConfirmGap time.Duration
}

// record is the judge's file on a peer.
type record struct {
	State
	name string
	// stopped: its end is no surprise.
	stopped            bool
	frameAt, confirmAt time.Time
	arrivals           []arrival       // of every tick in turn, since Begin
	heard              map[*record]int // the last CHAT that it confirmed of each sender

	// chats has the fate of each numbered CHAT that it was given.
	chats []fate
	// earlierChats were given to the peer before it was restarted.
	earlierChats int
	// In a world it is in a region, and has heard each sender up to a CHAT.
	region node.Region
	said   map[*record]int
}

type fate struct {
	// tick is where the unforked room confirmed it, or 0.
	tick      uint32
	confirmed bool
	// excused: before it was confirmed, its sender was told of dropped or void inputs.
	excused bool
}

func (r *record) nextChat() string {
	r.chats = append(r.chats, fate{})
	return fmt.Sprintf("%s #%d", r.name, r.earlierChats+len(r.chats))
}

func (j *judge) title(r *record) string {
	if j.world != nil {
		return j.world.title(r)
	}
	switch r.ID {
	case "":
	case r.Roles.Coordinator:
		return r.name + " (coordinator)"
	case r.Roles.Backup:
		return r.name + " (backup)"
	}
	return r.name
}

func (r *record) restartWaits() { r.frameAt, r.confirmAt = time.Time{}, time.Time{} }

// A place is a tick of one history. Events do not name forks, so each of a
// fork's epochs is a history of its own.
type place struct {
	tick, epoch uint32
	coordinator string
	region      node.Region
}

// judge checks the peers' events against one another. It is handed the time.
type judge struct {
	note     func(format string, args ...any)
	records  []*record
	byName   map[string]*record
	hashes   map[place]string // "" once a difference has been counted
	told     Roles            // the newest that the timeline has shown
	problems []string
	stalls   []span // of the machine
	world    *world // nil in an ordinary room

	// Under hot, one kill and no other fault must cost no tick.
	hot         bool
	kills       int
	otherFaults bool

	begun              bool
	firstTick          uint32
	failovers, desyncs int
}

func newJudge(note func(string, ...any)) *judge {
	return &judge{note: note, byName: map[string]*record{}, hashes: map[place]string{}}
}

func (j *judge) add(name string) *record {
	r := &record{name: name, heard: map[*record]int{}, said: map[*record]int{}}
	if before := j.byName[name]; before != nil {
		r.earlierChats = before.earlierChats + len(before.chats)
	}
	j.records, j.byName[name] = append(j.records, r), r
	return r
}

func (j *judge) begin() {
	j.begun, j.firstTick, j.failovers = true, j.lastTick(), 0
	for _, r := range j.records {
		r.FrameGap, r.ConfirmGap, r.arrivals = 0, 0, nil
	}
	j.told = j.newestRoles()
	if j.world != nil {
		j.beginWorld()
		return
	}
	j.note("%d peers: %s", len(j.told.Members), j.describe(j.told))
}

func (j *judge) lastTick() (tick uint32) {
	for _, r := range j.records {
		tick = max(tick, r.Tick)
	}
	return tick
}

func (j *judge) fail(format string, args ...any) {
	if len(j.problems) < maxProblems {
		j.problems = append(j.problems, fmt.Sprintf(format, args...))
		j.note("FAULT: "+format, args...)
	}
}

func (j *judge) end(r *record, status int, stderr string) {
	r.Ended, r.ExitStatus, r.arrivals, r.heard = true, status, nil, nil
	if !r.stopped {
		j.fail("%s ended by itself: %s", r.name, plain.Text(plain.Cut(strings.Join(strings.Fields(stderr), " "), 600)))
	}
}

func (j *judge) take(r *record, e *Event) {
	if j.world != nil && j.takeInWorld(r, e) {
		return
	}
	switch e.Kind {
	case "ready":
		r.ID, r.Addr, r.Invite = e.Peer, e.Addr, e.Invite
	case "roles":
		j.takeRoles(r, e.Roles)
	case "frame":
		r.reach(e.Tick, e.At)
		r.wait(&r.frameAt, &r.FrameGap, e.At)
	case "confirmed":
		r.wait(&r.confirmAt, &r.ConfirmGap, e.At)
		r.reach(e.Tick, e.At)
		j.takeConfirmed(r, e)
	case "reset":
		j.note("%s leaves its fork; its ticks after %d are void", r.name, e.Tick)
		r.Tick = 0
		r.excuse()
	case "error":
		j.note("%s: %s", r.name, plain.Text(e.Message))
		switch e.Code {
		case "desync":
			j.desyncs++
		case "dropped", "rate":
			r.excuse()
		}
	}
}

func (r *record) wait(last *time.Time, longest *time.Duration, now time.Time) {
	if r.Paused {
		return
	}
	if !last.IsZero() {
		*longest = max(*longest, now.Sub(*last))
	}
	*last = now
}

func (r *record) excuse() {
	for i := range r.chats {
		r.chats[i].excused = r.chats[i].tick == 0
	}
}

func (j *judge) takeRoles(r *record, roles Roles) {
	old := r.Roles
	r.Roles = roles
	switch {
	case !j.begun:
	case roles.Fork && !old.Fork:
		j.note("%s carries on in a fork: %s", r.name, j.describe(roles))
	case roles.Epoch > j.told.Epoch && !roles.Fork:
		j.failovers++
		j.told = roles
		j.note("takeover in epoch %d: %s", roles.Epoch, j.describe(roles))
	case r.ID == j.told.Coordinator && roles.Epoch == j.told.Epoch && roles.Backup != j.told.Backup:
		j.told = roles
		j.note("%s", j.describe(roles))
	}
}

func (j *judge) describe(roles Roles) string {
	name := func(id string) string {
		for _, r := range slices.Backward(j.records) {
			if r.ID == id {
				return r.name
			}
		}
		return "another peer"
	}
	if roles.Backup == "" {
		return name(roles.Coordinator) + " coordinates, with no backup"
	}
	return name(roles.Coordinator) + " coordinates, " + name(roles.Backup) + " is the backup"
}

func (j *judge) takeConfirmed(r *record, e *Event) {
	if e.Tick <= r.Tick {
		j.fail("%s confirmed tick %d after tick %d", r.name, e.Tick, r.Tick)
	}
	if r.Tick == 0 || e.Tick != r.Tick+1 {
		clear(r.heard)
	}
	r.Tick = e.Tick

	at := place{tick: e.Tick, region: r.region}
	if r.Roles.Fork {
		at.epoch, at.coordinator = r.Roles.Epoch, r.Roles.Coordinator
	}
	if first, seen := j.hashes[at]; !seen {
		j.hashes[at] = e.Hash
	} else if first != e.Hash && first != "" {
		j.hashes[at] = ""
		j.desyncs++
		j.fail("tick %d has two hashes: %s at %s, and %s", e.Tick, e.Hash, r.name, first)
	}
	for _, in := range e.Inputs {
		if text, ok := in.Text.(string); ok && in.Op == "CHAT" {
			j.takeChat(r, in.Peer, text)
		}
	}
}

func (j *judge) takeChat(r *record, from, text string) {
	name, digits, _ := strings.Cut(text, " #")
	number, _ := strconv.Atoi(digits)
	sender := j.byName[name]
	if sender == nil || sender.ID != from || number <= sender.earlierChats || number > sender.earlierChats+len(sender.chats) {
		return // Someone else's chat.
	}
	last, chat := r.heard[sender], &sender.chats[number-sender.earlierChats-1]
	switch {
	case number <= last:
		j.fail("%s confirmed %q after #%d", r.name, text, last)
	case !r.Roles.Fork && chat.tick != 0 && chat.tick != r.Tick:
		j.fail("%q was confirmed in both ticks %d and %d", text, chat.tick, r.Tick)
	}
	r.heard[sender], chat.confirmed = number, true
	if !r.Roles.Fork {
		chat.tick, chat.excused = r.Tick, false
	}
}

func (j *judge) survivors() []*record {
	return slices.DeleteFunc(slices.Clone(j.records), func(r *record) bool { return r.Ended })
}

func (r *record) running() bool { return !r.Ended && !r.Paused && r.ID != "" }

// newestRoles prefers the unforked room, then the latest epoch, then its coordinator's own word.
func (j *judge) newestRoles() (newest Roles) {
	if j.world != nil {
		return j.busiestRoles()
	}
	for _, r := range j.records {
		switch {
		case !r.running():
		case newest.Epoch == 0, newest.Fork && !r.Roles.Fork:
			newest = r.Roles
		case newest.Fork != r.Roles.Fork:
		case r.Roles.Epoch > newest.Epoch, r.Roles.Epoch == newest.Epoch && r.ID == r.Roles.Coordinator:
			newest = r.Roles
		}
	}
	return newest
}

func (j *judge) agreedRoles() (roles Roles, agreed bool) {
	roles = j.newestRoles()
	for _, r := range j.records {
		if !r.running() {
			continue
		}
		own := r.Roles
		if own.Epoch != roles.Epoch || own.Coordinator != roles.Coordinator || own.Backup != roles.Backup || own.Fork != roles.Fork ||
			!slices.Equal(own.Members, roles.Members) || !slices.Equal(own.Voters, roles.Voters) {
			return roles, false
		}
		agreed = agreed || r.ID == roles.Coordinator
	}
	return roles, agreed
}
