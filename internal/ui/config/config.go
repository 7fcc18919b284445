// Package config reads files of `name = value;` lines with # comments. It does
// not know the names. Its errors quote no value, since one may be a password.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
)

const (
	version  = "1"
	maxBytes = 1 << 20
)

// A Setting is one statement. Its name is in lower case, with hyphens for underscores.
type Setting struct {
	Name, Value string
	Line        int
}

// Read parses a file. Errors name it.
func Read(path string) ([]Setting, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	settings, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return settings, nil
}

// Parse reads UTF-8, or UTF-16 with a byte order mark. It checks and leaves out the version.
func Parse(data []byte) ([]Setting, error) {
	if len(data) > maxBytes {
		return nil, errors.New("the file is over the limit of 1 MB")
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		data, _ = textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewDecoder().Bytes(data) // It marks what is wrong.
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(strings.TrimSuffix(string(data), "\x1a"))
	var settings []Setting
	for i, line := range strings.Split(text, "\n") {
		for line = skipFiller(line); line != "" && line[0] != '#'; line = skipFiller(line) {
			s := Setting{Line: i + 1}
			var err error
			s.Name, s.Value, line, err = statement(line)
			switch {
			case err != nil:
				return nil, fmt.Errorf("line %d: %w", s.Line, err)
			case s.Name != "version":
				settings = append(settings, s)
			case s.Value != version:
				return nil, fmt.Errorf("line %d: this program reads version %s of the file; upgrade it, or write version = %s;", s.Line, version, version)
			}
		}
	}
	return settings, nil
}

func skipFiller(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return r == ';' || unicode.IsSpace(r) })
}

// closers has the quotes, with those that word processors put in.
var closers = map[rune]string{'"': `"`, '\'': `'`, '“': "”", '‘': "’"}

func statement(text string) (name, value, rest string, err error) {
	name, text, found := strings.Cut(text, "=")
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
	if !found || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") != "" {
		return "", "", "", errors.New("expected name = value; with quotes around a value that has a semicolon")
	}
	trimmed := strings.TrimSpace(text)
	if opener, size := utf8.DecodeRuneInString(trimmed); closers[opener] != "" {
		value, rest, found = strings.Cut(trimmed[size:], closers[opener])
		if rest = strings.TrimSpace(rest); !found || rest != "" && rest[0] != ';' && rest[0] != '#' {
			return "", "", "", fmt.Errorf("the quotes around the value of %s do not match", name)
		}
	} else {
		end := bareEnd(text)
		value, rest = strings.TrimSpace(text[:end]), text[end:]
	}
	if !utf8.ValidString(value) {
		return "", "", "", fmt.Errorf("the value of %s is not UTF-8; save the file in that encoding", name)
	}
	return name, value, rest, nil
}

// bareEnd finds where a value with no quotes ends. A # within a word is part of it.
func bareEnd(text string) int {
	spaced := false
	for i, r := range text {
		if r == ';' || r == '#' && spaced {
			return i
		}
		spaced = unicode.IsSpace(r)
	}
	return len(text)
}
