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

const sdkFolder = "understudy-sdk"

var usableName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)

// ErrName says that a folder's name cannot be a game's.
var ErrName = errors.New("use up to 64 letters, digits and hyphens")

// Write makes a folder, or fills an empty one, and returns the game's name. sdk
// holds the sources that a game is built against, by their paths in our module.
func Write(dir string, sdk fs.FS) (name string, err error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	name = strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(filepath.Base(absolute)))
	if !usableName.MatchString(name) {
		return "", fmt.Errorf("a game cannot be named %q: %w", filepath.Base(absolute), ErrName)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("the folder %q exists and is not empty; choose another name", dir)
	}
	write := func(file, text string) error {
		target := filepath.Join(dir, filepath.FromSlash(file))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		return os.WriteFile(target, []byte(text), 0o644)
	}
	rename := strings.NewReplacer(`"paint"`, `"`+name+`"`, "example.com/paint", "example.com/"+name)
	err = errors.Join(
		eachFile(template, func(file, text string) error {
			return write(strings.TrimSuffix(path.Base(file), ".txt"), rename.Replace(text))
		}),
		eachFile(sdk, func(file, text string) error {
			if strings.HasSuffix(file, "_test.go") {
				return nil
			}
			return write(path.Join(sdkFolder, file), text)
		}),
		write(path.Join(sdkFolder, "go.mod"), "module github.com/understudy/understudy\n\ngo 1.26.0\n"),
	)
	return name, err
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
