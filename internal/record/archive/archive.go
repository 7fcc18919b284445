// Package archive writes down what rooms play: replays, results and saves. The
// tick only hands it bytes. What cannot be written waits and is tried again.
package archive

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beevik/ntp"
	"github.com/rs/zerolog"

	"github.com/understudy/understudy/internal/record/store"
)

const (
	// DefaultReplayBytes caps the folder of replays.
	DefaultReplayBytes = 256 << 20
	retryEvery         = time.Second
	// closeTime is how long an exit waits for the disk, and then for the database.
	closeTime = 3 * time.Second
)

// Config says where things are kept.
type Config struct {
	// Dir holds replays/ and pending/. With "" neither is written.
	Dir    string
	Source store.Source
	// ReplayBytes caps replays/. With 0 nothing is recorded.
	ReplayBytes int64
	// NTP, unless "", is a server whose time dates what is kept.
	NTP string
	Log zerolog.Logger
	// Warned: the user knows already that the folder is unusable.
	Warned bool
}

// An Archive serves every room of a node.
type Archive struct {
	cfg      Config
	offset   atomic.Int64 // NTP's time less the system's
	files    files
	database database

	mu       sync.Mutex
	troubles map[string]error // by what is failing
	warned   bool
}

// New returns at once; the database opens in the background.
func New(cfg Config) *Archive {
	k := &Archive{cfg: cfg, troubles: map[string]error{}, warned: cfg.Warned}
	k.files.archive, k.database.archive = k, k
	k.database.start(k.database.work, savePause)
	k.files.start(k.files.work, filePause)
	if cfg.NTP != "" {
		go k.askTime()
	}
	return k
}

// Close writes what waits. Close the node first. Results that the database
// will not take stay in pending/ for the next run.
func (k *Archive) Close() {
	k.files.stop()
	k.database.stop()
}

// Trouble returns why something cannot be written now, or nil.
func (k *Archive) Trouble() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, err := range k.troubles {
		return err
	}
	return nil
}

// Waiting counts the results that the database has yet to take.
func (k *Archive) Waiting() int {
	k.database.mu.Lock()
	defer k.database.mu.Unlock()
	return len(k.database.results)
}

// report warns once for a spell of trouble, however many things it breaks.
func (k *Archive) report(what string, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil {
		if !k.warned {
			k.cfg.Log.Warn().Msgf("%v; play goes on, and what waits is written once that is mended", err)
		}
		k.troubles[what], k.warned = err, true
	} else if k.troubles[what] != nil {
		delete(k.troubles, what)
		if k.warned = len(k.troubles) > 0; !k.warned {
			k.cfg.Log.Info().Msg("storage works again")
		}
	}
}

func (k *Archive) now() time.Time {
	return time.Now().Add(time.Duration(k.offset.Load())).UTC().Truncate(time.Millisecond)
}

func (k *Archive) askTime() {
	for first := true; ; first = false {
		answer, err := ntp.Query(k.cfg.NTP)
		if err == nil {
			err = answer.Validate()
		}
		if err == nil {
			k.offset.Store(int64(answer.ClockOffset))
		} else if first {
			k.cfg.Log.Warn().Err(err).Msgf("the time server %s gave no time, so dates are this machine's; check --ntp", k.cfg.NTP)
		}
		select {
		case <-time.After(time.Hour):
		case <-k.database.closing:
			return
		}
	}
}

// A worker runs a job when woken, again while it fails, and once more on stopping.
type worker struct {
	wakes, hurries chan struct{}
	closing, done  chan struct{}
	cancel         context.CancelFunc
}

// start runs the job at once. The pause between runs lets work gather.
func (w *worker) start(job func(ctx context.Context, last bool) (ok bool), pause time.Duration) {
	w.wakes, w.hurries = make(chan struct{}, 1), make(chan struct{}, 1)
	w.closing, w.done = make(chan struct{}), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	go func() {
		defer close(w.done)
		defer job(ctx, true)
		for {
			rest, hurries := pause, w.hurries
			if !job(ctx, false) {
				rest, hurries = retryEvery, nil
				w.wake()
			}
			select {
			case <-time.After(rest):
			case <-hurries:
			case <-w.closing:
				return
			}
			select {
			case <-w.wakes:
			case <-w.closing:
				return
			}
		}
	}()
}

func (w *worker) wake() { signal(w.wakes) }

// hurry also ends the pause, unless the job is failing.
func (w *worker) hurry() {
	signal(w.hurries)
	w.wake()
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *worker) stop() {
	close(w.closing)
	defer w.cancel()
	select {
	case <-w.done:
	case <-time.After(closeTime):
	}
}
