package archive

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
)

// idInName is how much of a match's id is in the name of its replay.
const idInName = 8

// A Shelf is the replays of a data folder, as they were when it was listed.
type Shelf struct {
	paths map[string][]string // by the start of a match's id, oldest first
}

// maxJoinedBytes bounds the earlier files that are put before a replay.
const maxJoinedBytes = 128 << 20

// ListReplays reads only names. A folder that is not there has none.
func ListReplays(dataDir string) Shelf {
	if dataDir == "" {
		return Shelf{}
	}
	return listFolder(filepath.Join(dataDir, "replays"))
}

func listFolder(dir string) Shelf {
	shelf := Shelf{map[string][]string{}}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if words := strings.Split(entry.Name(), "-"); len(words) > 2 && strings.HasSuffix(entry.Name(), replay.Extension) {
			id := words[len(words)-2]
			shelf.paths[id] = append(shelf.paths[id], filepath.Join(dir, entry.Name()))
		}
	}
	return shelf
}

func (s Shelf) named(match string) []string { return s.paths[match[:min(len(match), idInName)]] }

// Has reports whether a file is named after a match.
func (s Shelf) Has(match string) bool { return len(s.named(match)) > 0 }

// Date returns when the last file of a match was begun, which is the date that Open gives.
func (s Shelf) Date(match string) (date time.Time, ok bool) {
	if paths := s.named(match); len(paths) > 0 {
		name := filepath.Base(paths[len(paths)-1])
		date, err := time.Parse(dateInName, name[:min(len(name), len(dateInName))])
		return date, err == nil
	}
	return date, false
}

// Open returns a match's replay.
func (s Shelf) Open(match string) (*replay.Replay, error) {
	for _, path := range slices.Backward(s.named(match)) {
		if r, err := replay.Open(path); err == nil && r.Match == match {
			s.complete(r)
			return r, nil
		}
	}
	return nil, fmt.Errorf("the replay of match %.32q: %w", match, fs.ErrNotExist)
}

// OpenReplay reads a file, and the earlier files of its match that lie beside it.
func OpenReplay(path string) (*replay.Replay, error) {
	r, err := replay.Open(path)
	if err == nil && r.FirstTick > 0 {
		listFolder(filepath.Dir(path)).complete(r)
	}
	return r, err
}

// complete goes back through a match's files, each time to the latest that began earlier.
func (s Shelf) complete(r *replay.Replay) {
	date, space := r.Date, int64(maxJoinedBytes)
	for _, path := range slices.Backward(s.named(r.Match)) {
		info, err := os.Stat(path)
		if err != nil || r.FirstTick == 0 || info.Size() > space {
			continue
		}
		earlier, err := replay.Open(path)
		if err != nil || store.Original(earlier.Match) != store.Original(r.Match) || earlier.Void && !r.Void {
			continue
		}
		if earlier.FirstTick < r.FirstTick && !earlier.Date.After(date) {
			r.Prepend(earlier)
			date, space = earlier.Date, space-info.Size()
		}
	}
}
