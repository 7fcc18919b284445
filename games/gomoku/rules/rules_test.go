package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// diagram sets up rows of X, O and dots in the middle of a board, and returns the point marked P.
func diagram(rule Rule, turn Stone, rows string) (*Board, Point) {
	b := NewBoard(15, rule)
	var marked Point
	for y, row := range strings.Fields(rows) {
		for x, c := range row {
			p := Point{x + 2, y + 3}
			b.cells[b.index(p)] = map[rune]Stone{'X': Black, 'O': White}[c]
			if c == 'P' {
				marked = p
			}
		}
	}
	if turn == White {
		b.moves = []Point{{}}
	}
	return b, marked
}

func TestRenjuFouls(t *testing.T) {
	for rows, want := range map[string]error{
		"XXXPXX":                             ErrOverline,
		"X.XPX.X":                            ErrDoubleFour,
		"XX.PX.XX":                           ErrDoubleFour,
		"XXX.P.XXX":                          ErrDoubleFour,
		".XXPX.":                             nil,
		"..PXX ..X ..X":                      ErrDoubleThree,
		"..PX.X ..X . ..X":                   ErrDoubleThree,
		"..PXXX ..X ..X":                     nil,
		"..PXXX .XX X.X":                     ErrDoubleThree,
		"XXPXX ..X ..X ..X ..X ..X":          nil,
		"O.PXX.O ..X ..X":                    nil,
		"X..PXX..X ...X ...X":                nil,
		".....X .....X O.PXX. ..X..X ..X":    nil, // The only way to a straight four is a double four.
		".....X .....X O.PXX. ..X..X ..X..X": nil, // ... or a five.
		".....X .....X O.PXX. ..X..X ..X..X .....X": nil, // ... or an overline.
		".....X O.PXX. ..X..X ..X":                  ErrDoubleThree,
		".....X.X .....XX O.PXX. ..X..X ..X":        nil, // ... or a double three.
	} {
		b, p := diagram(Renju, Black, rows)
		if got := b.Check(p); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", rows, got, want)
		}
	}
}

func TestWhatWins(t *testing.T) {
	for rows, want := range map[string][5]bool{
		"XXPXX":   {true, true, true, true, true},
		"OXXPXX":  {true, true, true, true, true},
		"OXXPXXO": {true, true, true, false, false},
		"XXPXXX":  {true, false, false, true, false},
		"XXPX.X":  {},
	} {
		for rule, wins := range want {
			b, p := diagram(Rule(rule), Black, rows)
			if got := b.Play(p) == nil && b.Five() != nil; got != wins {
				t.Errorf("%s under rule %d: won = %v", rows, rule, got)
			}
		}
	}
}

func TestOwnRecords(t *testing.T) { playRecords(t, "testdata/psq") }

func TestTournamentRecords(t *testing.T) {
	const shared = "../../../../shared"
	if _, err := os.Stat(shared); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the Gomocup records are not beside this checkout")
	}
	playRecords(t, shared+"/gomoku/psq")
}

func playRecords(t *testing.T, dir string) {
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		var file, rule, want string
		var size, moves int
		if _, err := fmt.Sscan(row, &file, &size, &rule, &moves, &want); err != nil {
			t.Fatal(err)
		}
		record, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		b := NewBoard(size, map[string]Rule{"standard": Standard, "renju": Renju}[rule])
		got := "none"
		for i, line := range strings.Split(string(record), "\n")[1 : moves+1] {
			var x, y int
			if _, err := fmt.Sscanf(line, "%d,%d", &x, &y); err != nil || got != "none" {
				t.Fatalf("%s, move %d: winner %s, error %v", file, i+1, got, err)
			}
			if err := b.Play(Point{x - 1, y - 1}); err != nil {
				t.Fatalf("%s, move %d: %v", file, i+1, err)
			}
			if b.Five() != nil {
				got = []string{"first", "second"}[i%2]
			}
		}
		if got != want {
			t.Errorf("%s: winner %s, want %s", file, got, want)
		}
	}
}

func TestBestFindsTheOnlyMove(t *testing.T) {
	for name, rows := range map[string]string{
		"wins before blocking": "OXXXXP . .OOOO",
		"blocks a four":        "XOOPOO . ..XXX",
		"makes an open four":   ".XXPX. . ..OOO",
		"makes four and three": "OXXXP ....X ....X . .OOO",
	} {
		for seed := range uint64(5) {
			b, want := diagram(Freestyle, Black, rows)
			if got, _, _ := b.Best(seed, 2000); got != want {
				t.Errorf("%s: played %v, want %v", name, got, want)
			}
		}
	}
}

func TestSearchBeatsNoSearchAndNeverFouls(t *testing.T) {
	wins, losses := 0, 0
	for game := range 20 {
		b, strong := NewBoard(15, Rule(game%5)), Black+Stone(game&1)
		for b.Five() == nil {
			budget := 0
			if b.Turn() == strong {
				budget = 1500
			}
			p, _, ok := b.Best(uint64(game), budget)
			if !ok {
				break
			}
			if err := b.Play(p); err != nil {
				t.Fatalf("game %d: %v", game, err)
			}
		}
		if b.Five() != nil && b.Turn() != strong {
			wins++
		} else if b.Five() != nil {
			losses++
		}
	}
	t.Logf("won %d, lost %d", wins, losses)
	if wins < 14 {
		t.Errorf("won %d and lost %d of 20", wins, losses)
	}
}

func BenchmarkBest(b *testing.B) {
	board, _ := diagram(Renju, Black, "..O..X .XO.O ..XXO ..O.X .X...O")
	for b.Loop() {
		board.Best(1, 4000)
	}
}
