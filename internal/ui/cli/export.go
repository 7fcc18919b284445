package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/understudy/understudy/internal/record/store"
)

func exportCSV(ctx context.Context, out io.Writer, e *store.Export) error {
	w := csv.NewWriter(out)
	write := func(row ...string) error {
		if !e.HasTeams { // Scripts that count the columns of other games' results go on working.
			row = row[:len(row)-1]
		}
		return w.Write(row)
	}
	_ = write("match", "ended", "game", "room", "ticks", "rated", "outcome", "seat", "player", "name", "bot", "place", "score", "team") // Its error stays in w.
	err := e.EachMatch(ctx, func(m store.Result) (err error) {
		for _, p := range m.Players {
			err = write(cell(m.ID), m.Ended.Format(time.RFC3339), cell(m.Game), cell(m.Room), strconv.Itoa(m.Ticks), strconv.FormatBool(m.Rated), cell(m.Outcome),
				strconv.Itoa(p.Seat), cell(p.ID), cell(p.Name), strconv.FormatBool(p.Bot), strconv.Itoa(p.Place), strconv.Itoa(p.Score), strconv.Itoa(p.Team))
		}
		return err
	})
	w.Flush()
	return cmp.Or(err, w.Error())
}

// exportJSON writes the matches into the empty list that the report has for them.
func exportJSON(ctx context.Context, out io.Writer, e *store.Export) error {
	const list = `"matches":[`
	report, err := json.Marshal(e.Report)
	if err != nil {
		return err
	}
	before, after, _ := bytes.Cut(report, []byte(list))
	w, separator := bufio.NewWriter(out), ""
	_, _ = w.WriteString(string(before) + list) // Its error stays in w.
	err = e.EachMatch(ctx, func(m store.Result) error {
		match, err := json.Marshal(m)
		_, failed := w.WriteString(separator + string(match))
		separator = ","
		return cmp.Or(err, failed)
	})
	if err == nil {
		_, _ = w.Write(append(after, '\n'))
	}
	return cmp.Or(err, w.Flush())
}
