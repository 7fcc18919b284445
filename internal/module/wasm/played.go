//go:build !wasip1

package wasm

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// Beyond these sizes the longest unused files are deleted. Modules that something names do not count.
	maxPlayedBytes = 256 << 20
	maxCacheBytes  = 512 << 20
	// A module this new is spared, since its match may have yet to be recorded.
	newForSparing = time.Minute

	pinExtension = ".keep"
)

func (l *Library) playedPath(digest string) string {
	return l.path("modules", "played", digest+".wasm")
}

// Pin keeps a module for good, for replays that lie outside the data folder.
func (l *Library) Pin(digest string) {
	if l.dataDir != "" && digest != "" {
		_ = os.WriteFile(l.playedPath(digest)+pinExtension, nil, 0o600) // Where it fails, the module was not stored either.
	}
}

// keep stores a module if it can. If not, it is fetched again next time.
func (l *Library) keep(digest string, source []byte) {
	if l.dataDir == "" {
		return
	}
	path, now := l.playedPath(digest), time.Now()
	if stored, err := readFile(path); err == nil && digestOf(stored) == digest {
		_ = os.Chtimes(path, now, now)
		return
	}
	// A torn file is harmless: it fails its hash.
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path, source, 0o600) == nil {
		l.trimPlayed(maxPlayedBytes)
		remove(beyond(maxCacheBytes, newestFirst(l.path("cache"))))
	}
}

// trimPlayed deletes only what is known to be needed by no save and no replay.
func (l *Library) trimPlayed(limit int64) {
	files := newestFirst(l.path("modules", "played"))
	if len(beyond(limit, files)) == 0 {
		return
	}
	var needed map[string]bool
	if l.Needed != nil {
		var err error
		if needed, err = l.Needed(); err != nil {
			return
		}
	} else if exists(l.path("replays")) || exists(l.path("results.db")) {
		return // A program that records shares the folder, and will trim it.
	}
	files = slices.DeleteFunc(files, func(f storedFile) bool {
		digest, isModule := strings.CutSuffix(f.Name(), ".wasm")
		return !isModule || needed[digest] || exists(f.path+pinExtension)
	})
	remove(slices.DeleteFunc(beyond(limit, files), func(f storedFile) bool { return time.Since(f.ModTime()) < newForSparing }))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

type storedFile struct {
	path string
	fs.FileInfo
}

func newestFirst(dir string) (files []storedFile) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, storedFile{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b storedFile) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// beyond returns the files that are left once the first have filled a size.
func beyond(limit int64, files []storedFile) []storedFile {
	for i, f := range files {
		if limit -= f.Size(); limit < 0 {
			return files[i:]
		}
	}
	return nil
}

func remove(files []storedFile) {
	for _, f := range files {
		_ = os.Remove(f.path)
	}
}
