package archive

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/record/store"
)

const (
	savePause = 100 * time.Millisecond
	// maxWaiting bounds the results in memory. Those past it wait in pending/ for the next run.
	maxWaiting = 10_000
	// maxBatch keeps a transaction short, since other processes wait for it.
	maxBatch   = 256
	writeLimit = 30 * time.Second
)

// database is the worker that writes to the store.
type database struct {
	worker
	archive *Archive
	store   *store.Store // the worker's own; nil while it is not open

	mu      sync.Mutex
	results []store.Result
	saves   map[string]*store.Save // the latest of each match
	errands []errand
}

// An errand is any other work for the store, done in order.
type errand func(context.Context, *store.Store) error

func (d *database) change(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
	d.wake()
}

func (d *database) add(result store.Result) {
	d.change(func() {
		if delete(d.saves, result.ID); len(d.results) < maxWaiting {
			d.results = append(d.results, result)
		}
	})
	d.hurry()
}

func (d *database) save(save *store.Save) {
	d.change(func() {
		if d.saves == nil {
			d.saves = map[string]*store.Save{}
		}
		if len(d.saves) < 2*maxBatch || d.saves[save.ID] != nil {
			d.saves[save.ID] = save
		}
	})
}

func (d *database) send(e errand) {
	d.change(func() {
		if len(d.errands) < maxWaiting {
			d.errands = append(d.errands, e)
		}
	})
}

// forget drops a match's save, whether that waits here or is stored.
func (d *database) forget(id string, drop func(*store.Store, context.Context, string) error) {
	d.change(func() { delete(d.saves, id) })
	d.send(func(ctx context.Context, s *store.Store) error { return drop(s, ctx, id) })
}

// askOutcome calls ended if the store has a result of the match.
func (d *database) askOutcome(id string, ended func(outcome string)) {
	d.send(func(ctx context.Context, s *store.Store) error {
		outcome, err := s.Outcome(ctx, id)
		if outcome != "" {
			ended(outcome)
		}
		return err
	})
	d.hurry()
}

func (d *database) work(ctx context.Context, last bool) bool {
	ctx, cancel := context.WithTimeout(ctx, writeLimit)
	defer cancel()
	var err error
	if d.store == nil {
		d.store, err = store.Open(ctx, d.archive.cfg.Source)
	}
	if err == nil {
		err = d.write(ctx)
	}
	if d.store != nil && (err != nil || last) {
		_ = d.store.Close()
		d.store = nil
	}
	if err != nil {
		err = fmt.Errorf("the database %v cannot be written: %w", d.archive.cfg.Source, err)
	}
	d.archive.report("database", err)
	return err == nil
}

// write takes each thing off its list only once it is stored. Results go first,
// so that a save too large for the server cannot hold them up.
func (d *database) write(ctx context.Context) error {
	d.mu.Lock()
	results, errands, saves := slices.Clone(d.results), slices.Clone(d.errands), maps.Clone(d.saves)
	d.mu.Unlock()
	locked := func(do func()) {
		d.mu.Lock()
		defer d.mu.Unlock()
		do()
	}
	for batch := range slices.Chunk(results, maxBatch) {
		if err := d.archive.commit(ctx, d.store, batch); err != nil {
			return err
		}
		locked(func() { d.results = slices.Delete(d.results, 0, len(batch)) })
	}
	for _, do := range errands {
		if err := do(ctx, d.store); err != nil {
			return err
		}
		locked(func() { d.errands = d.errands[1:] })
	}
	var failure error
	for _, batch := range batches(saves) {
		if err := d.store.Save(ctx, batch...); err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		locked(func() {
			for _, save := range batch {
				if d.saves[save.ID] == saves[save.ID] {
					delete(d.saves, save.ID)
				}
			}
		})
	}
	return failure
}

// batches puts small saves together, and each large one by itself.
func batches(saves map[string]*store.Save) [][]store.Save {
	var small []store.Save
	var large [][]store.Save
	for _, save := range saves {
		if len(save.State) < 1<<20 {
			small = append(small, *save)
		} else {
			large = append(large, []store.Save{*save})
		}
	}
	return append(slices.Collect(slices.Chunk(small, maxBatch)), large...)
}
