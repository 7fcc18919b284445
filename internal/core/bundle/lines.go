package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/understudy/understudy/internal/core/plain"
)

// Lines say where each line of a built script was written. The Vite plugin puts them in its last line.
type Lines struct {
	Files []string
	// Lines has a file's index and a line for each, or nothing for one that is not the author's.
	Lines [][]int
}

// LinesOf returns a script's, which are empty if it has none.
func LinesOf(script []byte) (table Lines) {
	const mark = "\n//# lines="
	if i := bytes.LastIndex(script, []byte(mark)); i >= 0 {
		_ = json.Unmarshal(script[i+len(mark):], &table) // Errors then name no line.
	}
	return table
}

// Place returns the author's FILE:LINE for a line of the script, counted from 1, or "".
func (t Lines) Place(line int) string {
	if line < 1 || line > len(t.Lines) {
		return ""
	}
	if at := t.Lines[line-1]; len(at) == 2 && at[0] >= 0 && at[0] < len(t.Files) {
		return fmt.Sprintf("%s:%d", plain.Cut(plain.Text(t.Files[at[0]]), 100), at[1])
	}
	return ""
}
