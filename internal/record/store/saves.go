package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"
)

// The oldest saves go past either limit. The newest always stays.
const (
	maxSaves     = 512
	maxSaveBytes = 256 << 20
)

// A Save is an unfinished match. Its JSON is stored, so fields may only be added.
type Save struct {
	ID      string            `json:"id"`
	Date    time.Time         `json:"saved"`
	Room    string            `json:"room"`
	Private bool              `json:"private"`
	Locked  bool              `json:"locked"`
	Game    string            `json:"game"`
	Rules   int               `json:"rules"`
	Digest  string            `json:"digest,omitempty"`
	Options map[string]string `json:"options"`
	Seed    uint64            `json:"seed,string"`
	Earlier int               `json:"earlier_matches"`
	Bots    int               `json:"bots"`
	Ticks   int               `json:"ticks"`
	// Pooled: the room was a server's.
	Pooled bool `json:"pooled,omitempty"`
	// Regions is the shape of a world of them, whose State is a regions.Save.
	Regions string `json:"regions,omitempty"`
	// Unrated is why the match cannot be rated, whoever comes back to it.
	Unrated string `json:"unrated,omitempty"`
	// Began has the names that the match started with, and Seats those who play now.
	Began []string `json:"began"`
	Seats []Seat   `json:"seats"`
	State []byte   `json:"-"`
}

// A Seat is free if it has no name.
type Seat struct {
	Name string `json:"name"`
	// Kind is "player", "guest" or "bot", and Owner a key or the hash of a guest's token.
	Kind  string `json:"kind,omitempty"`
	Owner []byte `json:"owner,omitempty"`
	Bot   bool   `json:"bot,omitempty"`
}

// Save replaces each match's last save, unless it has ended meanwhile.
func (s *Store) Save(ctx context.Context, saves ...Save) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for _, save := range saves {
			if err := put(ctx, tx, save); err != nil {
				return err
			}
		}
		return trimSaves(ctx, tx)
	})
}

func put(ctx context.Context, tx *sql.Tx, save Save) error {
	for _, id := range []string{save.ID, Original(save.ID)} {
		if ended, err := hasEnded(ctx, tx, id); ended || err != nil {
			return err
		}
	}
	details, _ := json.Marshal(save) // It holds nothing that JSON lacks.
	state := append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(save.State)), save.State...)
	_, err := tx.ExecContext(ctx, `REPLACE INTO saves VALUES (?, ?, ?, ?, ?, ?)`,
		save.ID, storable(save.Game), save.Date.UnixMilli(), len(state), string(details), state)
	return err
}

func trimSaves(ctx context.Context, tx *sql.Tx) error {
	var old []string
	var count, total int64
	err := each(tx.QueryContext(ctx, `SELECT id, bytes FROM saves ORDER BY saved_ms DESC`))(func(rows *sql.Rows) error {
		var id string
		var size int64
		err := rows.Scan(&id, &size)
		if count, total = count+1, total+size; count > maxSaves || count > 1 && total > maxSaveBytes {
			old = append(old, id)
		}
		return err
	})
	for _, id := range old {
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM saves WHERE id = ?`, id)
		}
	}
	return err
}

// DropSaves forgets a match that is over, on every branch.
func (s *Store) DropSaves(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *sql.Tx) error { return dropSaves(ctx, tx, id) })
}

// DropSave forgets a match on one branch, which has yielded.
func (s *Store) DropSave(ctx context.Context, id string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM saves WHERE id = ?`, id)
		return err
	})
}

func dropSaves(ctx context.Context, tx *sql.Tx, id string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM saves WHERE id BETWEEN ? AND ?`, Original(id), Original(id)+"-g")
	return err
}

// Saves lists the saves of a game, or with "" all, newest first and without their states.
func (s *Store) Saves(ctx context.Context, game string) ([]Save, error) {
	saves := []Save{}
	err := each(s.db.QueryContext(ctx, `SELECT details FROM saves WHERE ? = '' OR game = ? ORDER BY saved_ms DESC, id`, game, game))(func(rows *sql.Rows) error {
		var details []byte
		var save Save
		err := rows.Scan(&details)
		if err == nil && json.Unmarshal(details, &save) == nil {
			saves = append(saves, save)
		}
		return err
	})
	return saves, err
}

// Load returns a save with its state.
func (s *Store) Load(ctx context.Context, id string) (save Save, err error) {
	var details, state []byte
	err = s.db.QueryRowContext(ctx, `SELECT details, state FROM saves WHERE id = ?`, id).Scan(&details, &state)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return save, fmt.Errorf("match %s is no longer saved; see understudy stats", id)
	case err != nil:
		return save, err
	case len(state) < 4 || binary.LittleEndian.Uint32(state) != crc32.ChecksumIEEE(state[4:]) || json.Unmarshal(details, &save) != nil:
		return save, fmt.Errorf("the save of match %s is damaged; resume at another peer", id)
	}
	save.State = state[4:]
	return save, nil
}

// Names lists the players who have a seat.
func (s Save) Names() string {
	var names []string
	for _, seat := range s.Seats {
		if seat.Name != "" {
			names = append(names, seat.Name)
		}
	}
	return someOf(names)
}
