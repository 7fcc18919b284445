// Package profile keeps the name that a person has given, in DATA/profile.json:
//
//	{"version": 1, "name": "Ann"}
package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/core/room"
)

const (
	fileName     = "profile.json"
	version      = 1
	maxFileBytes = 4 << 10
)

type file struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
}

// Name returns the name that a data folder keeps, or "". The folder may be "", for none.
func Name(dataDir string) (string, error) {
	path := filepath.Join(dataDir, fileName)
	if dataDir == "" {
		return "", nil
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes))
	if err != nil {
		return "", err
	}
	name, err := parse(data)
	if err != nil {
		return "", fmt.Errorf("%s %w", path, err)
	}
	return name, nil
}

func parse(data []byte) (string, error) {
	var f file
	switch err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &f); {
	case f.Version > version:
		return "", errors.New("is from a later version of Understudy; upgrade, or use --name")
	case !utf8.Valid(data):
		return "", errors.New("is not in UTF-8; save it so, or delete it to be asked your name again")
	case err != nil || f.Version != version || len(f.Name) > room.MaxNameBytes:
		return "", errors.New("is damaged; delete it to be asked your name again")
	}
	return f.Name, nil
}

// Keep replaces the name. It leaves alone a file that it cannot read.
func Keep(dataDir, name string) error {
	if old, err := Name(dataDir); err != nil || old == name || dataDir == "" {
		return err
	}
	data, _ := json.Marshal(file{version, name}) // It is only text.
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dataDir, fileName+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // It is gone if all went well.
	_, err = draft.Write(append(data, '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(dataDir, fileName))
}
