package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// engines is what the checker knows of live objects.
type engines struct {
	// written has every state that was ever set, by object and hash.
	written map[writtenState]bool
	// told has the process that was told that it holds each ownership.
	told map[ownership]*Process
}

type writtenState struct {
	id   string
	hash uint64
}

type ownership struct {
	match         uint64
	branch        uint32
	handle, grant uint32
}

// An Engine is a process's game in a state room. Its use of the objects is checked.
type Engine struct {
	process *Process
	engine  *objects.Engine
	// World is built from the news alone.
	World    map[string]objects.Object
	complete bool
}

// Engine returns the process's, which starts on the first call. The process must be in the room.
func (p *Process) Engine() *Engine {
	if w := p.Machine.world; w.written == nil {
		w.engines = engines{map[writtenState]bool{}, map[ownership]*Process{}}
	}
	if p.engine == nil {
		p.RoomTime(p.Local())
		p.engine = &Engine{process: p, engine: p.Member.Engine(p.Session), World: map[string]objects.Object{}}
	}
	return p.engine
}

// Do makes calls, and lets the peer act on them.
func (e *Engine) Do(calls func(*objects.Engine) error) error {
	e.process.RoomTime(e.process.Local())
	defer e.process.step()
	return calls(e.engine)
}

// Set changes or spawns an object.
func (e *Engine) Set(id string, data []byte) error {
	e.process.Machine.world.written[writtenState{id, xxhash.Sum64(data)}] = true
	return e.Do(func(engine *objects.Engine) error { return engine.Set(id, data) })
}

// Poll returns the news, once it has seen that no state is torn and no object has two owners.
func (e *Engine) Poll() (news objects.News) {
	p, w := e.process, e.process.Machine.world
	p.RoomTime(p.Local())
	news = e.engine.Poll()
	e.complete = news.Complete
	for _, id := range news.Removed {
		delete(e.World, id)
	}
	for _, o := range news.Changed {
		if e.World[o.ID] = o; !w.written[writtenState{o.ID, xxhash.Sum64(o.Data)}] {
			w.Failf("%s shows a state of %q that nobody set", p.Machine.Name, o.ID)
		}
		if o.Mine {
			e.checkOwner(o)
		}
	}
	p.step()
	return news
}

func (e *Engine) checkOwner(o objects.Object) {
	p, w, state := e.process, e.process.Machine.world, e.process.State()
	entry := state.Timeline().Predicted().(*stateroom.Game).Find(o.ID)
	if entry == nil || entry.Seat != p.Session().Seat {
		w.Failf("%s is told that it owns %q, and the log says %+v", p.Machine.Name, o.ID, entry)
		return
	}
	held := ownership{state.Match.ID, state.Branch, entry.Handle, entry.Grant}
	if other := w.told[held]; other != nil && other != p {
		w.Failf("%s and %s are both told that they own %q", other.Machine.Name, p.Machine.Name, o.ID)
	}
	w.told[held] = p
}

// ObjectsDiffer says how the worlds of running processes on one branch differ, or returns "" if they do not.
func (w *World) ObjectsDiffer() string {
	firstOn := map[uint32]*Process{} // by branch
	for _, p := range w.Running() {
		e := p.Engine()
		first := cmp.Or(firstOn[p.State().Branch], p)
		firstOn[p.State().Branch] = first
		if p.State().HasObjects() && !p.State().Match.Over && p.Session() != nil && p.Session().Seat >= 0 && !e.complete {
			return p.Machine.Name + " still waits for objects"
		}
		all, theirs := e.engine.All(), first.Engine().World
		if len(all) != len(e.World) || len(all) != len(theirs) {
			return fmt.Sprintf("%s has %d objects and was told of %v; %s of %v",
				p.Machine.Name, len(all), slices.Sorted(maps.Keys(e.World)), first.Machine.Name, slices.Sorted(maps.Keys(theirs)))
		}
		for _, o := range all {
			for _, other := range []objects.Object{e.World[o.ID], theirs[o.ID]} {
				if o.Owner != other.Owner || o.Priority != other.Priority || !bytes.Equal(o.Data, other.Data) {
					return fmt.Sprintf("%q differs between %s and what it or %s was told", o.ID, p.Machine.Name, first.Machine.Name)
				}
			}
			if x := p.Session(); x != nil && x.Seat == o.Owner && !e.World[o.ID].Mine {
				return fmt.Sprintf("%s was not told that it owns %q", p.Machine.Name, o.ID)
			}
		}
	}
	return ""
}
