package objects

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// maxUnread bounds the messages, and the denials, that wait for an engine. Past it the oldest go.
const maxUnread = 4096

// Object, Message and News are the types of those names in package node, which says what their fields mean.
type (
	Object struct {
		ID          string        `json:"id"`
		Owner       int           `json:"owner"`
		Mine        bool          `json:"mine"`
		Priority    int           `json:"priority"`
		Data        []byte        `json:"data"`
		Age         time.Duration `json:"age_ns"`
		Previous    []byte        `json:"previous"`
		PreviousAge time.Duration `json:"previous_age_ns"`
	}
	Message struct {
		From int    `json:"from"`
		Data []byte `json:"data"`
	}
	News struct {
		Seat     int       `json:"seat"`
		Changed  []Object  `json:"changed"`
		Removed  []string  `json:"removed"`
		Gained   []string  `json:"gained"`
		Lost     []string  `json:"lost"`
		Denied   []string  `json:"denied"`
		Messages []Message `json:"messages"`
		Skipped  int       `json:"skipped"`
		Complete bool      `json:"complete"`
	}
)

// unread is what an engine has yet to be told.
type unread struct {
	known    map[string]*knowledge
	touched  []string
	messages []Message
	denied   []string
	skipped  int
}

// knowledge is what an engine has been told of one object.
type knowledge struct {
	shown, owned bool
	// lost: it was owned at the last Poll, and has been another's since.
	lost    bool
	touched bool
}

func (e *Engine) knowledgeOf(id string) *knowledge {
	if e.known[id] == nil {
		e.known[id] = &knowledge{}
	}
	return e.known[id]
}

func (e *Engine) touch(id string) {
	if k := e.knowledgeOf(id); !k.touched {
		k.touched, e.touched = true, append(e.touched, id)
	}
}

// notice follows each change to an object, and its removal.
func (e *Engine) notice(o *object) {
	e.touch(o.ID)
	k := e.known[o.ID]
	if owner, exists := e.ownerOf(o.ID); k.owned && (!exists || owner != e.seat) {
		k.owned, k.lost = false, true
	}
	if e.mustAdopt(o) {
		e.heirlooms = append(e.heirlooms, heirloom{o, e.replica.peer.Now().Ran})
	}
	if o.removed && len(e.touched) > 2*stateroom.MaxObjects {
		e.forgetUnshown()
	}
}

// forgetUnshown bounds what waits for an engine that has stopped while objects come and go.
func (e *Engine) forgetUnshown() {
	e.touched = slices.DeleteFunc(e.touched, func(id string) bool {
		_, exists := e.ownerOf(id)
		needless := !exists && !e.known[id].shown
		if needless {
			delete(e.known, id)
		}
		return needless
	})
}

func (e *Engine) hear(report *stateroom.Report) {
	for _, m := range report.Messages {
		if m.To == games.Everyone || m.To == e.seat && e.seat >= 0 {
			e.messages = append(e.messages, Message{m.From, m.Data})
		}
	}
	for _, d := range report.Denials {
		if d.Seat == e.seat {
			e.denied = append(e.denied, d.ID)
		}
	}
	e.warnOf(report.TooMany, "full", fmt.Sprintf("the room has %d objects", stateroom.MaxObjects))
	e.warnOf(report.TooLarge, "too_large", fmt.Sprintf("the objects would have over %d bytes in all", MaxWorldBytes))
	over := max(len(e.messages)-maxUnread, 0)
	e.messages, e.skipped = e.messages[over:], e.skipped+over
	e.denied = e.denied[max(len(e.denied)-maxUnread, 0):]
}

// warnOf names the limit at which the room refused this seat's objects, when other seats filled it first.
func (e *Engine) warnOf(refused []stateroom.Denial, code, cause string) {
	own := slices.DeleteFunc(slices.Clone(refused), func(d stateroom.Denial) bool { return d.Seat != e.seat })
	if x := e.session(); len(own) > 0 && x != nil {
		e.replica.peer.Warn(x.ID, code, fmt.Sprintf("%q and %d more were refused: %s, which is the limit", own[0].ID, len(own)-1, cause))
	}
}

// Reread has the next Poll tell the whole world, as to a reader that has just started.
func (e *Engine) Reread() {
	e.unread = unread{known: map[string]*knowledge{}}
	for _, id := range slices.Sorted(maps.Keys(e.replica.byID)) {
		e.touch(id)
	}
}

// Poll returns what has happened since the last call.
func (e *Engine) Poll() News {
	e.pulse()
	r := e.replica
	news := News{Seat: e.seat, Messages: e.messages, Denied: e.denied, Skipped: e.skipped}
	news.Complete = r.directory != nil && r.awaited == 0 && (e.seat < 0 || e.idle || e.attended())
	for _, id := range e.touched {
		e.tellOf(id, &news)
	}
	e.touched, e.messages, e.denied, e.skipped = e.touched[:0], nil, nil, 0
	return news
}

func (e *Engine) tellOf(id string, news *News) {
	k := e.known[id]
	k.touched = false
	if d := e.draftByID[id]; d != nil && (d.spawnedBy != 0 || d.partedBy != 0) {
		return // It is told once the room agrees.
	}
	o, exists := e.view(id)
	if o.Mine && !k.owned {
		news.Gained = append(news.Gained, id)
	} else if !o.Mine && (k.owned || k.lost) {
		news.Lost = append(news.Lost, id)
	}
	if exists {
		news.Changed = append(news.Changed, o)
		*k = knowledge{shown: true, owned: o.Mine}
		return
	}
	if k.shown {
		news.Removed = append(news.Removed, id)
	}
	delete(e.known, id)
}

// Get returns an object, unless there is none or its first state has yet to come.
func (e *Engine) Get(id string) (Object, bool) {
	e.pulse()
	return e.view(id)
}

// All returns the objects in the order of their ids.
func (e *Engine) All() []Object {
	e.pulse()
	ids := slices.AppendSeq(slices.Collect(maps.Keys(e.replica.byID)), maps.Keys(e.draftByID))
	slices.Sort(ids)
	var all []Object
	for _, id := range slices.Compact(ids) {
		if o, ok := e.view(id); ok {
			all = append(all, o)
		}
	}
	return all
}

// view lays the engine's draft over the replica's state.
func (e *Engine) view(id string) (Object, bool) {
	owner, exists := e.ownerOf(id)
	o, d := e.replica.byID[id], e.draftByID[id]
	if o == nil || d != nil && d.spawnedBy != 0 {
		o = &object{Entry: stateroom.Entry{Priority: 1, Orphan: true}}
	}
	s := o.state
	if d != nil && d.data != nil && (owner == e.seat || d.partedBy != 0) {
		s.advance(version{s.grant, d.at}, d.data)
	}
	if !exists || !s.held() {
		return Object{}, false
	}
	if s.previousAt == 0 {
		s.previous, s.previousAt = s.data, s.at
	}
	k, now := e.known[id], e.replica.stamp()
	adopted := !o.Orphan && o.grant == o.Grant && e.attended()
	age := func(at int64) time.Duration { return time.Duration(max(now-at, 0)) * time.Millisecond }
	return Object{
		ID: id, Owner: owner, Mine: owner == e.seat && (adopted || k != nil && k.owned), Priority: o.Priority,
		Data: s.data, Age: age(s.at), Previous: s.previous, PreviousAge: age(s.previousAt),
	}, true
}
