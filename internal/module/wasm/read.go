//go:build !wasip1

package wasm

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/wire"
)

// readToSend reads a module, or what players need of a package.
func readToSend(path string) (source []byte, contents bundle.Contents, err error) {
	info, err := os.Stat(path)
	switch name := strings.ToLower(filepath.Base(path)); {
	case err != nil:
	case info.IsDir():
		return packFolder(path)
	case name == bundle.PageFile || name == bundle.ManifestFile:
		return packFolder(filepath.Dir(path))
	case filepath.Ext(name) == ".html" || filepath.Ext(name) == ".htm":
		return nil, contents, fmt.Errorf("a package starts at %s; give the page that name", bundle.PageFile)
	}
	if source, err = readFile(path); err != nil {
		return nil, contents, err
	} else if !bundle.Is(source) {
		return source, contents, bundle.CheckFile(source)
	}
	return bundle.Unwrap(source)
}

func packFolder(path string) ([]byte, bundle.Contents, error) {
	inner, err := bundle.Locate(os.DirFS(path))
	if err != nil {
		return nil, bundle.Contents{}, err
	}
	return bundle.Pack(os.DirFS(filepath.Join(path, inner)))
}

func holdsPackage(folder string) bool {
	_, err := bundle.Locate(os.DirFS(folder))
	return err == nil
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > wire.MaxModule:
		return nil, fmt.Errorf("it is over the limit of %d MB", wire.MaxModule>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, wire.MaxModule))
}
