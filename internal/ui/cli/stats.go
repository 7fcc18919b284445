package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/ui/web"
)

const shownRows = 20

func (a *app) statsCommand() *cobra.Command {
	var dsn, webAddr string
	var asJSON, asCSV, ratings bool
	var limit int
	cmd := &cobra.Command{
		Use:       "stats [GAME]",
		Short:     "Show results, ratings and saved matches",
		Example:   "  understudy stats gomoku\n  understudy stats --csv > history.csv\n  understudy stats --web 127.0.0.1:8747",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: a.gameNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := a.source(dsn)
			switch {
			case err != nil:
				return err
			case asJSON && asCSV || webAddr != "" && (asJSON || asCSV):
				return usagef("give only one of --json, --csv and --web")
			case limit < 0:
				return usagef("the limit cannot be %d; use --limit from 1, or 0 for all", limit)
			case !asJSON && !asCSV && !cmd.Flags().Changed("limit"):
				limit = shownRows
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), readTime)
			defer cancel()
			archive.Recover(ctx, a.storeFolder(), source)
			game := strings.ToLower(strings.Join(args, ""))
			if asJSON || asCSV {
				export, err := store.OpenExport(ctx, source, game, limit)
				if err != nil {
					return err
				}
				defer export.Close()
				switch { // These have no time limit, since their reader may be slow.
				case asJSON:
					return exportJSON(cmd.Context(), a.stdout, export)
				case ratings:
					return csv.NewWriter(a.stdout).WriteAll(leaderboardRows(export.Leaderboard))
				}
				return exportCSV(cmd.Context(), a.stdout, export)
			}
			report, err := store.ReadReport(ctx, source, game, limit)
			switch {
			case err != nil:
				return err
			case webAddr != "":
				return a.servePage(cmd.Context(), a.statsServer(source, game), webAddr, "the results")
			case ratings:
				report.Matches, report.Saved = nil, nil
			}
			if len(report.Matches)+len(report.Leaderboard)+len(report.Saved) == 0 {
				fmt.Fprintln(a.stdout, plain.Text(fmt.Sprintf("No results yet in %v.", source)))
			}
			return printReport(a.stdout, report)
		},
	}
	flags := cmd.Flags()
	addDB(flags, &dsn)
	flags.BoolVar(&asJSON, "json", false, "print one object, with leaderboard, matches and saved")
	flags.BoolVar(&asCSV, "csv", false, "print a row for each player of each match")
	flags.BoolVar(&ratings, "leaderboard", false, "only the ratings, as a table or with --csv")
	flags.IntVar(&limit, "limit", 0, "the most `rows` of each kind; 0 is all (default: 20 on screen, all when exporting)")
	flags.StringVar(&webAddr, "web", "", "serve them as a page at `IP:PORT`")
	return cmd
}

// statsServer has only the page of results.
func (a *app) statsServer(source store.Source, game string) *web.Server {
	server := web.New(web.Config{Log: a.logs.Logger})
	server.LinkReplays(a.storeFolder(), a.catalog(a.storeFolder()))
	server.Handle("GET /{$}", server.ShowStats(source, game))
	return server
}

// printReport puts names last, where their width on screen upsets no column.
func printReport(out io.Writer, report store.Report) error {
	table, gap := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), ""
	heading := func(rows int, text string) {
		if rows > 0 {
			fmt.Fprintln(table, gap+text)
			gap = "\n"
		}
	}
	const date = "2006-01-02 15:04"
	heading(len(report.Leaderboard), "GAME\tRANK\tRATING\tWON\tDRAWN\tLOST\tPLAYER")
	for _, s := range report.Leaderboard {
		fmt.Fprintf(table, "%s\t%d\t%.0f\t%d\t%d\t%d\t%s\n", plain.Text(s.Game), s.Rank, s.Rating, s.Wins, s.Draws, s.Losses, plain.Text(s.Name))
	}
	heading(len(report.Cuts), "GAME\tDECIDED BY A CUT\tPLAYER")
	for _, c := range report.Cuts {
		fmt.Fprintf(table, "%s\t%d\t%s\n", plain.Text(c.Game), c.Matches, plain.Text(c.Name))
	}
	heading(len(report.Matches), "ENDED\tGAME\tLENGTH\tMATCH")
	for _, m := range report.Matches {
		text := m.Names() + "; " + m.Outcome
		if m.Mark() != "" {
			text += " (" + m.Mark() + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", m.Ended.Local().Format(date), plain.Text(m.Game), replay.Clock(m.Ticks), plain.Text(text))
	}
	heading(len(report.Saved), "SAVED\tGAME\tLENGTH\tID\tUNFINISHED MATCH")
	for _, s := range report.Saved {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.8s\t%s\n", s.Date.Local().Format(date), plain.Text(s.Game), replay.Clock(s.Ticks), plain.Text(s.ID), plain.Text(s.Names()+" in "+s.Room))
	}
	return table.Flush()
}

// formula matches where a spreadsheet would start one. Many split rows at semicolons, whatever the quotes.
var formula = regexp.MustCompile(`(^|;)([\s\pZ"]*[-=+@－＝＋＠])`)

// cell keeps a spreadsheet from taking text for a formula.
func cell(text string) string { return formula.ReplaceAllString(plain.Text(text), "$1'$2") }

func leaderboardRows(board []store.Standing) [][]string {
	rows := [][]string{{"game", "rank", "player", "name", "rating", "played", "wins", "draws", "losses"}}
	for _, s := range board {
		rows = append(rows, []string{
			cell(s.Game), strconv.Itoa(s.Rank), cell(s.Player), cell(s.Name), strconv.FormatFloat(s.Rating, 'f', 2, 64),
			strconv.Itoa(s.Played), strconv.Itoa(s.Wins), strconv.Itoa(s.Draws), strconv.Itoa(s.Losses),
		})
	}
	return rows
}
