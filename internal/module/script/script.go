// Package script makes a game of rules in JavaScript. Their side of it is
// sdk/js/runtime.js, which is bundled with them. The two exchange JSON, and the
// version of that is part of a package's format.
package script

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/plain"
)

const (
	version = 1
	// Entry is the global function that takes a request and returns the answer.
	Entry = "understudyRules"
	// FileName is what stacks call the script.
	FileName = "rules.js"
)

// A Program is a script that an engine has read.
type Program interface {
	// Start returns a new engine, with a memory that one had, or with nil as it was after reading.
	Start(memory []byte) Engine
}

// An Engine runs a script.
type Engine interface {
	// Call returns an answer that lasts until the next, or a Failure, after which the
	// engine must be closed. It may run for so many polls, of 10,000 jumps and calls each.
	Call(request []byte, polls int) ([]byte, error)
	// Memory copies all that the engine holds, and Restore puts that back.
	Memory(into []byte) []byte
	Restore(memory []byte)
	Close()
}

// A Failure is an exception, or the end of an engine's time or memory.
type Failure struct {
	Text, Stack string
	// Exhausted: it may depend on the engine's history, and so not happen on every peer.
	Exhausted bool
}

func (f *Failure) Error() string { return f.Text }

type lineTable struct{ bundle.Lines }

func linesOf(source []byte) lineTable { return lineTable{bundle.LinesOf(source)} }

// explain words a failure, with the innermost of the author's lines.
func (t lineTable) explain(err error) error {
	failure, ok := err.(*Failure) //nolint:errorlint // Engines return it bare.
	if !ok {
		return err
	}
	text := plain.Cut(plain.Text(failure.Text), 300)
	for _, frame := range strings.Split(failure.Stack, FileName+":")[1:] {
		var line int
		if _, err := fmt.Sscanf(frame, "%d", &line); err == nil && t.Place(line) != "" {
			return fmt.Errorf("%s: %s", t.Place(line), text)
		}
	}
	return fmt.Errorf("the rules: %s", text)
}

// Explain words a failure to read a script.
func Explain(source []byte, err error) error { return linesOf(source).explain(err) }

// ask makes a call, and decodes its answer.
func ask(e Engine, request []byte, polls int, into any) error {
	answer, err := e.Call(request, polls)
	if err == nil && json.Unmarshal(answer, into) != nil {
		return &Failure{Text: fmt.Sprintf("an answer is malformed: %.200s", answer)}
	}
	return err
}

// request is a call's name and its arguments, as a list.
func request(parts ...any) []byte {
	text, _ := json.Marshal(parts) // They hold nothing that JSON lacks.
	return text
}
