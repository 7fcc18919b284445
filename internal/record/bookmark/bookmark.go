// Package bookmark keeps what a restarted peer needs to find its rooms again.
//
// Each room is a file, DATA/rooms/PEER/ID.json, which only its user may read:
//
//	{"version": 1, "id": "<16 hex digits>", "name": "...", "game": "...", "secret": "<base64>",
//	 "invitation": "<base64>", "locked": true, "members": [{"key": "<base64>", "addrs": ["<multiaddr>", ...]}, ...]}
//
// Members are the others, in rank order. Fields may be added within a version.
package bookmark

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	version      = 1
	maxFileBytes = 1 << 20
)

// A Bookmark is a room that this peer is in, or was in when it stopped.
type Bookmark struct {
	ID         uint64
	Name, Game string
	// Secret is what the password was turned into, or "" if this peer was given none.
	Secret string
	// Invitation and Locked are the room's. An earlier release wrote neither.
	Invitation string
	Locked     bool
	Members    []wire.Contact
	// Written is when its file last changed.
	Written time.Time
}

// Has reports whether a key was a member's.
func (b *Bookmark) Has(key string) bool {
	return slices.ContainsFunc(b.Members, func(c wire.Contact) bool { return c.Key == key })
}

// Pass returns what lets a key back in, or nil if the password must, or the room is open.
func (b *Bookmark) Pass(key string) []byte {
	if !b.Locked || b.Invitation == "" && b.Secret != "" && !b.HasBrowsers() {
		return nil
	}
	return room.Pass(b.Invitation, key) // If it is stale, the room still knows the key.
}

// HasBrowsers reports whether a member had no address, as only a browser has.
func (b *Bookmark) HasBrowsers() bool {
	return slices.ContainsFunc(b.Members, func(c wire.Contact) bool { return len(c.Addrs) == 0 })
}

type file struct {
	Version    int      `json:"version"`
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Game       string   `json:"game"`
	Secret     []byte   `json:"secret"`
	Invitation []byte   `json:"invitation,omitempty"`
	Locked     bool     `json:"locked,omitempty"`
	Members    []member `json:"members"`
}

type member struct {
	Key   []byte   `json:"key"`
	Addrs []string `json:"addrs"`
}

// Encode returns the file's bytes.
func (b *Bookmark) Encode() []byte {
	f := file{Version: version, ID: fmt.Sprintf("%016x", b.ID), Name: b.Name, Game: b.Game, Secret: []byte(b.Secret), Invitation: []byte(b.Invitation), Locked: b.Locked}
	for _, c := range b.Members {
		f.Members = append(f.Members, member{[]byte(c.Key), c.Addrs})
	}
	data, _ := json.Marshal(f) // It holds nothing that JSON lacks.
	return append(data, '\n')
}

// Parse reads a file's bytes. Its errors follow the file's name.
func Parse(data []byte) (Bookmark, error) {
	var f file
	damaged := errors.New("is damaged; delete it")
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &f)
	if f.Version > version {
		return Bookmark{}, errors.New("is from a later version of Understudy")
	}
	id, badID := strconv.ParseUint(f.ID, 16, 64)
	if err != nil || badID != nil || f.Version != version || len(f.Members) == 0 || len(f.Members) > wire.MaxMembers {
		return Bookmark{}, damaged
	}
	if max(len(f.Name), len(f.Game)) > wire.MaxText || len(f.Invitation) != 0 && len(f.Invitation) != room.InvitationSize {
		return Bookmark{}, damaged
	}
	b := Bookmark{ID: id, Name: f.Name, Game: f.Game, Secret: string(f.Secret), Invitation: string(f.Invitation), Locked: f.Locked || len(f.Secret) > 0}
	for _, m := range f.Members {
		if len(m.Key) == 0 || len(m.Key) > wire.MaxKey || len(m.Addrs) > wire.MaxAddrs {
			return Bookmark{}, damaged
		}
		b.Members = append(b.Members, wire.Contact{Key: string(m.Key), Addrs: m.Addrs})
	}
	return b, nil
}

// A Folder holds one peer's bookmarks.
type Folder string

// In returns a peer's folder. Peers that share a data folder each have their own.
func In(dataDir, peerID string) Folder { return Folder(filepath.Join(dataDir, "rooms", peerID)) }

func (dir Folder) path(id uint64) string {
	return filepath.Join(string(dir), fmt.Sprintf("%016x.json", id))
}

// Write replaces a room's file whole, or removes it if data is nil.
func (dir Folder) Write(id uint64, data []byte) error {
	path := dir.path(id)
	if data == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// List returns the bookmarks that can be read. The error names the others, which stay as they are.
func (dir Folder) List() (list []Bookmark, problems error) {
	entries, _ := os.ReadDir(string(dir)) // There is no folder before the first.
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		if b, err := read(filepath.Join(string(dir), entry.Name())); err != nil {
			problems = errors.Join(problems, err)
		} else {
			list = append(list, b)
		}
	}
	return list, problems
}

func read(path string) (Bookmark, error) {
	f, err := os.Open(path)
	if err != nil {
		return Bookmark{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes))
	if err != nil {
		return Bookmark{}, err
	}
	b, err := Parse(data)
	if err != nil {
		return b, fmt.Errorf("%s %w", path, err)
	}
	if info, err := f.Stat(); err == nil {
		b.Written = info.ModTime()
	}
	return b, nil
}
