package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/serve/metrics"
	"github.com/understudy/understudy/node"
)

const (
	storeName = "results.db"
	// readTime bounds a wait for the database.
	readTime = 30 * time.Second
)

// storageFlags are those of a node that keeps what it plays.
type storageFlags struct {
	db, ntp, metrics string
	replayMB         int
}

func addDB(flags *pflag.FlagSet, dsn *string) {
	flags.StringVar(dsn, "db", "", "results and saves: a MySQL or MariaDB `DSN`, or a SQLite file (default: "+storeName+" in the data folder)")
}

func (f *storageFlags) addStorage(flags *pflag.FlagSet) {
	addDB(flags, &f.db)
	flags.IntVar(&f.replayMB, "replay-limit", archive.DefaultReplayBytes>>20, "the `MB` of replays to keep; 0 records none")
	flags.StringVar(&f.ntp, "ntp", "", "date results by this time `server` (default: this machine's clock)")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus /metrics and /healthz at `IP:PORT`")
}

func (a *app) source(dsn string) (store.Source, error) {
	if dsn == "" && a.storeFolder() == "" {
		return store.File(""), nil
	} else if dsn == "" {
		return store.File(filepath.Join(a.storeFolder(), storeName)), nil
	}
	source, err := store.ParseSource(dsn)
	if err != nil {
		return source, usageError{err}
	}
	return source, nil
}

// A keptNode is a node whose play is recorded.
type keptNode struct {
	*node.Node
	source  store.Source
	archive *archive.Archive
	metrics *metrics.Server // may be nil
}

func (a *app) openKept(nf *nodeFlags, f *storageFlags, pool node.Pool) (*keptNode, error) {
	source, err := a.source(f.db)
	if err != nil {
		return nil, err
	}
	if f.replayMB < 0 {
		return nil, usagef("replays cannot take %d MB; use --replay-limit from 0", f.replayMB)
	}
	cfg, err := a.nodeConfig(nf)
	if err != nil {
		return nil, err
	}
	a.database = &source
	n := &keptNode{source: source}
	if f.metrics != "" {
		_, port, _ := net.SplitHostPort(f.metrics)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return nil, usagef("%q is not an address; write --metrics IP:PORT, such as 127.0.0.1:9747", f.metrics)
		}
		if n.metrics, err = metrics.Listen(f.metrics); err != nil {
			return nil, err
		}
		cfg.Hooks.OnTick = n.metrics.OnTick
	}
	cfg.Hooks.Bookmarks, cfg.Hooks.PartyBookmarks = pool != nil, pool == nil
	// No room opens before this returns, and a node that fails to start touches no store.
	cfg.Hooks.Pool, cfg.Hooks.Journal = pool, func(r *node.Room) node.Journal { return n.archive.Journal(r) }
	if n.Node, err = node.New(cfg); err != nil {
		n.closeMetrics()
		return nil, err
	}
	n.archive = archive.New(archive.Config{
		Dir: a.storeFolder(), Source: source, ReplayBytes: int64(f.replayMB) << 20, NTP: f.ntp,
		Log: a.logs.With().Str("component", "store").Logger(), Warned: cfg.DataDir == "" && f.db == "",
	})
	if n.metrics != nil {
		n.metrics.Serve(n.Node, n.archive)
	}
	return n, nil
}

func (n *keptNode) closeMetrics() {
	if n.metrics != nil {
		n.metrics.Close()
	}
}

// closeKept leaves every room and writes what waits. A screen hides warnings, so one is repeated after it.
func (a *app) closeKept(n *keptNode) {
	n.closeMetrics()
	_ = n.Close()
	n.archive.Close()
	if err := n.archive.Trouble(); err != nil && a.logs.hid.Load() {
		a.say("warning: %v", err)
	}
}

// resumeFlags bring back a saved match.
type resumeFlags struct {
	resume bool
	match  string
}

func (f *resumeFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.resume, "resume", false, "bring back the latest unfinished match, of GAME if one is given")
	flags.StringVar(&f.match, "match", "", "resume the saved match whose `id` starts so; understudy stats lists them")
}

func (f *resumeFlags) wanted() bool { return f.resume || f.match != "" }

// resume returns the options of a room that carries on a saved match.
func (a *app) resume(ctx context.Context, f *resumeFlags, peer *peerFlags, n *node.Node, passwordGiven bool) (node.RoomConfig, error) {
	options, game := peer.host, ""
	if options.Game != "" {
		t, err := n.Game(options.Game)
		if err != nil {
			return options, usageError{err}
		}
		game = t.Name
	}
	source, err := a.source(peer.db)
	if err != nil {
		return options, err
	}
	save, err := a.findSave(ctx, source, game, strings.ToLower(f.match), n.ID())
	switch {
	case errors.Is(err, store.ErrEmpty):
		return options, fmt.Errorf("there is no such saved match to resume in %v; see understudy stats, or use the --data-dir or --db of a peer that played it", source)
	case err != nil:
		return options, fmt.Errorf("no match can be resumed from the database %v: %w", source, err)
	case save.Locked && !save.Private && !passwordGiven:
		return options, usagef(`the saved room had a password, which is not stored; give one with --password, or --password "" for none`)
	}
	return archive.Resume(n.Catalog(), save, options)
}

// findSave prefers a match in which this peer has a seat, since others may share the store.
func (a *app) findSave(ctx context.Context, source store.Source, game, prefix, self string) (store.Save, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	archive.Recover(ctx, a.storeFolder(), source) // A match that has ended loses its save.
	s, err := store.Read(ctx, source)
	if err != nil {
		return store.Save{}, err
	}
	defer s.Close()
	saves, err := s.Saves(ctx, game)
	if err != nil {
		return store.Save{}, err
	}
	if saves = slices.DeleteFunc(saves, func(save store.Save) bool { return !strings.HasPrefix(save.ID, prefix) }); len(saves) == 0 {
		return store.Save{}, store.ErrEmpty
	}
	own := slices.IndexFunc(saves, func(save store.Save) bool {
		return slices.ContainsFunc(save.Seats, func(seat store.Seat) bool { return seat.Kind == "player" && node.PeerID(string(seat.Owner)) == self })
	})
	return s.Load(ctx, saves[max(own, 0)].ID)
}
