package gomocup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

const gameName = "gomoku"

// Plays reports whether Gomocup's engines and records suit a game: whether it is
// the built-in gomoku, or a copy of it in a module, and not just its namesake.
func Plays(game *games.Type) bool {
	begin := game.Output(opGameBegin)
	return game.Name == gameName && begin != nil && begin.Name == "MSG_GAMEBEGIN" && game.Declared().Turn == opTurn
}

// ForTournament changes the options given for a game to Gomocup's conventions,
// if it plays that game: an illegal move loses, and the manager keeps the clocks,
// in real time. It returns the seconds of the clocks that it took out, by name.
func ForTournament(game *games.Type, given map[string]string) (clocks map[string]string) {
	if !Plays(game) {
		return nil
	}
	clocks = map[string]string{}
	for _, clock := range []string{"turn", "match"} {
		if seconds := given[clock]; seconds != "" && seconds != "0" {
			clocks[clock] = seconds
		}
		given[clock] = "0"
	}
	given["foul"] = "lose"
	return clocks
}

// ForRoom is ForTournament for a room that an engine hosts, which keeps its own
// clocks. It returns the time for a move, if one was given.
func ForRoom(game string, given map[string]string) (turn time.Duration) {
	if game != gameName || given == nil {
		return 0
	}
	given["foul"] = cmp.Or(given["foul"], "lose")
	turn, _ = time.ParseDuration(given["turn"] + "s")
	return turn
}

// An Opening is the stones that a game starts with.
type Opening = []rules.Point

// ReadOpenings reads a file of openings for a game with those options. The path "none" is the empty board.
func ReadOpenings(path string, game *games.Type, options games.Options) ([]Opening, error) {
	if !Plays(game) || options["opening"] != "none" {
		return nil, errors.New("--openings is for gomoku with no Swap2")
	}
	if path == "none" {
		return []Opening{{}}, nil
	}
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	rule, err := ParseRule(options["rule"])
	if err != nil {
		return nil, err
	}
	openings, err := ParseOpenings(text, options.Int("size"), rule)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return openings, nil
}

// RandomOpening returns a round's three stones near the centre, or nil for a game that takes no opening.
func RandomOpening(game *games.Type, options games.Options, seed uint64, round int) (opening Opening) {
	const stones, widest = 3, 7
	if !Plays(game) || options["opening"] != "none" {
		return nil
	}
	size, first := options.Int("size"), games.Rand(seed)
	width, random := min(size, widest), games.Rand(first.Uint64()+uint64(round)<<32)
	for len(opening) < stones {
		p := rules.Point{X: (size-width)/2 + random.Below(width), Y: (size-width)/2 + random.Below(width)}
		if !slices.Contains(opening, p) {
			opening = append(opening, p)
		}
	}
	return opening
}

// OpeningInputs returns the inputs that lay an opening.
func OpeningInputs(opening Opening) (inputs []games.Input) {
	for i, stone := range opening {
		inputs = append(inputs, games.Input{Packet: Place(stone), Seat: i % 2})
	}
	return inputs
}

// A Scribe makes the Record of a match. A nil one, for another game, notes nothing.
type Scribe struct{ sent []Move }

// NewScribe returns nil unless Gomocup's records suit the game.
func NewScribe(game *games.Type) *Scribe {
	if !Plays(game) {
		return nil
	}
	return &Scribe{}
}

// Note takes a player's input, and how long it thought.
func (s *Scribe) Note(input games.Packet, took time.Duration) {
	if stone, ok := Placed(input); ok && s != nil {
		s.sent = append(s.sent, Move{stone, int(took.Milliseconds())})
	}
}

// Record returns the match, given seat 0's last observation. places is nil for
// one that is unfinished, and forfeit is the loser's fault or "".
func (s *Scribe) Record(observation []games.Packet, players []string, places []int, forfeit string) *Record {
	position, black := ReadPosition(observation), 0
	if !position.Black {
		black = 1
	}
	r := &Record{Size: position.Size, Rule: position.Rule, Black: players[black], White: players[1-black], Forfeit: forfeit, Ending: position.Ending}
	rest := s.sent
	for _, stone := range position.Moves {
		move := Move{Point: stone}
		if i := slices.IndexFunc(rest, func(sent Move) bool { return sent.Point == stone }); i >= 0 {
			move, rest = rest[i], rest[i+1:]
		}
		r.Moves = append(r.Moves, move)
	}
	if forfeit != "" && len(rest) > 0 {
		r.Moves = append(r.Moves, rest[0]) // The foul itself.
	}
	if len(places) == 2 {
		r.Winner = [...]rules.Stone{rules.Black, rules.Empty, rules.White}[1+cmp.Compare(places[black], places[1-black])]
		r.Drawn = r.Winner == rules.Empty
	}
	return r
}
