package site

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"

	"github.com/understudy/understudy/internal/core/bundle"
)

var stackLine = regexp.MustCompile(`(http://[^\s()]+?):(\d+):\d+`)

// ExplainThrow words a client's exception, with the innermost of the author's lines.
func (s *Site) ExplainThrow(message, stack string) string {
	place := "the client"
	for _, frame := range stackLine.FindAllStringSubmatch(stack, 32) {
		name, script := s.read(frame[1])
		line, _ := strconv.Atoi(frame[2])
		if table := bundle.LinesOf(script); table.Place(line) != "" {
			return table.Place(line) + ": " + message
		} else if name != "" && place == "the client" {
			place = name + ":" + frame[2]
		}
	}
	return place + ": " + message
}

// ExplainMissing words a request for a file that the site lacks, or returns "" if the client did not make it.
func (s *Site) ExplainMissing(urlPath, referrer string) string {
	name, text := s.read(referrer)
	if name == "" || urlPath == "/favicon.ico" {
		return ""
	}
	if before, _, found := bytes.Cut(text, []byte(path.Base(urlPath))); found {
		line := 1 + bytes.Count(before, []byte("\n"))
		if place := bundle.LinesOf(text).Place(line); place != "" {
			name = place
		} else {
			name += ":" + strconv.Itoa(line)
		}
	}
	return fmt.Sprintf("%s: the package has no %s", name, urlPath[1:])
}

func (s *Site) read(address string) (name string, text []byte) {
	at, err := url.Parse(address)
	if err != nil || address == "" || s.Find(at.Path) == nil {
		return "", nil
	}
	f := s.Find(at.Path)
	text, _ = bundle.Read(f) // Without it, only the line is lost.
	return f.Name, asUTF8(text)
}
