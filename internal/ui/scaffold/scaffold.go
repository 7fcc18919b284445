// Package scaffold writes the folder of a new game.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed template
var template embed.FS

//go:embed web
var web embed.FS

//go:embed ts
var typeScript embed.FS

const sdkFolder = "understudy-sdk"

var usableName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)

// ErrName says that a folder's name cannot be a game's.
var ErrName = errors.New("use up to 64 letters, digits and hyphens")

// jsSDK is where sdk has the npm package.
const jsSDK = "sdk/js/"

// A project is a folder that is being filled.
type project struct{ dir, name string }

// start takes a new folder, or an empty one.
func start(dir string) (project, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return project{}, err
	}
	p := project{dir, strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(filepath.Base(absolute)))}
	if !usableName.MatchString(p.name) {
		return p, fmt.Errorf("a game cannot be named %q: %w", filepath.Base(absolute), ErrName)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return p, fmt.Errorf("the folder %q exists and is not empty; choose another name", dir)
	}
	return p, nil
}

func (p project) write(file, text string) error {
	target := filepath.Join(p.dir, filepath.FromSlash(file))
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, []byte(text), 0o644)
}

// fill copies a template, whose files end in .txt where our own tools would otherwise take them for ours.
func (p project) fill(template fs.FS) error {
	rename := strings.NewReplacer(`"paint"`, `"`+p.name+`"`, "example.com/paint", "example.com/"+p.name)
	return eachFile(template, func(file, text string) error {
		_, file, _ = strings.Cut(strings.TrimSuffix(file, ".txt"), "/")
		return p.write(strings.Replace(file, "gitignore", ".gitignore", 1), rename.Replace(text))
	})
}

// Write starts a game in Go, and returns its name. sdk holds the sources that a
// game is built against, by their paths in our module.
func Write(dir string, sdk fs.FS) (name string, err error) {
	p, err := start(dir)
	if err != nil {
		return "", err
	}
	return p.name, errors.Join(
		p.fill(template),
		eachFile(sdk, func(file, text string) error {
			if strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, jsSDK) {
				return nil
			}
			return p.write(path.Join(sdkFolder, file), text)
		}),
		p.write(path.Join(sdkFolder, "go.mod"), "module github.com/understudy/understudy\n\ngo 1.26.0\n"),
	)
}

// WriteTypeScript is Write for a Vite project.
func WriteTypeScript(dir string, sdk fs.FS) error {
	p, err := start(dir)
	if err != nil {
		return err
	}
	return errors.Join(p.fill(typeScript), eachFile(sdk, func(file, text string) error {
		if inner, ours := strings.CutPrefix(file, jsSDK); ours || file == "LICENSE" {
			return p.write(path.Join(sdkFolder, inner), text)
		}
		return nil
	}))
}

// AddClient puts the game's own web client in a folder that Write has made.
func AddClient(dir string) error {
	return eachFile(web, func(file, text string) error {
		return os.WriteFile(filepath.Join(dir, path.Base(file)), []byte(text), 0o644)
	})
}

func eachFile(files fs.FS, visit func(file, text string) error) error {
	return fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, file)
		if err != nil {
			return err
		}
		return visit(file, string(text))
	})
}
