package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/record/store"
)

// reportWait is how long news of a result waits for a slow disk.
const reportWait = 250 * time.Millisecond

// A result is a file in pending/ until the database has it, so that it
// outlives a process that ends while the database is down or slow.
type pendingFile struct {
	Version int `json:"version"`
	store.Result
}

// pendingPrefix keeps apart the results that are meant for different databases.
func (k *Archive) pendingPrefix() string {
	return fmt.Sprintf("%08x-", crc32.ChecksumIEEE([]byte(k.cfg.Source.String())))
}

func (k *Archive) pendingPath(id string) string {
	return filepath.Join(k.cfg.Dir, "pending", k.pendingPrefix()+id+".json")
}

func (f *files) addResult(result store.Result) {
	f.mu.Lock()
	defer f.mu.Unlock()
	ctx, filed := context.WithTimeout(context.Background(), reportWait)
	f.results, f.filed = append(f.results, unfiled{result, filed}), ctx.Done()
	f.hurry()
}

type unfiled struct {
	store.Result
	filed context.CancelFunc
}

// Reporter returns a writer that tells of no result before a kill would spare it.
func (k *Archive) Reporter(w io.Writer) io.Writer { return reporter{w, &k.files} }

type reporter struct {
	io.Writer
	files *files
}

func (r reporter) Write(data []byte) (int, error) {
	r.files.mu.Lock()
	filed := r.files.filed
	r.files.mu.Unlock()
	if filed != nil {
		<-filed
	}
	return r.Writer.Write(data)
}

// spoolResults hands results to the database's worker, whether or not the folder takes them.
func (f *files) spoolResults() {
	f.mu.Lock()
	results := f.results
	f.results = nil
	f.mu.Unlock()
	k := f.archive
	for _, result := range results {
		if k.cfg.Dir != "" {
			data, _ := json.Marshal(pendingFile{1, result.Result}) // It holds nothing that JSON lacks.
			path := k.pendingPath(result.ID)
			draft := fmt.Sprintf("%s.%d", path, os.Getpid())
			if writeAt(draft, data, 0) != nil || os.Rename(draft, path) != nil {
				_ = os.Remove(draft)
			}
		}
		result.filed()
		k.database.add(result.Result)
	}
}

// Recover stores the results that an ended process left in dir, so that a reader
// misses none. It makes no store. What fails stays for the next time.
func Recover(ctx context.Context, dir string, source store.Source) {
	k := &Archive{cfg: Config{Dir: dir, Source: source}}
	results := k.pending()
	if len(results) == 0 {
		return
	}
	s, err := store.Read(ctx, source)
	if err != nil {
		return
	}
	defer s.Close()
	for batch := range slices.Chunk(results, maxBatch) {
		if k.commit(ctx, s, batch) != nil {
			return
		}
	}
}

// commit moves results from pending/ to a store.
func (k *Archive) commit(ctx context.Context, s *store.Store, results []store.Result) error {
	if err := s.Add(ctx, results...); err != nil || k.cfg.Dir == "" {
		return err
	}
	for _, result := range results {
		_ = os.Remove(k.pendingPath(result.ID))
	}
	return nil
}

// pending reads the results that wait for this database, oldest first.
func (k *Archive) pending() []store.Result {
	if k.cfg.Dir == "" {
		return nil
	}
	dir := filepath.Join(k.cfg.Dir, "pending")
	entries, _ := os.ReadDir(dir)
	var results []store.Result
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), k.pendingPrefix()) {
			continue
		}
		var file pendingFile
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil && json.Unmarshal(data, &file) == nil && file.Version == 1 && entry.Name() == filepath.Base(k.pendingPath(file.ID)) {
			results = append(results, file.Result)
		}
	}
	slices.SortFunc(results, func(a, b store.Result) int { return a.Ended.Compare(b.Ended) })
	return results
}
