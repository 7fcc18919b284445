package store

import (
	"context"
	"database/sql"
)

// Cuts counts one player's matches of one game that a cut link decided. They are
// unrated, so a loser who pulls the cable shows here and not on the leaderboard.
type Cuts struct {
	Game    string `json:"game"`
	Player  string `json:"player"`
	Name    string `json:"name"`
	Matches int    `json:"matches"`
}

// Cuts returns those with the most first. game may be "" for all.
func (s *Store) Cuts(ctx context.Context, game string) ([]Cuts, error) {
	all := []Cuts{}
	if version, err := s.version(ctx, s.db); err != nil || version < versionWithMarks {
		return all, err
	}
	// A match may have ended on several branches, whose ids begin alike.
	err := each(s.db.QueryContext(ctx, `
		SELECT m.game, p.player, MAX(p.name), COUNT(DISTINCT SUBSTR(m.id, 1, 16)) AS total
		FROM matches m JOIN players p ON p.match_id = m.id
		WHERE m.cut <> 0 AND m.void = 0 AND p.player NOT LIKE 'bot:%' AND (? = '' OR m.game = ?)
		GROUP BY m.game, p.player ORDER BY total DESC, m.game, p.player`, game, game))(func(rows *sql.Rows) error {
		var c Cuts
		err := rows.Scan(&c.Game, &c.Player, &c.Name, &c.Matches)
		all = append(all, c)
		return err
	})
	return all, err
}
