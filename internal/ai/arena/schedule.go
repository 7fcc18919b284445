package arena

import (
	"cmp"
	"slices"
)

// A fixture is one game. A table plays a set from one seed and opening, in which
// each of its players has each seat once. Every table does so before the next round.
type fixture struct {
	number, round int
	players       []int // by seat
}

// TableSize returns the number of players in each game.
func (r *Rules) TableSize() int { return cmp.Or(r.Seats, 2) }

// tables lists each choice of players that meets. It stops once they are too many to play.
func (t *Tournament) tables() [][]int {
	size := t.TableSize()
	var choose func(table []int, from int)
	choose = func(table []int, from int) {
		if len(table) == size {
			t.chosen = append(t.chosen, slices.Clone(table))
			return
		}
		last := len(t.Players) - (size - len(table))
		if t.Gauntlet && len(table) == 0 {
			last = min(last, 0)
		}
		for player := from; player <= last && len(t.chosen)*size <= MaxGames; player++ {
			choose(append(table, player), player+1)
		}
	}
	if t.chosen == nil {
		choose(nil, 0)
	}
	return t.chosen
}

// Total returns how many games a whole tournament has, or some number over MaxGames.
func (t *Tournament) Total() int { return int(min(int64(len(t.tables()))*int64(t.Games), 1<<30)) }

func (t *Tournament) fixture(number int) fixture {
	tables, size := t.tables(), t.TableSize()
	set, shift := number/size, number%size
	table, round := tables[set%len(tables)], set/len(tables)
	if t.Type != nil && len(t.Type.Teams) > 0 { // Each round deals new teammates, or two who share a team could not be told apart.
		turn := 1 + round%(size-1)
		table = slices.Concat(table[:1], table[turn:], table[1:turn])
	}
	return fixture{number: number, round: round, players: slices.Concat(table[shift:], table[:shift])}
}

// Names returns the name of each of those players.
func (t *Tournament) Names(players []int) (names []string) {
	for _, player := range players {
		names = append(names, t.Players[player].Name)
	}
	return names
}
