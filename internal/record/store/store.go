// Package store keeps results, ratings and saved matches in SQLite or MySQL.
// Any number of processes may share one store.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// migrations[i] brings the schema to version i+1. Never change one that was
// released. MySQL cannot undo these, so each statement must bear repeating.
var migrations = [][]string{{
	`CREATE TABLE IF NOT EXISTS matches (
		id VARCHAR(32) NOT NULL PRIMARY KEY, game VARCHAR(128) NOT NULL, rules INTEGER NOT NULL, options TEXT NOT NULL,
		room TEXT NOT NULL, ended_ms BIGINT NOT NULL, ticks INTEGER NOT NULL, rated INTEGER NOT NULL, outcome TEXT NOT NULL){engine}`,
	`CREATE INDEX matches_by_date ON matches (ended_ms)`,
	`CREATE TABLE IF NOT EXISTS players (
		match_id VARCHAR(32) NOT NULL, seat INTEGER NOT NULL, player VARCHAR(160) NOT NULL, name TEXT NOT NULL,
		bot INTEGER NOT NULL, place INTEGER NOT NULL, score INTEGER NOT NULL, PRIMARY KEY (match_id, seat)){engine}`,
	`CREATE TABLE IF NOT EXISTS ratings (
		game VARCHAR(128) NOT NULL, player VARCHAR(160) NOT NULL, name TEXT NOT NULL, rating DOUBLE NOT NULL,
		wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL, PRIMARY KEY (game, player)){engine}`,
	`CREATE TABLE IF NOT EXISTS saves (
		id VARCHAR(32) NOT NULL PRIMARY KEY, game VARCHAR(128) NOT NULL, saved_ms BIGINT NOT NULL, bytes INTEGER NOT NULL,
		details MEDIUMTEXT NOT NULL, state LONGBLOB NOT NULL){engine}`,
}, {
	`ALTER TABLE players ADD COLUMN team INTEGER NOT NULL DEFAULT 0`,
}, {
	`ALTER TABLE matches ADD COLUMN cut INTEGER NOT NULL DEFAULT 0`,
	`ALTER TABLE matches ADD COLUMN void INTEGER NOT NULL DEFAULT 0`,
}, {
	`CREATE TABLE IF NOT EXISTS rating_changes (
		match_id VARCHAR(32) NOT NULL, seat INTEGER NOT NULL, points DOUBLE NOT NULL, PRIMARY KEY (match_id, seat)){engine}`,
}}

// The first schemas that have teams, a match's marks for cut and void, and changes of rating.
const versionWithTeams, versionWithMarks, versionWithChanges = 2, 3, 4

// Errors of Open and Read.
var (
	ErrNewer = errors.New("it is from a newer version of Understudy and was left untouched; upgrade, or choose another --db")
	ErrEmpty = errors.New("nothing has been stored yet")
)

// A Store is safe for concurrent use.
type Store struct {
	db    *sql.DB
	mysql bool
	// outdated: Read has left the upgrade to the first write.
	outdated atomic.Bool
}

// Open connects, and makes or upgrades the tables.
func Open(ctx context.Context, source Source) (*Store, error) {
	if source.mysql == nil {
		if err := os.MkdirAll(filepath.Dir(source.path), 0o700); err != nil {
			return nil, err
		}
	}
	return open(ctx, source, true)
}

// Read is Open for a store that exists. It makes none, and gives ErrEmpty.
// It upgrades one only to write, since it may be a backup that cannot be written.
func Read(ctx context.Context, source Source) (*Store, error) {
	if _, err := os.Stat(source.path); source.mysql == nil && errors.Is(err, fs.ErrNotExist) {
		return nil, ErrEmpty
	}
	return open(ctx, source, false)
}

func open(ctx context.Context, source Source, create bool) (*Store, error) {
	db, err := source.connect()
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	db.SetConnMaxIdleTime(time.Minute)
	s := &Store{db: db, mysql: source.mysql != nil}
	version, err := s.version(ctx, db)
	if err == nil && version == 0 && !create {
		err = ErrEmpty
	} else if err == nil && version < len(migrations) && create {
		err = s.migrate(ctx)
	}
	s.outdated.Store(version < len(migrations) && !create)
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return s, nil
}

// Close frees the connection.
func (s *Store) Close() error { return s.db.Close() }

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func (s *Store) version(ctx context.Context, q querier) (version int, err error) {
	exists := `SELECT COUNT(*) FROM sqlite_master WHERE name = 'understudy_schema'`
	if s.mysql {
		exists = `SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'understudy_schema'`
	}
	if err = q.QueryRowContext(ctx, exists).Scan(&version); err == nil && version > 0 {
		err = q.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM understudy_schema`).Scan(&version)
	}
	if version > len(migrations) {
		return version, ErrNewer
	}
	return version, err
}

// migrate holds a lock, since peers that share a store often start together.
func (s *Store) migrate(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() // After a failure the caller closes the database, which frees the lock.
	lock, unlock, engine := `BEGIN IMMEDIATE`, `COMMIT`, ""
	if s.mysql {
		lock, unlock = `DO GET_LOCK('understudy_schema', 20)`, `DO RELEASE_LOCK('understudy_schema')`
		engine = ` ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`
	}
	if _, err := conn.ExecContext(ctx, lock); err != nil {
		return err
	}
	version, err := s.version(ctx, conn)
	if err != nil {
		return err
	}
	statements := []string{`CREATE TABLE IF NOT EXISTS understudy_schema (id INTEGER NOT NULL PRIMARY KEY, version INTEGER NOT NULL){engine}`}
	for ; version < len(migrations); version++ {
		statements = append(append(statements, migrations[version]...), fmt.Sprintf(`REPLACE INTO understudy_schema VALUES (1, %d)`, version+1))
	}
	for _, statement := range append(statements, unlock) {
		if _, err := conn.ExecContext(ctx, strings.Replace(statement, "{engine}", engine, 1)); err != nil && !isAlreadyThere(err) {
			return fmt.Errorf("making its tables: %w", err)
		}
	}
	return nil
}

// write runs a transaction. Writers take turns, so ratings are never read stale,
// and each checks that no newer program has upgraded the store meanwhile.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	if s.outdated.Swap(false) {
		if err := s.migrate(ctx); err != nil {
			return err
		}
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	query, version := `SELECT version FROM understudy_schema WHERE id = 1`, 0
	if s.mysql {
		query += ` FOR UPDATE`
	}
	if err := tx.QueryRowContext(ctx, query).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return ErrNewer
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// each calls scan for every row.
func each(rows *sql.Rows, err error) func(scan func(*sql.Rows) error) error {
	return func(scan func(*sql.Rows) error) error {
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	}
}
