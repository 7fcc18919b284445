package node

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/record/bookmark"
)

// answerTime is how long a bookmarked room is believed in while no member answers.
const answerTime = 2 * time.Second

// Bookmarks returns the rooms that this peer was in when it last stopped.
func (n *Node) Bookmarks() []bookmark.Bookmark {
	if n.cfg.DataDir == "" {
		return nil
	}
	list, err := bookmark.In(n.cfg.DataDir, n.ID()).List()
	if err != nil {
		n.cfg.Log.Warn().Err(err).Msg("a room cannot be rejoined")
	}
	return list
}

// Rejoin starts to join a bookmarked room, and does not wait: the room is later
// Entered or, if no member answers, Done. Then its bookmark is removed.
func (n *Node) Rejoin(b bookmark.Bookmark, player Player) (*Room, error) {
	r := newRoom(n, b.ID, player, b.Secret)
	r.rejoining = &rejoining{Bookmark: b, since: time.Now()}
	if r.marker != nil {
		r.marker.wanted = b.Encode()
		r.marker.written, r.marker.hasBrowsers = r.marker.wanted, b.HasBrowsers()
	}
	return n.startRoom(r, func(cfg member.Config, journal member.Listener) (*member.Member, error) {
		return member.Join(cfg, journal, n.local(), b.ID, b.Pass(cfg.Key), slices.Clone(b.Members)), nil
	})
}

// rejoining lets a room that is not entered yet pass on the members who come back through this peer.
type rejoining struct {
	bookmark.Bookmark
	since time.Time
	// answered: some member is still in the room.
	answered atomic.Bool
}

// Expects reports whether the room is still being rejoined, may be alive, and had a member with this key.
func (r *Room) Expects(key string) bool {
	j := r.rejoining
	return j != nil && !r.Entered() && r.Err() == nil && j.Has(key) && (j.answered.Load() || time.Since(j.since) < answerTime)
}

// offerRejoined answers a probe once the room is known to be alive. The asker repeats it until then.
func (n *Node) offerRejoined(r *Room, to string, info *wire.Info) {
	if j := r.rejoining; j != nil && j.answered.Load() {
		info.Rooms = []wire.Listing{{ID: j.ID, Name: j.Name, Game: j.Game, Locked: j.Locked}}
		n.send(to, wire.Encode(wire.Header{}, info))
	}
}

func (r *Room) receiveWhileRejoining(from string, packet []byte) {
	j := r.rejoining
	switch header, _, err := wire.Split(packet); {
	case err != nil || !j.Has(from):
	case header.Kind != wire.KindJoin:
		j.answered.Store(true)
	default:
		others := slices.DeleteFunc(slices.Clone(j.Members), func(c wire.Contact) bool { return c.Key == from || len(c.Addrs) == 0 }) // No page may be shown a password.
		r.node.send(from, wire.Encode(wire.Header{Room: header.Room}, &wire.Redirect{Contacts: others[:min(len(others), wire.MaxRedirect)]}))
	}
}

// forgetsBookmark reports whether a room that has ended is not worth finding again. The node's lock is held.
func (r *Room) forgetsBookmark() bool {
	switch m := r.marker; {
	case m == nil:
		return false
	case m.serves:
		return !r.node.closed // A node that is closing may be about to restart.
	default:
		// A slow phone may call, and then take too long to link.
		return !m.hasBrowsers || !r.node.closed && r.Entered()
	}
}

// A marker keeps a room's bookmark current. It listens on the tick, and writes beside it.
type marker struct {
	folder   bookmark.Folder
	id       uint64
	self     string
	password string
	log      zerolog.Logger
	// serves is false for a player's room, whose bookmark outlasts a clean exit only if it has browsers.
	serves bool
	// former are the members of a reopened room's last run, who may still be playing.
	former []wire.Contact
	// invitation is the last that the tick has seen.
	invitation  string
	hasBrowsers bool

	mu     sync.Mutex
	wanted []byte // nil for no file

	writing sync.Mutex
	written []byte
	warned  bool
}

func (n *Node) newMarker(id uint64, password string) *marker {
	if !n.cfg.Hooks.Bookmarks && !n.cfg.Hooks.PartyBookmarks || n.cfg.DataDir == "" {
		return nil
	}
	return &marker{folder: bookmark.In(n.cfg.DataDir, n.ID()), id: id, password: password, self: n.endpoint().Key(), log: n.cfg.Log, serves: n.cfg.Hooks.Bookmarks}
}

func (m *marker) Loaded(state *room.State) {
	m.invitation = state.Invitation
	b := bookmark.Bookmark{ID: state.ID, Name: state.Name, Game: state.Game.Name, Secret: m.password, Invitation: state.Invitation, Locked: state.Locked()}
	for _, member := range state.Members {
		if member.Key != m.self && member.Leaving == room.Staying {
			b.Members = append(b.Members, member.Contact)
		}
	}
	if state.Branch&room.Reopened != 0 {
		b.Members = append(b.Members, slices.DeleteFunc(slices.Clone(m.former), func(c wire.Contact) bool { return b.Has(c.Key) })...)
		b.Members = b.Members[:min(len(b.Members), room.MaxMembers)]
	}
	var data []byte
	ofAWorld := state.Stewarded || state.Game.Regions != ""
	if len(b.Members) > 0 && (m.serves || !ofAWorld) || b.HasBrowsers() {
		data = b.Encode()
	}
	if m.hasBrowsers = b.HasBrowsers(); m.set(data) {
		go m.write()
	}
}

func (m *marker) Applied(state *room.State, _ *wire.Frame, applied *room.Applied) {
	if applied.Reordered || applied.Started || state.Invitation != m.invitation {
		m.Loaded(state)
	}
}

func (m *marker) set(data []byte) (changed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	changed = !bytes.Equal(m.wanted, data)
	m.wanted = data
	return changed
}

func (m *marker) write() {
	m.writing.Lock()
	defer m.writing.Unlock()
	m.mu.Lock()
	data := m.wanted
	m.mu.Unlock()
	if bytes.Equal(data, m.written) {
		return
	}
	if err := m.folder.Write(m.id, data); err == nil {
		m.written = data
	} else if !m.warned {
		m.warned = true
		m.log.Warn().Err(err).Msg("a room's bookmark cannot be written, so a restart would not rejoin it")
	}
}
