package arena

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/understudy/understudy/internal/ai/contestant"
)

const (
	programsName    = "programs.json"
	programsVersion = 1
	// output stands for the hash of a file that a player writes.
	output = "output"
)

// ErrChanged refuses to mix the results of two builds.
var ErrChanged = errors.New("has changed since this tournament began, and its results are the old build's")

// programs sees to it that a tournament's players stay the same programs, within a run and across runs.
type programs struct {
	mu   sync.Mutex
	path string
	kept struct {
		Version int `json:"version"`
		// Hashes is by a player's name and a word of its command, or by what else was hashed.
		Hashes map[string]string `json:"hashes"`
	}
	watched map[string]watchedFile
}

type watchedFile struct {
	contestant.File
	fs.FileInfo
}

// openPrograms compares the players' files and the game's module with those of any games that were played.
func (t *Tournament) openPrograms(resumed bool) (*programs, error) {
	p := &programs{path: filepath.Join(t.folder.dir, programsName), watched: map[string]watchedFile{}}
	text, err := os.ReadFile(p.path)
	if err == nil && (json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &p.kept) != nil || p.kept.Version != programsVersion) {
		return nil, fmt.Errorf("%s is damaged, or from a newer version of understudy; use another --out", p.path)
	}
	unhashed := resumed && err != nil
	if !resumed || p.kept.Hashes == nil {
		p.kept.Version, p.kept.Hashes = programsVersion, map[string]string{}
	}
	hashes := map[string]string{"the game's module": t.Digest}
	for _, spec := range t.Players {
		for _, file := range spec.Files() {
			name := spec.Name + "'s " + file.Word
			info, err := os.Stat(file.Path)
			if err != nil || p.kept.Hashes[name] == output {
				continue
			}
			if unhashed && t.folder.isOlderThan(file, info) {
				return nil, fmt.Errorf("%s %w", name, ErrChanged)
			}
			p.watched[name], hashes[name] = watchedFile{file, info}, hashFiles(file)
		}
	}
	return p, p.admit(hashes)
}

// isOlderThan is for the results of earlier releases, which kept no hashes.
// This program is excused: it is sure to be newer than they are.
func (f *folder) isOlderThan(file contestant.File, info fs.FileInfo) bool {
	self, _ := os.Executable()
	own, _ := os.Stat(self)
	return file.IsCode && info.ModTime().After(f.writtenAt) && !os.SameFile(own, info)
}

// hashFiles skips what it cannot read: a program may be only executable.
func hashFiles(files ...contestant.File) string {
	sum := sha256.New()
	for _, file := range files {
		if from, err := os.Open(file.Path); err == nil {
			_, _ = io.Copy(sum, from)
			_ = from.Close()
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// admit keeps hashes, unless one differs from the one that is kept.
func (p *programs) admit(hashes map[string]string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	known := len(p.kept.Hashes)
	for name, hash := range hashes {
		if before, kept := p.kept.Hashes[name]; kept && before != hash {
			return fmt.Errorf("%s %w", name, ErrChanged)
		}
	}
	if maps.Copy(p.kept.Hashes, hashes); len(p.kept.Hashes) == known {
		return nil
	}
	return p.write()
}

// check follows each game. Code that has changed voids it. Any other file is taken for the player's own output.
func (p *programs) check() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, w := range p.watched {
		info, err := os.Stat(w.Path)
		switch {
		case err == nil && info.Size() == w.Size() && info.ModTime().Equal(w.ModTime()):
		case err == nil && hashFiles(w.File) == p.kept.Hashes[name]:
			p.watched[name] = watchedFile{w.File, info}
		case w.IsCode:
			return fmt.Errorf("%s %w", name, ErrChanged)
		default:
			delete(p.watched, name)
			p.kept.Hashes[name] = output
			if err := p.write(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *programs) write() error {
	text, _ := json.MarshalIndent(p.kept, "", "\t") // It is only text.
	if err := os.WriteFile(p.path+".new", append(text, '\n'), 0o644); err != nil {
		return err
	}
	return os.Rename(p.path+".new", p.path)
}
