package live

import (
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// chunkWait is how long one member has to send a chunk before the next is asked.
const chunkWait = 3 * time.Second

// fetches are the modules on their way here.
type fetches struct {
	fetchMu sync.Mutex
	chunks  map[string]chan *wire.ModuleChunk // by digest
}

// fetch gets a module from the members in turn. The peer asks again each second
// while it lacks one, so giving up here is not final.
func (n *Node) fetch(r *Room, ref room.GameRef, members []string) {
	chunks := make(chan *wire.ModuleChunk, 4)
	n.fetchMu.Lock()
	_, busy := n.chunks[ref.Digest]
	if !busy {
		if n.chunks == nil {
			n.chunks = map[string]chan *wire.ModuleChunk{}
		}
		n.chunks[ref.Digest] = chunks
	}
	n.fetchMu.Unlock()
	if busy {
		return
	}
	defer func() {
		n.fetchMu.Lock()
		defer n.fetchMu.Unlock()
		delete(n.chunks, ref.Digest)
		r.setProgress(Progress{})
	}()
	stored, err := n.cfg.Modules.Load(ref.Digest)
	if !stored && err == nil {
		if module := n.download(r, ref, members, chunks); module != nil {
			err = n.cfg.Modules.Add(ref.Digest, module)
		}
	}
	if err != nil {
		r.abort(errorf("game", "the room's game cannot be loaded: %v", err))
	}
}

func (n *Node) download(r *Room, ref room.GameRef, members []string, chunks <-chan *wire.ModuleChunk) []byte {
	var module []byte
	for len(members) > 0 {
		n.expect(members[0])
		n.send(members[0], wire.Encode(wire.Header{Room: room.Tag(r.id)}, &wire.ModuleQuery{Digest: ref.Digest, Offset: len(module)}))
		select {
		case chunk := <-chunks:
			if len(chunk.Data) == 0 {
				members = members[1:]
			} else if chunk.Offset == len(module) {
				module = append(module, chunk.Data...)
				r.setProgress(Progress{Game: ref.Name, Have: len(module), Total: chunk.Total})
				if len(module) >= chunk.Total {
					return module
				}
			}
		case <-time.After(chunkWait):
			members = members[1:]
		case <-r.done:
			return nil
		}
	}
	return nil
}

func (n *Node) onChunk(from string, chunk *wire.ModuleChunk) {
	if n.maxMessage(from) < wire.MaxModule {
		return // We did not ask it.
	}
	n.fetchMu.Lock()
	defer n.fetchMu.Unlock()
	select {
	case n.chunks[chunk.Digest] <- chunk:
	default:
	}
}

// onModuleQuery serves the room's own game, to its members only.
func (n *Node) onModuleQuery(from string, r *Room, query *wire.ModuleQuery) {
	allowed := false
	if r != nil && n.cfg.Modules != nil {
		r.read(func(time.Duration) {
			p := r.peer
			allowed = p.State().MemberByKey(from) != nil && p.State().Game.Digest == query.Digest
		})
	}
	chunk := wire.ModuleChunk{ModuleQuery: *query}
	if allowed {
		module := n.cfg.Modules.Bytes(query.Digest)
		chunk.Total = len(module)
		chunk.Data = module[min(query.Offset, len(module)):min(query.Offset+wire.MaxChunk, len(module))]
	}
	n.send(from, wire.Encode(wire.Header{}, &chunk))
}
