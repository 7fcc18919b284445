package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// MatchID names a match as played on one branch of its room.
func MatchID(match uint64, branch uint32) string {
	if branch == 0 {
		return fmt.Sprintf("%016x", match)
	}
	return fmt.Sprintf("%016x-%08x", match, branch)
}

// Original leaves out an id's branch.
func Original(id string) string {
	id, _, _ = strings.Cut(id, "-")
	return id
}

// A Result is a match that has ended.
type Result struct {
	ID      string            `json:"id"`
	Game    string            `json:"game"`
	Rules   int               `json:"rules"`
	Options map[string]string `json:"options"`
	Room    string            `json:"room"`
	Ended   time.Time         `json:"ended"`
	Ticks   int               `json:"ticks"`
	Rated   bool              `json:"rated"`
	// Cut: a cut link decided it, and no third peer could say whose.
	Cut bool `json:"cut,omitempty"`
	// Void: it was played in a fork that has yielded.
	Void    bool     `json:"void,omitempty"`
	Outcome string   `json:"outcome"`
	Players []Player `json:"players"`
}

// A Player is a seat in a result.
type Player struct {
	Seat int `json:"seat"`
	// ID is a peer id, or begins with "guest:" or "bot:".
	ID   string `json:"player"`
	Name string `json:"name"`
	Bot  bool   `json:"bot"`
	// Place is 1 for the best, and 0 in a match that was stopped.
	Place int `json:"place"`
	Score int `json:"score"`
	// Team counts from 1, or is 0 for none.
	Team int `json:"team,omitempty"`
}

// A Standing is a player's record in the rated matches of one game.
type Standing struct {
	Game   string  `json:"game"`
	Rank   int     `json:"rank"`
	Player string  `json:"player"`
	Name   string  `json:"name"`
	Rating float64 `json:"rating"`
	Played int     `json:"played"`
	Wins   int     `json:"wins"`
	Draws  int     `json:"draws"`
	Losses int     `json:"losses"`
}

const firstRating, ratingStep = 1500, 32

// Add stores results that are not there yet, rates them, and drops their saves.
// A void result also marks the same result, if that is there.
func (s *Store) Add(ctx context.Context, results ...Result) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for _, r := range results {
			if err := add(ctx, tx, r); err != nil {
				return err
			}
		}
		return nil
	})
}

func add(ctx context.Context, tx *sql.Tx, r Result) (err error) {
	if r.Void { // The match itself may be going on, so its saves stay.
		_, err = tx.ExecContext(ctx, `UPDATE matches SET void = 1 WHERE id = ? AND rated = 0`, r.ID)
	} else {
		err = errors.Join(dropSaves(ctx, tx, r.ID), dropVoid(ctx, tx, r.ID))
	}
	if err != nil {
		return err
	}
	if known, err := hasEnded(ctx, tx, r.ID); known || err != nil {
		return err
	}
	// A match may end on several branches, or be resumed from an old save. Only its first rated end counts.
	ratedBefore, err := countRated(ctx, tx, Original(r.ID), Original(r.ID)+"-g")
	if err != nil {
		return err
	}
	r.Rated = r.Rated && ratedBefore == 0
	options, _ := json.Marshal(r.Options) // It is only text.
	_, err = tx.ExecContext(ctx, `INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.ID, storable(r.Game), r.Rules, string(options), storable(r.Room), r.Ended.UnixMilli(), r.Ticks, r.Rated, storable(r.Outcome), r.Cut, r.Void)
	for _, p := range r.Players {
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO players VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, r.ID, p.Seat, p.ID, storable(p.Name), p.Bot, p.Place, p.Score, p.Team)
		}
	}
	if err != nil || !r.Rated {
		return err
	}
	return rate(ctx, tx, r.ID, storable(r.Game), r.Players)
}

// storable mends text that MySQL would refuse for ever.
func storable(text string) string { return strings.ToValidUTF8(text, "?") }

// dropVoid makes way for a match's true end, after one in a reopened room that has yielded. A fork's has an id of its own.
func dropVoid(ctx context.Context, tx *sql.Tx, id string) error {
	if id != Original(id) {
		return nil
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM players WHERE match_id IN (SELECT id FROM matches WHERE id = ? AND void = 1)`, id)
	if err == nil {
		_, err = tx.ExecContext(ctx, `DELETE FROM matches WHERE id = ? AND void = 1`, id)
	}
	return err
}

func hasEnded(ctx context.Context, tx *sql.Tx, id string) (bool, error) {
	var n int
	err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM matches WHERE id = ?`, id).Scan(&n)
	return n > 0, err
}

func countRated(ctx context.Context, tx *sql.Tx, firstID, lastID string) (n int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM matches WHERE id BETWEEN ? AND ? AND rated <> 0`, firstID, lastID).Scan(&n)
	return n, err
}

// ratingChange is Elo, with a match of several taken as every pair of opponents
// meeting for a share of the step. A player is as strong as its team's mean.
func ratingChange(players []Player, before []Standing, i int) float64 {
	together := func(a, b int) bool { return a == b || players[a].Team != 0 && players[a].Team == players[b].Team }
	strength := func(a int) float64 {
		sum, size := 0.0, 0.0
		for b := range players {
			if together(a, b) {
				sum, size = sum+before[b].Rating, size+1
			}
		}
		return sum / size
	}
	own, surprise, opponents := strength(i), 0.0, 0.0
	for j, other := range players {
		if !together(i, j) {
			expected := 1 / (1 + math.Pow(10, (strength(j)-own)/400))
			actual := 0.5 + 0.5*float64(min(max(other.Place-players[i].Place, -1), 1))
			surprise, opponents = surprise+actual-expected, opponents+1
		}
	}
	return ratingStep * surprise / max(opponents, 1)
}

func rate(ctx context.Context, tx *sql.Tx, match, game string, players []Player) error {
	before, firsts := make([]Standing, len(players)), 0
	for i, p := range players {
		b := &before[i]
		b.Rating = firstRating
		err := tx.QueryRowContext(ctx, `SELECT rating, wins, draws, losses FROM ratings WHERE game = ? AND player = ?`, game, p.ID).
			Scan(&b.Rating, &b.Wins, &b.Draws, &b.Losses)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if p.Place == 1 {
			firsts++
		}
	}
	for i, p := range players {
		after := before[i]
		after.Rating += ratingChange(players, before, i)
		switch {
		case firsts == 0 || firsts == len(players):
			after.Draws++
		case p.Place == 1:
			after.Wins++
		default:
			after.Losses++
		}
		// Rounding hides the last bits, in which processors differ.
		if _, err := tx.ExecContext(ctx, `REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?)`,
			game, p.ID, storable(p.Name), math.Round(after.Rating*100)/100, after.Wins, after.Draws, after.Losses); err != nil {
			return err
		}
		change := math.Round((after.Rating-before[i].Rating)*100) / 100
		if _, err := tx.ExecContext(ctx, `REPLACE INTO rating_changes VALUES (?, ?, ?)`, match, p.Seat, change); err != nil {
			return err
		}
	}
	return nil
}

// Outcome returns how a match ended, on any branch that stands, or "" if it has not.
func (s *Store) Outcome(ctx context.Context, id string) (outcome string, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT outcome FROM matches WHERE id BETWEEN ? AND ? AND void = 0 ORDER BY id LIMIT 1`, Original(id), Original(id)+"-g").Scan(&outcome)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return outcome, err
}

// History returns the latest results, newest first. game may be "" for all, and limit 0 for no limit.
func (s *Store) History(ctx context.Context, game string, limit int) ([]Result, error) {
	results := []Result{}
	err := s.eachResult(ctx, game, limit, func(r Result) error {
		results = append(results, r)
		return nil
	})
	return results, err
}

func (s *Store) eachResult(ctx context.Context, game string, limit int, take func(Result) error) error {
	if limit <= 0 {
		limit = math.MaxInt32
	}
	version, err := s.version(ctx, s.db)
	if err != nil {
		return err
	}
	var last Result
	team, marks := "p.team", "m.cut, m.void"
	if version < versionWithMarks {
		marks = "0, 0"
	}
	if version < versionWithTeams {
		team = "0"
	}
	err = each(s.db.QueryContext(ctx, `
		SELECT m.id, m.game, m.rules, m.options, m.room, m.ended_ms, m.ticks, m.rated, m.outcome, `+marks+`, p.seat, p.player, p.name, p.bot, p.place, p.score, `+team+`
		FROM (SELECT * FROM matches WHERE ? = '' OR game = ? ORDER BY ended_ms DESC, id LIMIT ?) m JOIN players p ON p.match_id = m.id
		ORDER BY m.ended_ms DESC, m.id, p.place, p.seat`, game, game, limit))(func(rows *sql.Rows) error {
		var r Result
		var p Player
		var options []byte
		var ended int64
		err := rows.Scan(&r.ID, &r.Game, &r.Rules, &options, &r.Room, &ended, &r.Ticks, &r.Rated, &r.Outcome, &r.Cut, &r.Void, &p.Seat, &p.ID, &p.Name, &p.Bot, &p.Place, &p.Score, &p.Team)
		if err == nil && r.ID != last.ID && last.Players != nil {
			err = take(last)
		}
		if err == nil && (r.ID != last.ID || last.Players == nil) {
			r.Ended, err = time.UnixMilli(ended).UTC(), json.Unmarshal(options, &r.Options)
			last = r
		}
		last.Players = append(last.Players, p)
		return err
	})
	if err != nil || last.Players == nil {
		return err
	}
	return take(last)
}

// Leaderboard returns the best of each game. game may be "" for all, and limit 0 for no limit.
func (s *Store) Leaderboard(ctx context.Context, game string, limit int) ([]Standing, error) {
	board := []Standing{}
	var last Standing
	position := 0 // within its game
	err := each(s.db.QueryContext(ctx, `
		SELECT game, player, name, rating, wins, draws, losses FROM ratings WHERE ? = '' OR game = ?
		ORDER BY game, rating DESC, player`, game, game))(func(rows *sql.Rows) error {
		var next Standing
		err := rows.Scan(&next.Game, &next.Player, &next.Name, &next.Rating, &next.Wins, &next.Draws, &next.Losses)
		if next.Game != last.Game {
			position = 0
		}
		position++
		next.Played, next.Rank = next.Wins+next.Draws+next.Losses, position
		// Screens show whole points, and ratings that look equal share a rank.
		if position > 1 && math.RoundToEven(next.Rating) == math.RoundToEven(last.Rating) {
			next.Rank = last.Rank
		}
		if limit <= 0 || position <= limit {
			board = append(board, next)
		}
		last = next
		return err
	})
	return board, err
}

// A Report is all that stats shows.
type Report struct {
	Leaderboard []Standing `json:"leaderboard"`
	Matches     []Result   `json:"matches"`
	Saved       []Save     `json:"saved"`
	Cuts        []Cuts     `json:"cuts"`
	// Changes are those of Matches. Only ReadReport gives them.
	Changes RatingChanges `json:"-"`
}

// ReadReport opens a store just to read it. One that is not there is empty.
func ReadReport(ctx context.Context, source Source, game string, limit int) (Report, error) {
	e, err := OpenExport(ctx, source, game, limit)
	if err != nil {
		return Report{}, err
	}
	defer e.Close()
	if e.store != nil {
		if e.Matches, err = e.store.History(ctx, game, limit); err == nil {
			e.Changes, err = e.store.ratingChanges(ctx, e.Matches)
		}
		if err != nil {
			err = fmt.Errorf("the database %v cannot be read: %w", source, err)
		}
	}
	return e.Report, err
}

// Mark says in a word or two why a match does not count, or is "" if it does.
func (r Result) Mark() string {
	switch {
	case r.Void:
		return "void"
	case r.Cut:
		return "unrated: a link was cut"
	case !r.Rated:
		return "unrated"
	}
	return ""
}

// Scored reports whether the game gave scores.
func (r Result) Scored() bool {
	return slices.ContainsFunc(r.Players, func(p Player) bool { return p.Score != 0 })
}

// Names lists the players, best first, with teammates as "ann + bo".
func (r Result) Names() string {
	var names []string
	listedAt := map[int]int{} // by team
	for _, p := range r.Players {
		if i, listed := listedAt[p.Team]; listed && p.Team != 0 {
			names[i] += " + " + p.Name
			continue
		}
		listedAt[p.Team] = len(names)
		names = append(names, p.Name)
	}
	return someOf(names)
}

func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
