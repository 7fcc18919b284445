package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/record/replay"
)

// recordFlags are replay's flags for gomoku's own formats.
type recordFlags struct {
	set []string
	to  string
}

func (f *recordFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.set, "set", nil, "for a .psq file, `KEY=VALUE`: rule (default freestyle), or origin=0 if its points count from 0")
	flags.StringVar(&f.to, "to", "", "convert a gomoku match to this .psq or .sgf `file`")
}

func isPSQ(path string) bool { return strings.EqualFold(filepath.Ext(path), ".psq") }

func (f *recordFlags) readPSQ(path string) (*gomocup.Record, error) {
	set, err := parseSet(f.set)
	if err != nil {
		return nil, err
	}
	rule, err := gomocup.ParseRule(cmp.Or(set["rule"], "freestyle"))
	if err != nil {
		return nil, usageError{err}
	}
	for name, value := range set {
		if name != "rule" && (name != "origin" || value != "0" && value != "1") {
			return nil, usagef("a .psq file has no option %s=%s; use rule, or origin=0", name, value)
		}
	}
	text, err := gomocup.ReadText(path)
	if err != nil {
		return nil, err
	}
	origin := 1
	if set["origin"] == "0" {
		origin = 0
	}
	record, err := gomocup.ParsePSQ(text, rule, origin)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

func (a *app) showPSQ(f *replayFlags, path string) error {
	record, err := f.readPSQ(path)
	switch {
	case err != nil:
		return err
	case f.webAddr != "":
		return usagef("a .psq file is shown as text; leave out --web")
	case f.to != "":
		if err := writeRecord(record, f.to); err != nil || !f.json {
			return err
		}
	}
	sides := [...]string{rules.Empty: "none", rules.Black: "first", rules.White: "second"}
	fouler := sides[rules.White-rules.Stone(len(record.Moves)%2)]
	if f.json {
		out := map[string]any{"size": record.Size, "moves": len(record.Moves), "winner": sides[record.Winner], "rule": gomocup.RuleNames[record.Rule]}
		if record.Forfeit != "" {
			out["forfeit"] = map[string]string{"by": fouler, "reason": record.Forfeit}
		}
		return json.NewEncoder(a.stdout).Encode(out)
	}
	verdict := "nobody has five"
	if record.Forfeit != "" {
		verdict = fmt.Sprintf("the %s player forfeits with the last (%s)", fouler, record.Forfeit)
	} else if record.Winner != rules.Empty {
		verdict = fmt.Sprintf("the %s player wins", sides[record.Winner])
	}
	_, err = fmt.Fprintf(a.stdout, "%s%s (x) v %s (o), %s, %d moves: %s\n", drawRecord(record),
		plain.Text(cmp.Or(record.Black, "Black")), plain.Text(cmp.Or(record.White, "White")), gomocup.RuleNames[record.Rule], len(record.Moves), verdict)
	return err
}

// drawRecord is a diagram with each stone's number.
func drawRecord(r *gomocup.Record) string {
	numbers, width := map[rules.Point]int{}, len(fmt.Sprint(len(r.Moves)))+2
	for i, move := range r.Moves {
		numbers[move.Point] = cmp.Or(numbers[move.Point], i+1)
	}
	var text strings.Builder
	for y := range r.Size {
		for x := range r.Size {
			mark := "."
			if n := numbers[rules.Point{X: x, Y: y}]; n > 0 {
				mark = fmt.Sprintf("%d%c", n, "ox"[n%2])
			}
			fmt.Fprintf(&text, "%*s", width, mark)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func writeRecord(r *gomocup.Record, path string) (err error) {
	text := r.PSQ()
	if strings.EqualFold(filepath.Ext(path), ".sgf") {
		if text, err = r.SGF(); err != nil {
			return err
		}
	} else if !isPSQ(path) {
		return usagef("--to needs a file that ends in .psq or .sgf")
	}
	return os.WriteFile(path, text, 0o644)
}

// convertReplay writes one of our own replays of gomoku as a record.
func (a *app) convertReplay(recorded *replay.Replay, path string) error {
	game, err := a.catalog(a.storeFolder()).Recorded(room.GameRef{Name: recorded.Game, Rules: recorded.Rules, Digest: recorded.Digest})
	if err != nil {
		return err
	}
	scribe := gomocup.NewScribe(game)
	if scribe == nil {
		return usagef("only gomoku can be converted, and this is a match of %s", plain.Text(recorded.Game))
	}
	player, err := recorded.Play(game)
	if err == nil {
		err = cmp.Or(recorded.Damage, player.Seek(recorded.LastTick))
	}
	if err != nil {
		return fmt.Errorf("the replay %w", err)
	}
	var places []int
	if recorded.End != nil {
		places = recorded.End.Places
	}
	return writeRecord(scribe.Record(player.Current().(games.Observer).Observe(0), recorded.Players, places, ""), path)
}
