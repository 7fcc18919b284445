// Package workshop follows the folder of a game that is being written, and
// builds it again, with Go or npm, when its source changes.
package workshop

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/bundle"
)

const (
	lookEvery = 80 * time.Millisecond
	// maxEntries keeps a look at some vast folder short. A package has far fewer.
	maxEntries = 100_000
)

// A listing has the size and date of each file, by its path.
type listing map[string][2]int64

func (l listing) sources() listing {
	sources := maps.Clone(l)
	maps.DeleteFunc(sources, func(name string, _ [2]int64) bool { return !bundle.IsSource(name) })
	return sources
}

// A Folder is a package's.
type Folder struct {
	dir string
	// isProject: npm builds the package, into a folder of its own.
	isProject bool
	sums      map[string][sha256.Size]byte
	// failure is the last build's. It stands until the source changes.
	failure error
	// handled is what has been built and loaded, and latest what the last look found.
	handled, latest listing
}

// Open builds a folder, if it has source.
func Open(ctx context.Context, dir string) (*Folder, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%q is not a folder", dir)
	}
	f := &Folder{dir: dir, isProject: bundle.IsProject(os.DirFS(dir)), sums: map[string][sha256.Size]byte{}}
	f.latest = f.list()
	return f, f.update(ctx)
}

// Watch calls saved after each change, with any failure to build, until ctx ends.
func (f *Folder) Watch(ctx context.Context, saved func(error)) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if f.changed() {
			saved(f.update(ctx))
		}
	}
}

// changed waits for two looks to agree, since an editor or a bundler writes in several steps.
func (f *Folder) changed() bool {
	before := f.latest
	f.latest = f.list()
	if !maps.Equal(before, f.latest) || maps.Equal(f.handled, f.latest) {
		return false
	}
	if f.isProject && f.onlyRewritten() {
		f.handled = f.latest
		return false
	}
	return true
}

// onlyRewritten is true if the files that changed have what they had at their last change. A build that writes among its source would otherwise never end.
func (f *Folder) onlyRewritten() bool {
	same := len(f.latest) == len(f.handled)
	for name, stamp := range f.latest {
		if stamp != f.handled[name] {
			content, _ := os.ReadFile(filepath.Join(f.dir, name)) // The build says why not.
			sum := sha256.Sum256(content)
			same, f.sums[name] = same && f.sums[name] == sum, sum
		}
	}
	return same
}

func (f *Folder) update(ctx context.Context) error {
	sources := f.latest.sources()
	isProgram := slices.ContainsFunc(slices.Collect(maps.Keys(sources)), func(name string) bool { return path.Dir(name) == "." && path.Ext(name) == ".go" })
	changed := !maps.Equal(sources, f.handled.sources())
	f.handled = maps.Clone(f.latest)
	switch {
	case f.isProject:
		f.failure = buildProject(ctx, f.dir)
	case !isProgram:
		f.failure = nil
	case changed:
		f.failure = buildModule(ctx, f.dir)
		// What was saved during the build is still a change. The module is not.
		if built, exists := f.list()[bundle.ModuleFile]; exists {
			f.handled[bundle.ModuleFile] = built
		}
	}
	return f.failure
}

// list passes over what it cannot read: packing the folder says what is wrong with that.
func (f *Folder) list() listing {
	files, entries := listing{}, 0
	_ = fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case entries > maxEntries:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && (bundle.IsLitter(name) || f.isProject && name == bundle.BuiltFolder):
			return fs.SkipDir
		case !entry.IsDir() && !bundle.IsLitter(name):
			if info, err := entry.Info(); err == nil {
				files[name] = [2]int64{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil
	})
	inData := bundle.DataFolders(slices.Collect(maps.Keys(files))) // The room itself writes there.
	maps.DeleteFunc(files, func(name string, _ [2]int64) bool { return inData(name) })
	return files
}
