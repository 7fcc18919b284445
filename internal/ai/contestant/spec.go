// Package contestant lets programs play: Gomocup engines, bots that speak JSON
// lines, and a game's built-in AI.
package contestant

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/core/plain"
)

// Kinds of player.
const (
	BuiltIn = "bot"
	Gomocup = "gomocup"
	JSON    = "json"
	Remote  = "remote"
)

const (
	maxNameBytes = 64
	maxClock     = 24 * time.Hour
)

// Clock is a time control.
type Clock struct {
	// Turn limits one answer; 0 asks for it at once.
	Turn time.Duration `json:"turn"`
	// Match limits a whole game, or is 0. Increment is added after each answer.
	Match     time.Duration `json:"match"`
	Increment time.Duration `json:"increment"`
	// Tolerance is how far past either limit an answer is still taken.
	Tolerance time.Duration `json:"tolerance"`
	// Start limits starting up, which counts against Match but not Turn.
	Start time.Duration `json:"start"`
}

// Spec says who a player is and how it is run.
type Spec struct {
	Name   string            `json:"name"`
	Kind   string            `json:"kind"`
	Args   []string          `json:"args,omitempty"`
	Dir    string            `json:"dir,omitempty"`
	Memory int64             `json:"memory"`
	Info   map[string]string `json:"info,omitempty"`
	Clock
}

// Defaults is what a Spec starts from.
func Defaults() Spec {
	return Spec{Memory: 1 << 30, Clock: Clock{Turn: 5 * time.Second, Tolerance: time.Second, Start: 15 * time.Second}}
}

var setting = regexp.MustCompile(`(?s)^([A-Za-z][\w.]*)=(.*)$`)

// Parse reads "[KEY=VALUE]... COMMAND" over defaults. COMMAND may be "bot" or "remote".
func Parse(text string, defaults Spec, game *games.Type) (Spec, error) {
	s := defaults
	words, err := split(text)
	if info, statErr := os.Stat(text); statErr == nil && info.Mode().IsRegular() && strings.ContainsAny(text, `/\`) {
		words, err = []string{text}, nil // A path needs no quotes.
	}
	for ; err == nil && len(words) > 0 && setting.MatchString(words[0]); words = words[1:] {
		match := setting.FindStringSubmatch(words[0])
		err = s.Set(match[1], match[2])
	}
	if err == nil {
		err = s.setCommand(words, game)
	}
	if err != nil {
		return s, fmt.Errorf("player %q: %w", plain.Cut(text, 80), err)
	}
	return s, nil
}

func (s *Spec) setCommand(words []string, game *games.Type) error {
	if len(words) == 0 {
		return errors.New("it names no command; give one, or bot for the built-in AI")
	}
	if s.Name == "" {
		s.Name = plain.Cut(plain.Text(nameOf(words)), maxNameBytes)
	}
	switch alone := len(words) == 1; {
	case alone && words[0] == BuiltIn && game != nil && game.NewBot == nil:
		return fmt.Errorf("%s has no built-in bot", game.Name)
	case alone && (words[0] == BuiltIn || words[0] == Remote):
		s.Kind = words[0]
		return nil
	case game != nil && s.Kind == Gomocup && !gomocup.Plays(game):
		return fmt.Errorf("a Gomocup engine cannot play %s", game.Name)
	}
	s.Args = words
	_, err := s.process().Resolve()
	return err
}

// Perceives reports whether the player may have a use for Request.Percept.
func (s *Spec) Perceives(game *games.Type) bool {
	return game.Spaces != nil && (s.Kind == Remote || s.Kind != BuiltIn && s.speaksJSON(game))
}

func (s *Spec) speaksJSON(game *games.Type) bool { return s.Kind == JSON || !gomocup.Plays(game) }

// nameOf prefers a script to the interpreter that runs it.
func nameOf(words []string) string {
	name := words[0]
	for _, word := range words[1:] {
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && filepath.Base(words[0]) == words[0] {
			name = word
			break
		}
	}
	name = filepath.Base(name)
	return strings.TrimPrefix(strings.TrimSuffix(name, filepath.Ext(name)), "pbrain-")
}

func (s *Spec) process() subprocess.Spec {
	return subprocess.Spec{Args: s.Args, Dir: s.Dir, MaxMemory: s.Memory}
}

// Set changes one setting.
func (s *Spec) Set(key, value string) (err error) {
	clocks := map[string]*time.Duration{"turn": &s.Turn, "match": &s.Match, "increment": &s.Increment, "tolerance": &s.Tolerance, "start": &s.Start}
	switch lower := strings.ToLower(key); {
	case plain.Text(value) != value:
		return fmt.Errorf("%s has a control character", key)
	case clocks[lower] != nil:
		if _, notNumber := strconv.ParseFloat(value, 64); notNumber == nil {
			value += "s"
		}
		if *clocks[lower], err = time.ParseDuration(value); err != nil || *clocks[lower] < 0 || *clocks[lower] > maxClock {
			return fmt.Errorf("%s cannot be %q; use a time such as 500ms or 30s, up to 24h", key, value)
		}
	case lower == "memory":
		megabytes, err := strconv.ParseUint(strings.TrimSuffix(strings.ToUpper(value), "MB"), 10, 24)
		if s.Memory = int64(megabytes) << 20; err != nil {
			return fmt.Errorf("memory cannot be %q; use megabytes, such as 350MB, or 0 for no limit", value)
		}
	case lower == "name" && value != "" && len(value) <= maxNameBytes:
		s.Name = value
	case lower == "dir":
		s.Dir = value
	case lower == "proto" && (value == Gomocup || value == JSON):
		s.Kind = value
	case strings.HasPrefix(lower, "info.") && len(key) > len("info."):
		info := map[string]string{key[len("info."):]: value}
		for k, v := range s.Info {
			if _, set := info[k]; !set {
				info[k] = v
			}
		}
		s.Info = info // The old map may be another player's too.
	default:
		return fmt.Errorf("%s=%.20s is not a setting; use name (up to %d bytes), dir, proto (gomocup or json), turn, match, increment, tolerance, start, memory or info.KEY", key, value, maxNameBytes)
	}
	return nil
}

// split divides a command as a shell would, but expands nothing.
func split(text string) (words []string, err error) {
	var word []rune
	var quote rune
	inWord, escaped := false, false
	for _, r := range text {
		switch {
		case escaped:
			word, escaped = append(word, r), false
		case r == '\\' && quote != '\'' && runtime.GOOS != "windows":
			inWord, escaped = true, true
		case r == quote && quote != 0:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			inWord, quote = true, r
		case quote == 0 && unicode.IsSpace(r):
			if inWord {
				words, word, inWord = append(words, string(word)), nil, false
			}
		default:
			word, inWord = append(word, r), true
		}
	}
	if quote != 0 || escaped {
		return nil, errors.New("a quote is not closed")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}
