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
	// EngineFile is the QuickJS that runs rules in JavaScript.
	EngineFile   = "quickjs.wasm"
	PageFile     = "index.html"
	ManifestFile = "understudy.json"
)

// Limits. The zip itself may be as large as a module.
const (
	maxFiles     = 2000
	maxPathBytes = 255
	maxUnpacked  = 64 << 20
)

var (
	errTooLarge = fmt.Errorf("its files are over the limit of %d MB together", maxUnpacked>>20)
	errTooMany  = fmt.Errorf("it has more than %d files", maxFiles)
)

func damaged(name string) error {
	return fmt.Errorf("its file %q is damaged, encrypted, or compressed with something other than Deflate", name)
}

// ErrNoGame refuses a folder or a zip that is not a package.
var ErrNoGame = fmt.Errorf("it has no %s and no %s; a package needs one or both", ModuleFile, PageFile)

// Is reports whether the bytes start as a zip does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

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

// open checks a zip's directory, and returns its files with their names made
// plain, and the names of the litter and source that it passed over.
func open(data []byte) (files []*zip.File, skipped []string, err error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, nil, errors.New("it is not a whole zip file")
	}
	files = slices.DeleteFunc(r.File, func(f *zip.File) bool {
		f.Name = strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "./") // Some tools write these.
		isFolder := f.Name == "" || strings.HasSuffix(f.Name, "/")
		if !isFolder && leftOut(f.Name) {
			skipped = append(skipped, f.Name)
		}
		return isFolder || leftOut(f.Name)
	})
	if len(files) > maxFiles {
		return nil, nil, errTooMany
	}
	top, seen, space := sharedFolder(files), map[string]bool{}, uint64(maxUnpacked)
	for _, f := range files {
		name := strings.TrimPrefix(f.Name, top)
		if strings.EqualFold(name, ModuleFile) || strings.EqualFold(name, PageFile) {
			name = strings.ToLower(name)
		}
		switch {
		case !fs.ValidPath(f.Name) || len(name) > maxPathBytes || strings.ContainsFunc(name, unicode.IsControl):
			return nil, nil, fmt.Errorf("it has the path %.80q; a path must stay inside the package, in up to %d bytes of plain text", f.Name, maxPathBytes)
		case seen[name]:
			return nil, nil, fmt.Errorf("it has %q twice", name)
		case f.UncompressedSize64 > space:
			return nil, nil, errTooLarge
		}
		f.Name, seen[name], space = name, true, space-f.UncompressedSize64
	}
	for i, name := range skipped {
		if inner := strings.TrimPrefix(name, top); leftOut(inner) {
			skipped[i] = inner
		}
	}
	return files, skipped, nil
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

// Rules are a package's, with what it calls itself.
type Rules struct {
	About
	// Module is the rules or, if there is a Script, its engine. It is nil in a game of live objects.
	Module, Script []byte
}

// ReadRules checks every file of a package, and returns its rules.
func ReadRules(data []byte) (Rules, error) {
	files, _, err := open(data)
	if err != nil {
		return Rules{}, err
	}
	m := manifestIn(files)
	content := map[string]*bytes.Buffer{m.moduleFile(): {}, m.Rules: {}}
	for _, f := range files {
		to := io.Discard
		if kept := content[f.Name]; kept != nil {
			to = kept
		}
		from, err := f.Open()
		if err == nil {
			_, err = io.Copy(to, from) // It fails past the size that open has checked.
		}
		if err != nil {
			return Rules{}, damaged(f.Name)
		}
	}
	rules, file := Rules{About: m.About, Module: content[m.moduleFile()].Bytes()}, m.moduleFile()
	switch {
	case m.Rules != "" && !has(files, m.Rules):
		return rules, fmt.Errorf("its %s names the rules %.80q, which it lacks; build the game first", ManifestFile, m.Rules)
	case m.Rules == "" && has(files, PageFile) && isEnginesOwn(rules.Module):
		return Rules{About: m.About}, nil
	case file == EngineFile && !has(files, file):
		return rules, fmt.Errorf("it has rules in JavaScript and no %s; build it with the Vite plugin of understudy new --ts", file)
	case !has(files, file) && has(files, PageFile):
		return rules, nil
	case !has(files, file):
		return rules, ErrNoGame
	case len(rules.Module) == 0:
		return rules, fmt.Errorf("its %s is empty; build the game's rules into it", file)
	case len(rules.Module) > wire.MaxModule:
		return rules, fmt.Errorf("its %s is over the limit of %d MB", file, wire.MaxModule>>20)
	case file == EngineFile:
		rules.Script = append([]byte{}, content[m.Rules].Bytes()...)
	}
	return rules, nil
}

// manifestIn takes one that cannot be read for none. Packing refuses it, but a stored package may have any file of that name.
func manifestIn(files []*zip.File) manifest {
	i := slices.IndexFunc(files, func(f *zip.File) bool { return strings.EqualFold(f.Name, ManifestFile) })
	if i < 0 {
		return manifest{}
	}
	from, err := files[i].Open()
	if err != nil {
		return manifest{}
	}
	text, _ := io.ReadAll(io.LimitReader(from, maxManifestBytes+1)) // What is cut short is no JSON.
	if m, err := parseManifest(text); err == nil {
		return m
	}
	return manifest{}
}

// isEnginesOwn reports whether a file is WebAssembly that lacks the call which all rules export.
func isEnginesOwn(module []byte) bool {
	return bytes.HasPrefix(module, []byte("\x00asm")) && !bytes.Contains(module, []byte("understudy_"))
}
