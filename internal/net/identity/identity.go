// Package identity keeps the Ed25519 key by which other peers know this one.
//
// Keys live in DATA/keys as 1.key, 2.key and so on. Each holds two lines:
//
//	understudy-key 1
//	<the 32-byte seed in hex>
package identity

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

const (
	magic       = "understudy-key"
	version     = "1"
	maxKeys     = 1024
	maxFileSize = 4096
)

// Identity is a private key, held exclusively until Close.
type Identity struct {
	key  ed25519.PrivateKey
	lock *flock.Flock // nil for a throw-away key
}

// Open takes the first key in dataDir that no other process holds, and makes
// one if all are in use. An empty dataDir gives a key that is never stored.
func Open(dataDir string) (*Identity, error) {
	if dataDir == "" {
		return &Identity{key: newKey()}, nil
	}
	dir := filepath.Join(dataDir, "keys")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, unusable(err)
	}
	for n := 1; n <= maxKeys; n++ {
		base := filepath.Join(dir, strconv.Itoa(n))
		// The lock is a file of its own because the key is put in place by a rename.
		lock := flock.New(base + ".lock")
		held, err := lock.TryLock()
		if err != nil {
			return nil, unusable(err)
		}
		if !held {
			continue
		}
		key, err := loadOrCreate(base + ".key")
		if err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		return &Identity{key: key, lock: lock}, nil
	}
	return nil, fmt.Errorf("all %d keys in %s are in use: stop a peer or choose another data folder", maxKeys, dir)
}

// PrivateKey returns the key, which the caller must not change.
func (id *Identity) PrivateKey() ed25519.PrivateKey { return id.key }

// Close lets another process take the key.
func (id *Identity) Close() error {
	if id.lock == nil {
		return nil
	}
	return id.lock.Close()
}

func unusable(err error) error {
	return fmt.Errorf("cannot keep an identity key (%w): choose another data folder", err)
}

func newKey() ed25519.PrivateKey {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // It never fails.
	return ed25519.NewKeyFromSeed(seed)
}

func loadOrCreate(path string) (ed25519.PrivateKey, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		key := newKey()
		if err := store(path, key); err != nil {
			return nil, unusable(err)
		}
		return key, nil
	}
	if err != nil {
		return nil, unusable(err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize))
	if err != nil {
		return nil, unusable(err)
	}
	key, err := parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("identity key %s %w", path, err)
	}
	return key, nil
}

func parse(text string) (ed25519.PrivateKey, error) {
	damaged := errors.New("is damaged: restore it, or delete it to get a new identity")
	words := strings.Fields(strings.ToLower(strings.TrimPrefix(text, "\uFEFF")))
	if len(words) < 2 || words[0] != magic {
		return nil, damaged
	}
	if words[1] != version {
		return nil, errors.New("is from another version of Understudy: upgrade, or choose another data folder")
	}
	seed, err := hex.DecodeString(strings.Join(words[2:], ""))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, damaged
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

func store(path string, key ed25519.PrivateKey) error {
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "%s %s\n%x\n", magic, version, key.Seed())
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
