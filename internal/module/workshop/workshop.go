// Package workshop follows the folder of a game that is being written, and
// rebuilds its module when its Go source changes.
package workshop

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/bundle"
)

const (
	lookEvery = 150 * time.Millisecond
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
	// handled is what has been built and loaded, and latest what the last look found.
	handled, latest listing
}

// Open builds a folder's module, if it has Go source.
func Open(ctx context.Context, dir string) (*Folder, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%q is not a folder", dir)
	}
	f := &Folder{dir: dir}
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
	return maps.Equal(before, f.latest) && !maps.Equal(f.handled, f.latest)
}

func (f *Folder) update(ctx context.Context) error {
	sources := f.latest.sources()
	isProgram := slices.ContainsFunc(slices.Collect(maps.Keys(sources)), func(name string) bool { return path.Dir(name) == "." && path.Ext(name) == ".go" })
	stale := isProgram && !maps.Equal(sources, f.handled.sources())
	f.handled = maps.Clone(f.latest)
	if !stale {
		return nil
	}
	// Without -trimpath, every player would get the names of the author's folders.
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", bundle.ModuleFile, ".")
	build.Dir = f.dir
	build.Env = append(build.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		complaints := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(out)), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
		return fmt.Errorf("the rules do not build: %s", append(complaints, err.Error())[0])
	}
	// What was saved during the build is still a change. The module is not.
	f.handled[bundle.ModuleFile] = f.list()[bundle.ModuleFile]
	return nil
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
		case entry.IsDir() && bundle.IsLitter(name):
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
