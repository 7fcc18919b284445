package arena

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	resultsName    = "results.jsonl"
	resultsFormat  = "understudy-arena"
	resultsVersion = 1
	maxResultBytes = 1 << 30
)

var errNotResults = errors.New("it is not a tournament's results; use another --out")

// A folder holds results.jsonl, which is a header and then an Outcome on each
// line; programs.json; and games/, with each game's records and logs.
type folder struct {
	mu        sync.Mutex
	dir       string
	lock      *flock.Flock
	results   *os.File
	writtenAt time.Time // of the results, as this run found them
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Rules   *Rules `json:"tournament"`
}

// Fingerprint is the same for tournaments of which one can resume the other.
func (r *Rules) Fingerprint() string {
	text, _ := json.Marshal(r)
	return fmt.Sprintf("%.6x", sha256.Sum256(text))
}

func openFolder(dir string, rules *Rules) (f *folder, earlier []Outcome, err error) {
	if err := os.MkdirAll(filepath.Join(dir, "games"), 0o755); err != nil {
		return nil, nil, fmt.Errorf("the tournament's folder cannot be made: %w; use another --out", err)
	}
	f = &folder{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := f.lock.TryLock(); !locked {
		return nil, nil, errors.Join(err, fmt.Errorf("another arena is using %s; use another --out", dir))
	}
	if f.results, err = os.OpenFile(filepath.Join(dir, resultsName), os.O_RDWR|os.O_CREATE, 0o644); err == nil {
		earlier, err = f.resume(rules)
	}
	if err != nil {
		f.close()
		return nil, nil, fmt.Errorf("%s: %w", filepath.Join(dir, resultsName), err)
	}
	return f, earlier, nil
}

func (f *folder) resume(rules *Rules) ([]Outcome, error) {
	text, err := io.ReadAll(io.LimitReader(f.results, maxResultBytes))
	if err != nil {
		return nil, err
	}
	earlier, whole, err := parseResults(text, rules)
	if err != nil {
		return nil, err
	}
	if info, err := f.results.Stat(); err == nil {
		f.writtenAt = info.ModTime()
	}
	if _, err := f.results.Seek(int64(whole), io.SeekStart); err != nil {
		return nil, err
	}
	if whole < len(text) {
		err = f.results.Truncate(int64(whole))
	}
	if err != nil || whole > 0 {
		return earlier, err
	}
	return nil, json.NewEncoder(f.results).Encode(header{resultsFormat, resultsVersion, rules})
}

// parseResults also returns how many bytes are whole lines: a crash may have cut the last.
func parseResults(text []byte, rules *Rules) (outcomes []Outcome, whole int, err error) {
	whole = bytes.LastIndexByte(text, '\n') + 1
	var head header
	for i, line := range bytes.Split(bytes.TrimPrefix(text[:whole], []byte("\uFEFF")), []byte("\n")) {
		var o Outcome
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case head.Rules != nil:
			if json.Unmarshal(line, &o) != nil || !o.complete() {
				return nil, 0, fmt.Errorf("line %d is damaged; delete it to play that game again", i+1)
			}
			outcomes = append(outcomes, o)
		case json.Unmarshal(line, &head) != nil && head.Version <= resultsVersion, head.Format != resultsFormat:
			return nil, 0, errNotResults
		case head.Version > resultsVersion:
			return nil, 0, errors.New("it is from a newer version of understudy")
		case head.Rules == nil || head.Rules.Fingerprint() != rules.Fingerprint():
			return nil, 0, errors.New("it is of another tournament, with other players or settings; use another --out")
		}
	}
	if head.Rules != nil {
		return outcomes, whole, nil
	}
	const start = `{"format":"` + resultsFormat
	if cut := strings.Trim(string(text[whole:]), "\x00\uFEFF \r"); !strings.HasPrefix(cut, start) && !strings.HasPrefix(start, cut) {
		return nil, 0, errNotResults
	}
	return nil, 0, nil
}

func (f *folder) gamePath(number int, suffix string) string {
	return filepath.Join(f.dir, "games", fmt.Sprintf("%05d%s", number+1, suffix))
}

func (f *folder) openLog(number, seat int) (io.WriteCloser, error) {
	name := fmt.Sprint("seat", seat+1)
	if seat < 2 {
		name = [...]string{"first", "second"}[seat]
	}
	return os.Create(f.gamePath(number, "-"+name+".log"))
}

// keep writes the result last, so that a game which is listed has its records.
func (f *folder) keep(o Outcome, files records) error {
	for extension, data := range files {
		if err := os.WriteFile(f.gamePath(o.Number, extension), data, 0o644); err != nil {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return json.NewEncoder(f.results).Encode(o)
}

func (f *folder) close() {
	if f.results != nil {
		_ = f.results.Sync()
		_ = f.results.Close()
	}
	_ = f.lock.Unlock()
}
