package contestant

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A File is one that a player's command names.
type File struct {
	Word, Path string
	// IsCode is set for the program, and for a script that it runs.
	IsCode bool
}

var scriptKinds = strings.Fields(".py .js .mjs .ts .sh .rb .pl .lua .jar .exe .dll .wasm .ps1 .bat .cmd")

// Files returns the program, and each argument that is a file, also as in --weights=FILE.
func (s *Spec) Files() (files []File) {
	if len(s.Args) == 0 {
		return nil
	}
	program, err := s.process().Resolve()
	if err != nil {
		return nil
	}
	files = append(files, File{s.Args[0], program, true})
	for _, word := range s.Args[1:] {
		path := word
		if _, value, isFlag := strings.Cut(word, "="); isFlag && word[0] == '-' {
			path = value
		}
		places := []string{filepath.Join(s.Dir, path), filepath.Join(filepath.Dir(program), path)}
		if filepath.IsAbs(path) {
			places = []string{path}
		}
		for _, place := range places {
			if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
				isCode := info.Mode()&0o111 != 0 || slices.Contains(scriptKinds, strings.ToLower(filepath.Ext(path)))
				files = append(files, File{word, place, isCode})
				break
			}
		}
	}
	return files
}
