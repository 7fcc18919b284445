package store

import (
	"context"
	"database/sql"
)

// RatingChanges has what matches did to their players' ratings, by id and seat. Earlier releases kept none.
type RatingChanges map[string]map[int]float64

func (s *Store) ratingChanges(ctx context.Context, matches []Result) (RatingChanges, error) {
	version, err := s.version(ctx, s.db)
	if err != nil || version < versionWithChanges || len(matches) == 0 {
		return nil, err
	}
	changes, oldest := RatingChanges{}, matches[len(matches)-1].Ended.UnixMilli()
	return changes, each(s.db.QueryContext(ctx, `
		SELECT c.match_id, c.seat, c.points FROM matches m JOIN rating_changes c ON c.match_id = m.id WHERE m.ended_ms >= ?`, oldest))(func(rows *sql.Rows) error {
		var id string
		var seat int
		var points float64
		err := rows.Scan(&id, &seat, &points)
		if changes[id] == nil {
			changes[id] = map[int]float64{}
		}
		changes[id][seat] = points
		return err
	})
}
