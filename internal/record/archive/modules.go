package archive

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
)

// NamedModules returns the digests that some saves, and the replays in a data folder, name.
func NamedModules(ctx context.Context, dataDir string, sources ...store.Source) (map[string]bool, error) {
	named := map[string]bool{}
	for _, source := range sources {
		if err := addSaved(ctx, source, named); err != nil && !errors.Is(err, store.ErrEmpty) {
			return nil, err
		}
	}
	return named, fs.WalkDir(os.DirFS(dataDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(name) == replay.Extension {
			var header replay.Header
			header, err = replay.OpenHeader(filepath.Join(dataDir, name))
			named[header.Digest] = true
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func addSaved(ctx context.Context, source store.Source, named map[string]bool) error {
	s, err := store.Read(ctx, source)
	if err != nil {
		return err
	}
	defer s.Close()
	saves, err := s.Saves(ctx, "")
	for _, save := range saves {
		named[save.Digest] = true
	}
	return err
}
