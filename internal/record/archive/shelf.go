package archive

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/understudy/understudy/internal/record/replay"
)

// idInName is how much of a match's id is in the name of its replay.
const idInName = 8

// A Shelf is the replays of a data folder, as they were when it was listed.
type Shelf struct {
	paths map[string][]string // by the start of a match's id, oldest first
}

// ListReplays reads only names. A folder that is not there has none.
func ListReplays(dataDir string) Shelf {
	shelf, dir := Shelf{map[string][]string{}}, filepath.Join(dataDir, "replays")
	if dataDir == "" {
		return shelf
	}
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

// Open returns a match's replay. Of one in several files, it is the last.
func (s Shelf) Open(match string) (*replay.Replay, error) {
	paths := s.named(match)
	for i := len(paths) - 1; i >= 0; i-- {
		if r, err := replay.Open(paths[i]); err == nil && r.Match == match {
			return r, nil
		}
	}
	return nil, fmt.Errorf("the replay of match %.32q: %w", match, fs.ErrNotExist)
}
