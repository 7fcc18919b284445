package store

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// An Export is a report whose matches are read one at a time, since all may not fit in memory.
type Export struct {
	// Report has no Matches.
	Report
	// HasTeams reports whether any of them was played in teams.
	HasTeams bool

	store *Store // nil if nothing has been stored
	game  string
	limit int
}

// OpenExport is ReadReport for all but the matches. Close it.
func OpenExport(ctx context.Context, source Source, game string, limit int) (*Export, error) {
	e := &Export{Report: Report{[]Standing{}, []Result{}, []Save{}, []Cuts{}, nil}, game: game, limit: limit}
	var err error
	if e.store, err = Read(ctx, source); err == nil {
		err = e.readSummaries(ctx)
	}
	if err != nil && !errors.Is(err, ErrEmpty) {
		e.Close()
		return nil, fmt.Errorf("the database %v cannot be read: %w", source, err)
	}
	return e, nil
}

func (e *Export) readSummaries(ctx context.Context) (err error) {
	s, most := e.store, e.limit
	if most <= 0 {
		most = math.MaxInt32
	}
	if e.Leaderboard, err = s.Leaderboard(ctx, e.game, e.limit); err != nil {
		return err
	}
	if e.Saved, err = s.Saves(ctx, e.game); err != nil {
		return err
	}
	if e.Cuts, err = s.Cuts(ctx, e.game); err != nil {
		return err
	}
	e.Saved, e.Cuts = e.Saved[:min(most, len(e.Saved))], e.Cuts[:min(most, len(e.Cuts))]
	if version, err := s.version(ctx, s.db); err != nil || version < versionWithTeams {
		return err
	}
	return s.db.QueryRowContext(ctx, `
		SELECT COUNT(*) > 0 FROM (SELECT id FROM matches WHERE ? = '' OR game = ? ORDER BY ended_ms DESC, id LIMIT ?) m
		JOIN players p ON p.match_id = m.id WHERE p.team <> 0`, e.game, e.game, most).Scan(&e.HasTeams)
}

// EachMatch hands over the matches, newest first.
func (e *Export) EachMatch(ctx context.Context, take func(Result) error) error {
	if e.store == nil {
		return nil
	}
	return e.store.eachResult(ctx, e.game, e.limit, take)
}

// Close frees the database.
func (e *Export) Close() {
	if e.store != nil {
		_ = e.store.Close()
	}
}
