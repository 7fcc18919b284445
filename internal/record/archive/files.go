package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/record/replay"
)

const (
	filePause = 20 * time.Millisecond
	// maxBacklog bounds the bytes of replays that wait for a disk. Past it, recordings are cut short.
	maxBacklog = 64 << 20
	// maxReplays bounds the folder's files, as ReplayBytes does their size.
	maxReplays = 20_000
)

// files is the worker that writes to the data folder.
type files struct {
	worker
	archive *Archive

	mu      sync.Mutex
	tapes   []*tape // those with something to do
	backlog int
	results []unfiled
	filed   <-chan struct{} // closed once the latest result is in pending/, or overdue

	// These are the worker's own.
	adopted   bool
	untrimmed int64 // bytes written since the folder was last trimmed
	trimmedAt time.Time
}

// A tape is a replay's file. It is open only while being written, so 256 rooms hold no descriptors.
type tape struct {
	name string
	// Guarded by files.mu.
	unwritten   []byte
	queued, cut bool
	void        bool
	// The worker's own.
	size int64
}

func (f *files) append(t *tape, data []byte) {
	if len(data) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if t.cut = t.cut || f.backlog > maxBacklog; !t.cut {
		t.unwritten, f.backlog = append(t.unwritten, data...), f.backlog+len(data)
		f.queue(t)
	}
}

// markVoid renames a file that is complete but for what waits.
func (f *files) markVoid(t *tape) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t.void = true
	f.queue(t)
}

func (f *files) queue(t *tape) {
	if !t.queued {
		t.queued, f.tapes = true, append(f.tapes, t)
	}
	f.wake()
}

func (f *files) work(context.Context, bool) bool {
	if !f.adopted {
		f.adopted = true
		for _, result := range f.archive.pending() {
			f.archive.database.add(result)
		}
	}
	f.spoolResults()
	f.mu.Lock()
	tapes := f.tapes
	f.tapes = nil
	f.mu.Unlock()
	var failure error
	for _, t := range tapes {
		failure = cmp.Or(f.flush(t), failure)
	}
	if failure != nil {
		failure = fmt.Errorf("replays cannot be written: %w", failure)
	}
	f.archive.report("files", failure)
	if f.untrimmed > f.archive.cfg.ReplayBytes/32 || f.untrimmed > 0 && time.Since(f.trimmedAt) > time.Minute {
		f.trim()
	}
	return failure == nil
}

func (f *files) flush(t *tape) (err error) {
	f.mu.Lock()
	data, void := t.unwritten, t.void
	t.queued = false
	f.mu.Unlock()
	path := filepath.Join(f.archive.cfg.Dir, "replays", t.name)
	if err = writeAt(path, data, t.size); err == nil && void {
		err = os.Rename(path, strings.TrimSuffix(path, replay.Extension)+replay.VoidExtension)
	}
	// A file that the user or the cap has removed stays removed.
	if t.size > 0 && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		f.queue(t)
		return err
	}
	t.size, f.untrimmed = t.size+int64(len(data)), f.untrimmed+int64(len(data))
	t.unwritten, f.backlog = append([]byte(nil), t.unwritten[len(data):]...), f.backlog-len(data)
	return nil
}

// writeAt can be repeated after a write that a full disk cut short.
func writeAt(path string, data []byte, offset int64) error {
	flags := os.O_WRONLY
	if offset == 0 {
		flags |= os.O_CREATE
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, offset)
	return cmp.Or(err, file.Close())
}

// trim removes the replays that were written longest ago.
func (f *files) trim() {
	f.untrimmed, f.trimmedAt = 0, time.Now()
	dir := filepath.Join(f.archive.cfg.Dir, "replays")
	entries, _ := os.ReadDir(dir)
	var replays []fs.FileInfo
	for _, entry := range slices.Backward(entries) {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), replay.Extension) {
			replays = append(replays, info)
		}
	}
	slices.SortStableFunc(replays, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, info := range replays {
		if total += info.Size(); i >= maxReplays || i > 0 && total > f.archive.cfg.ReplayBytes {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
