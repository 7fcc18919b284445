package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/understudy/understudy/games"
)

const (
	manifestVersion  = 1
	maxManifestBytes = 64 << 10
)

// About is how a package presents itself.
type About struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Help says how to play, and Picture is one of the package's files.
	Help    string `json:"help"`
	Picture string `json:"picture"`
	// Seats is the least and the most players, or empty.
	Seats []int `json:"seats"`
	// Options are those of a game with no rules to declare them.
	Options []games.Option `json:"options"`
}

// A manifest is what an author says of a package, in ManifestFile. Each key is
// optional, and one that this release does not know is passed over.
type manifest struct {
	Version int `json:"version"`
	About
	// Rules is the file that has them: a module, or a script. Default: ModuleFile, if there is one.
	Rules string `json:"rules"`
	// Files has paths, folders and patterns, to send beside what the page is seen to use.
	Files []string `json:"files"`
}

// examples are of the keys whose form is not plain.
var examples = map[string]string{
	"seats":   "[2, 4], for the least and the most players",
	"options": `[{"name": "laps", "help": "the length of a race", "default": "3", "min": 1, "max": 9}]`,
}

func parseManifest(text []byte) (m manifest, err error) {
	if len(text) > maxManifestBytes {
		return m, fmt.Errorf("its %s is over the limit of %d kB", ManifestFile, maxManifestBytes>>10)
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // What it cannot decode is no JSON.
	err = json.Unmarshal(text, &m)
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case m.Version > manifestVersion:
		return m, fmt.Errorf("its %s has version %d, and this program reads %d; upgrade it", ManifestFile, m.Version, manifestVersion)
	case errors.As(err, &syntax):
		return m, fmt.Errorf("line %d of its %s is not JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), ManifestFile, err)
	case errors.As(err, &mistyped) && examples[keyOf(mistyped)] != "":
		return m, fmt.Errorf(`its %s must have %q like %s`, ManifestFile, keyOf(mistyped), examples[keyOf(mistyped)])
	case err != nil || m.Version < 0:
		return m, fmt.Errorf(`its %s must look like {"version": 1, "files": ["levels", "*.dat"]}`, ManifestFile)
	}
	if s := m.Seats; len(s) != 0 && (len(s) != 2 || s[0] < 1 || s[0] > s[1]) {
		return m, fmt.Errorf(`its %s must have "seats" like %s`, ManifestFile, examples["seats"])
	}
	if m.Picture != "" {
		m.Picture = strings.TrimPrefix(path.Clean(strings.ReplaceAll(m.Picture, `\`, "/")), "/")
	}
	if m.Rules != "" {
		if m.Rules = path.Clean(strings.ReplaceAll(m.Rules, `\`, "/")); path.Ext(m.Rules) != ".js" && path.Ext(m.Rules) != ".wasm" {
			return m, fmt.Errorf(`its %s has "rules": %.80q; name the built file, which ends in .js or .wasm`, ManifestFile, m.Rules)
		}
	}
	for i, given := range m.Files {
		m.Files[i] = path.Clean(strings.ReplaceAll(strings.TrimSpace(given), `\`, "/"))
		if _, err := path.Match(m.Files[i], ""); err != nil || !fs.ValidPath(m.Files[i]) || given == "" {
			return m, fmt.Errorf("its %s lists %.80q, which is no path or pattern inside the package", ManifestFile, given)
		}
	}
	return m, nil
}

func keyOf(mistyped *json.UnmarshalTypeError) string {
	key, _, _ := strings.Cut(strings.TrimPrefix(mistyped.Field, "About."), ".")
	return key
}

// covers reports whether an entry of Files matches a path, or a folder that it is in.
func covers(pattern, name string) bool {
	pattern = strings.ToLower(pattern)
	for name = strings.ToLower(name); ; name = path.Dir(name) {
		if matched, _ := path.Match(pattern, name); matched || pattern == name {
			return true
		} else if path.Dir(name) == name {
			return false
		}
	}
}

// spellsOut reports whether Files has that very path.
func (m manifest) spellsOut(name string) bool {
	return slices.ContainsFunc(m.Files, func(listed string) bool { return strings.EqualFold(listed, name) })
}

// moduleFile is the WebAssembly that runs the rules: a module, or a script's engine.
func (m manifest) moduleFile() string {
	if path.Ext(m.Rules) == ".js" {
		return EngineFile
	}
	return cmp.Or(m.Rules, ModuleFile)
}
