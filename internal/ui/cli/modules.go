package cli

import (
	"context"
	"path/filepath"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/store"
)

// library has the modules of a data folder. It keeps what was recorded there, and says what a package sends.
func (a *app) library(dataDir string) *wasm.Library {
	library := wasm.NewLibrary(dataDir)
	library.Needed = func() (map[string]bool, error) {
		ctx, cancel := context.WithTimeout(context.Background(), readTime)
		defer cancel()
		sources := []store.Source{store.File(filepath.Join(dataDir, storeName))}
		if a.database != nil {
			sources = append(sources, *a.database)
		}
		return archive.NamedModules(ctx, dataDir, sources...)
	}
	library.Packed = func(path string, contents bundle.Contents) { a.sayOffScreen(path + ": " + contents.String()) }
	return library
}
