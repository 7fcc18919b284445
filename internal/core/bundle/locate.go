package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// BuiltFolder is where a web project's build leaves its package.
const BuiltFolder = "dist"

// A shelf is the paths in what someone has handed over, which may hold more than a package.
type shelf []string

func (s shelf) has(folder string, patterns ...string) bool {
	return slices.ContainsFunc(s, func(name string) bool {
		inner, inside := strings.CutPrefix(name, folder)
		return inside && slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, strings.ToLower(inner)) // The patterns are ours.
			return matched
		})
	})
}

func (s shelf) hasRules(folder string) bool { return s.has(folder, ModuleFile, EngineFile) }

// isProject is true of what a bundler must build before a browser can run it.
func (s shelf) isProject(folder string) bool {
	return !s.hasRules(folder) && !s.has(folder, "*.go") && s.has(folder, "package.json") &&
		(s.has(folder, "vite.config.*") || s.has(folder, "src/*.ts", "src/*.tsx", "src/*.jsx") && !s.has(folder, "*.js") || !s.has(folder, PageFile))
}

// locate returns the folder that is the package, as "" or "name/".
func (s shelf) locate(folder string) (string, error) {
	switch {
	case s.hasRules(folder):
		return folder, nil
	case s.isProject(folder) && s.has(folder+BuiltFolder+"/", PageFile, ModuleFile, EngineFile):
		return folder + BuiltFolder + "/", nil
	case s.isProject(folder):
		return "", errors.New("it is a project that is not built yet; run npm install && npm run build in it, or host it with --dev")
	case s.has(folder, "*.wasm") && s.has(folder, ManifestFile):
		return folder, nil
	case s.has(folder, "*.go", "go.mod"):
		return "", fmt.Errorf("it has Go source but no %s; build the game's rules into it, or host it with --dev", ModuleFile)
	case s.has(folder, PageFile):
		return folder, nil
	case folder != "":
		return "", ErrNoGame
	}
	var found []string
	for _, name := range s {
		if top, _, inner := strings.Cut(name, "/"); inner && !slices.Contains(found, top+"/") && s.has(top+"/", PageFile, ModuleFile, EngineFile) {
			found = append(found, top+"/")
		}
	}
	switch len(found) {
	case 0:
		return "", ErrNoGame
	case 1:
		return s.locate(found[0])
	}
	return "", fmt.Errorf("it holds several games, such as %.80q and %.80q; name one", found[0], found[1])
}

// shelfOf looks only near the top, since the folder may be any at all.
func shelfOf(folder fs.FS) (s shelf, err error) {
	if _, err := fs.ReadDir(folder, "."); err != nil {
		return nil, err
	}
	for _, pattern := range []string{"*", "*/*", "*/" + BuiltFolder + "/*", "*/src/*"} {
		names, _ := fs.Glob(folder, pattern) // It passes over what it cannot read.
		if s = append(s, slices.DeleteFunc(names, IsLitter)...); s.hasRules("") {
			break
		}
	}
	return s, nil
}

// Locate returns the path of the package in a folder: that itself, its build, or the one folder in it that has a game.
func Locate(folder fs.FS) (string, error) {
	s, err := shelfOf(folder)
	if err != nil {
		return "", err
	}
	inner, err := s.locate("")
	return path.Clean(inner), err
}

// IsProject reports whether npm builds a folder's package.
func IsProject(folder fs.FS) bool {
	s, _ := shelfOf(folder) // With an error it has nothing.
	return s.isProject("")
}

// archives are those that people send in place of a zip, by their first bytes.
var archives = map[string]string{"Rar!": "RAR", "7z\xbc\xaf": "7-Zip", "\x1f\x8b": "gzip or tar.gz", "BZh": "bzip2", "\xfd7zXZ": "xz", "\x28\xb5\x2f\xfd": "Zstandard"}

// CheckFile names what a file is, if it is plainly no module and no package.
func CheckFile(data []byte) error {
	const tarMagicAt = 257
	kind := ""
	if len(data) > tarMagicAt && bytes.HasPrefix(data[tarMagicAt:], []byte("ustar")) {
		kind = "tar"
	}
	for magic, name := range archives {
		if bytes.HasPrefix(data, []byte(magic)) {
			kind = name
		}
	}
	if kind != "" {
		return fmt.Errorf("it is a %s archive; unpack it and name its folder, or make it a zip", kind)
	}
	return nil
}
