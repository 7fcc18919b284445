package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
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
	set   []string
	to    string
	game  int
	force bool
}

func (f *recordFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.set, "set", nil, "for a .psq or .sgf file, `KEY=VALUE`: rule (default: the file's, or freestyle), or origin=0 if a .psq counts from 0")
	flags.IntVar(&f.game, "game", 1, "which game of an .sgf collection, from 1")
	flags.StringVar(&f.to, "to", "", "convert a gomoku match to this .psq or .sgf `file`")
	flags.BoolVar(&f.force, "force", false, "let --to replace a file")
}

func isPSQ(path string) bool { return strings.EqualFold(filepath.Ext(path), ".psq") }

func isSGF(path string) bool { return strings.EqualFold(filepath.Ext(path), ".sgf") }

func (f *recordFlags) readRecord(path string) (*gomocup.Record, error) {
	set, err := parseSet(f.set)
	if err != nil {
		return nil, err
	}
	rule, err := gomocup.ParseRule(cmp.Or(set["rule"], "freestyle"))
	if err != nil {
		return nil, usageError{err}
	}
	for name, value := range set {
		isOrigin := name == "origin" && (value == "0" || value == "1") && isPSQ(path)
		if name != "rule" && !isOrigin {
			return nil, usagef("a %s file has no option %s=%s; use rule, or origin=0 for a .psq", filepath.Ext(path), name, value)
		}
	}
	if f.game < 1 {
		return nil, usagef("--game counts from 1")
	}
	text, err := gomocup.ReadText(path)
	if err != nil {
		return nil, err
	}
	origin := 1
	if set["origin"] == "0" {
		origin = 0
	}
	var record *gomocup.Record
	if isSGF(path) {
		record, err = gomocup.ParseSGF(text, f.game, set["rule"])
	} else {
		record, err = gomocup.ParsePSQ(text, rule, origin)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

func (a *app) showRecord(f *replayFlags, path string) error {
	record, err := f.readRecord(path)
	switch {
	case err != nil:
		return err
	case f.webAddr != "":
		return usagef("a %s file is shown as text; leave out --web", filepath.Ext(path))
	case f.to != "":
		if err := f.writeRecord(record); err != nil || !f.json {
			return err
		}
	}
	sides := [...]string{rules.Empty: "none", rules.Black: "first", rules.White: "second"}
	var fouler string
	if record.Forfeit != "" {
		fouler = sides[record.Colour(len(record.Moves)-1)]
	}
	if f.json {
		out := map[string]any{"size": record.Size, "moves": len(record.Moves), "winner": sides[record.Winner], "rule": gomocup.RuleNames[record.Rule]}
		if record.Forfeit != "" {
			out["forfeit"] = map[string]string{"by": fouler, "reason": record.Forfeit}
		}
		if len(record.Setup) > 0 {
			out["setup"] = len(record.Setup)
		}
		if record.Result != "" {
			out["result"] = record.Result
		}
		return json.NewEncoder(a.stdout).Encode(out)
	}
	verdict := "nobody has five"
	if record.Forfeit != "" {
		verdict = fmt.Sprintf("the %s player forfeits with the last (%s)", fouler, record.Forfeit)
	} else if record.Winner != rules.Empty {
		verdict = fmt.Sprintf("the %s player wins", sides[record.Winner])
	} else if record.Result != "" && record.Result != "?" {
		verdict += ", and the file's result is " + plain.Text(record.Result)
	}
	_, err = fmt.Fprintf(a.stdout, "%s%s (x) v %s (o), %s, %d moves: %s\n", drawRecord(record),
		plain.Text(cmp.Or(record.Black, "Black")), plain.Text(cmp.Or(record.White, "White")), gomocup.RuleNames[record.Rule], len(record.Moves), verdict)
	return err
}

// drawRecord is a diagram with each move's number. A setup stone has none.
func drawRecord(r *gomocup.Record) string {
	marks, width := map[rules.Point]string{}, len(fmt.Sprint(len(r.Moves)))+2
	for step := range r.Steps() {
		mark := [...]string{rules.Black: "x", rules.White: "o"}[step.Stone]
		if step.Move > 0 {
			mark = cmp.Or(marks[step.Point], fmt.Sprint(step.Move, mark)) // A foul does not replace a stone.
		}
		marks[step.Point] = mark
	}
	var text strings.Builder
	for y := range r.Size {
		for x := range r.Size {
			fmt.Fprintf(&text, "%*s", width, cmp.Or(marks[rules.Point{X: x, Y: y}], "."))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func (f *recordFlags) writeRecord(r *gomocup.Record) (err error) {
	var text []byte
	path := f.to
	switch {
	case isSGF(path):
		text, err = r.SGF()
	case isPSQ(path):
		if r, err = r.Alternating(); err == nil {
			text = r.PSQ()
		}
	default:
		err = usagef("--to needs a file that ends in .psq or .sgf")
	}
	if err != nil {
		return err
	}
	return writeOutput(path, text, f.force)
}

// convertReplay writes one of our own replays of gomoku as a record.
func (a *app) convertReplay(recorded *replay.Replay, f *recordFlags) error {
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
	return f.writeRecord(scribe.Record(player.Current().(games.Observer).Observe(0), recorded.Players, places, ""))
}
