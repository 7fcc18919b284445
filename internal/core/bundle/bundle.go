// Package bundle reads and writes a game's package: a zip of its module, its
// own web client, or both. A room names and fetches one just as it does a bare module.
package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/understudy/understudy/internal/core/wire"
)

// The files that mean something to a room.
const (
	ModuleFile = "game.wasm"
	PageFile   = "index.html"
)

// Limits. The zip itself may be as large as a module.
const (
	maxFiles     = 2000
	maxPathBytes = 255
	maxUnpacked  = 64 << 20
)

var errTooLarge = fmt.Errorf("its files are over the limit of %d MB together", maxUnpacked>>20)

// ErrNoGame refuses a folder or a zip that is not a package.
var ErrNoGame = fmt.Errorf("it has no %s and no %s; a package needs one or both", ModuleFile, PageFile)

// Is reports whether the bytes start as a zip does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

// A File is one of a client's, and where a page finds it in the zip.
type File struct {
	Path     string `json:"path"`
	Offset   int64  `json:"offset"`
	Size     int64  `json:"size"` // in the zip
	Deflated bool   `json:"deflated"`
}

// IsLitter reports whether a path is hidden, or is one that a tool or an editor left behind.
func IsLitter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		hidden := strings.HasPrefix(part, ".") && part != "." && part != ".."
		return hidden || part == "node_modules" || part == "__MACOSX" || strings.HasSuffix(part, "~")
	})
}

// IsSource reports whether a path is part of the rules' Go source.
func IsSource(name string) bool {
	return path.Ext(name) == ".go" || slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(name))
}

// leftOut reports whether no player needs a path.
func leftOut(name string) bool { return IsLitter(name) || IsSource(name) }

// Pack zips a folder. The same files always give the same bytes.
func Pack(folder fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	w, space, files := zip.NewWriter(&packed), int64(maxUnpacked), 0
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && leftOut(name):
			return fs.SkipDir
		case entry.IsDir() || leftOut(name):
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%q is not a plain file; copy in what a link points to", name)
		case files == maxFiles:
			return fmt.Errorf("it has more than %d files", maxFiles)
		}
		size, err := addFile(w, folder, name, space+1)
		if files, space = files+1, space-size; space < 0 {
			return errTooLarge
		}
		return err
	})
	if err = errors.Join(err, w.Close()); err == nil && packed.Len() > wire.MaxModule {
		err = fmt.Errorf("zipped, it is over the limit of %d MB", wire.MaxModule>>20)
	}
	return packed.Bytes(), err
}

func addFile(w *zip.Writer, folder fs.FS, name string, most int64) (size int64, err error) {
	from, err := folder.Open(name)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	to, err := w.Create(name)
	if err != nil {
		return 0, err
	}
	return io.Copy(to, io.LimitReader(from, most))
}

// open checks a zip's directory, and returns its files with their names made plain.
func open(data []byte) ([]*zip.File, error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("it is not a whole zip file")
	}
	files := slices.DeleteFunc(r.File, func(f *zip.File) bool {
		f.Name = strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "./") // Some tools write these.
		return f.Name == "" || strings.HasSuffix(f.Name, "/") || leftOut(f.Name)
	})
	if len(files) > maxFiles {
		return nil, fmt.Errorf("it has more than %d files", maxFiles)
	}
	top, seen, space := sharedFolder(files), map[string]bool{}, uint64(maxUnpacked)
	for _, f := range files {
		name := strings.TrimPrefix(f.Name, top)
		if strings.EqualFold(name, ModuleFile) || strings.EqualFold(name, PageFile) {
			name = strings.ToLower(name)
		}
		switch {
		case !fs.ValidPath(f.Name) || len(name) > maxPathBytes || strings.ContainsFunc(name, unicode.IsControl):
			return nil, fmt.Errorf("it has the path %.80q; a path must stay inside the package, in up to %d bytes of plain text", f.Name, maxPathBytes)
		case seen[name]:
			return nil, fmt.Errorf("it has %q twice", name)
		case f.UncompressedSize64 > space:
			return nil, errTooLarge
		}
		f.Name, seen[name], space = name, true, space-f.UncompressedSize64
	}
	return files, nil
}

func has(files []*zip.File, name string) bool {
	return slices.ContainsFunc(files, func(f *zip.File) bool { return f.Name == name })
}

// sharedFolder returns "name/" if a folder was zipped, and not its contents.
func sharedFolder(files []*zip.File) string {
	if len(files) == 0 {
		return ""
	}
	top, _, _ := strings.Cut(files[0].Name, "/")
	if slices.ContainsFunc(files, func(f *zip.File) bool { return !strings.HasPrefix(f.Name, top+"/") }) {
		return ""
	}
	return top + "/"
}

// Module checks every file of a package, and returns its module, or nil if it has only a client.
func Module(data []byte) ([]byte, error) {
	files, err := open(data)
	if err != nil {
		return nil, err
	}
	var module bytes.Buffer
	for _, f := range files {
		to := io.Discard
		if f.Name == ModuleFile {
			to = &module
		}
		from, err := f.Open()
		if err == nil {
			_, err = io.Copy(to, from) // It fails past the size that open has checked.
		}
		if err != nil {
			return nil, fmt.Errorf("its file %q is damaged, encrypted, or compressed with something other than Deflate", f.Name)
		}
	}
	switch {
	case !has(files, ModuleFile) && has(files, PageFile):
		return nil, nil
	case !has(files, ModuleFile):
		return nil, ErrNoGame
	case module.Len() == 0:
		return nil, fmt.Errorf("its %s is empty; build the game's rules into it", ModuleFile)
	case module.Len() > wire.MaxModule:
		return nil, fmt.Errorf("its %s is over the limit of %d MB", ModuleFile, wire.MaxModule>>20)
	}
	return module.Bytes(), nil
}

// Client lists the files of a package's client. It returns nil if there is none, as for a bare module.
func Client(data []byte) (client []File) {
	if !Is(data) {
		return nil
	}
	files, _ := open(data) // With an error there are none.
	if !has(files, PageFile) {
		return nil
	}
	for _, f := range files {
		if offset, err := f.DataOffset(); err == nil && f.Name != ModuleFile {
			client = append(client, File{f.Name, offset, int64(min(f.CompressedSize64, uint64(len(data)))), f.Method == zip.Deflate})
		}
	}
	return client
}
