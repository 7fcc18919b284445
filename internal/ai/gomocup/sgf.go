package gomocup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/core/plain"
)

const (
	sgfLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	sgfGomoku  = 4
	// maxSetup limits the stones that a record sets up or takes away.
	maxSetup = 100_000
)

// sgfGames names the values of GM, from 1.
var sgfGames = []string{
	"Go", "Othello", "chess", "gomoku", "nine men's morris", "backgammon", "Chinese chess", "shogi", "Lines of Action", "Ataxx",
	"Hex", "Jungle", "Neutron", "Philosopher's Football", "Quadrature", "Trax", "Tantrix", "Amazons", "Octi", "Gess",
	"Twixt", "Zertz", "Plateau", "Yinsh", "Punct", "Gobblet", "Hive", "Exxit", "Hnefatafl", "Kuba",
	"Tripples", "Chase", "Tumbling Down", "Sahara", "Byte", "Focus", "Dvonn", "Tamsk", "Gipf", "Kropki",
}

// The properties for each colour. AE takes a stone away.
var (
	sgfMove  = [...]string{rules.Black: "B", rules.White: "W"}
	sgfSetup = [...]string{rules.Empty: "AE", rules.Black: "AB", rules.White: "AW"}
)

// Some programs write a swap opening with these: the stones that are proposed, and
// the stone with which the other player takes White.
const sgfProposal, sgfTakeWhite = "QPR", "QSLW"

// sgfKnown are the properties that are read, and the standard's text and markup, which place no stone.
var sgfKnown = strings.Fields(`B W AB AW AE QPR QSLW AR CR DD L LB LN M MA RG SC SE SL SQ TB TR TW VW
	AN AP BR BT C CA CP DT EV GC GN ID N ON OT PB PC PL PW RE RO RU SO US WR WT`)

var pointLike = regexp.MustCompile(`^([a-zA-Z]{2}|[a-zA-Z]\d{1,2})$`)

// ParseSGF reads the main line of one game of a collection, counting from 1. It
// judges it under the rule of that name or, given "", under the file's own.
func ParseSGF(text string, game int, rule string) (*Record, error) {
	tree, err := findTree(text, game)
	if err != nil {
		return nil, err
	}
	r := &Record{Black: tree.text("PB"), White: tree.text("PW"), Result: tree.text("RE"), Colours: []rules.Stone{}}
	if err := r.readRoot(tree.mainLine[0], rule); err != nil {
		return nil, errorAt(text, tree.mainLine[0].at, err)
	}
	var offsets []int // of each move
	for _, node := range tree.mainLine {
		if err := cmp.Or(checkProperties(node), r.readSetup(node), r.readMoves(node), r.readOpening(node)); err != nil {
			return nil, errorAt(text, node.at, err)
		}
		for len(offsets) < len(r.Moves) {
			offsets = append(offsets, node.at)
		}
	}
	if i, err := r.judge(); err != nil {
		return nil, errorAt(text, offsets[i], fmt.Errorf("move %d: %w, and moves follow it", i+1, err))
	}
	return r, nil
}

func (r *Record) readRoot(root sgfNode, rule string) (err error) {
	if name := otherGame(root); name != "" {
		return fmt.Errorf("this is a record of %s; only gomoku and renju, GM[4], can be read", name)
	}
	width, height, twoSides := strings.Cut(cmp.Or(root.value("SZ"), "15"), ":")
	r.Size = number(strings.TrimSpace(width))
	switch {
	case twoSides && number(strings.TrimSpace(height)) != r.Size:
		return fmt.Errorf("the board is %.20q, and rectangular boards are not supported", root.value("SZ"))
	case r.Size < minSize || r.Size > len(sgfLetters):
		return fmt.Errorf("a board cannot have a side of %.20q; the limits are %d and %d", width, minSize, len(sgfLetters))
	case rule != "":
		r.Rule, err = ParseRule(rule)
	default:
		r.Rule, err = sgfRule(root.value("RU"))
	}
	return err
}

// otherGame names a record's game, unless it is gomoku.
func otherGame(root sgfNode) string {
	switch game := root.value("GM"); {
	case game == "":
		// That means Go, but writers of gomoku also leave it out. Go has komi and a larger board.
		if root.value("KM") != "" || root.value("HA") != "" || cmp.Or(root.value("SZ"), "19") == "19" {
			return "Go, as it has no GM"
		}
		return ""
	case number(game) == sgfGomoku:
		return ""
	case number(game) >= 1 && number(game) <= len(sgfGames):
		return sgfGames[number(game)-1]
	default:
		return fmt.Sprintf("the game %.30q", game)
	}
}

// sgfRule reads RU, which is Gomocup's number or a name.
func sgfRule(text string) (rules.Rule, error) {
	if code, err := strconv.Atoi(text); err == nil && slices.Contains(ruleCodes, code) {
		return rules.Rule(slices.Index(ruleCodes, code)), nil
	}
	name := strings.NewReplacer("-", "", " ", "").Replace(strings.ToLower(text))
	switch name {
	case "", "gomoku", "free":
		return rules.Freestyle, nil
	case "rif":
		return rules.Renju, nil
	}
	for rule, known := range slices.Backward(RuleNames) {
		if strings.Contains(name, known) && (known == "renju" || !strings.Contains(name, "renju")) {
			return rules.Rule(rule), nil
		}
	}
	return 0, fmt.Errorf("the rule RU[%.30s] is unknown; name one with --set rule=", plain.Text(text))
}

func (r *Record) sgfPoint(text string) (rules.Point, error) {
	letters := strings.TrimSpace(text)
	if r.Size <= len(sgfLetters)/2 {
		letters = strings.ToLower(letters)
	}
	if len(letters) == 2 {
		p := rules.Point{X: strings.IndexByte(sgfLetters, letters[0]), Y: strings.IndexByte(sgfLetters, letters[1])}
		if r.contains(p) {
			return p, nil
		}
	}
	return rules.Point{}, fmt.Errorf("%.20q is not a point of the %dx%[2]d board; write two letters, such as hh", text, r.Size)
}

func (r *Record) readSetup(node sgfNode) error {
	for stone, property := range sgfSetup {
		for _, value := range node.properties[property] {
			if strings.TrimSpace(value) == "" {
				continue
			}
			corner, opposite, _ := strings.Cut(value, ":")
			from, err := r.sgfPoint(corner)
			to, toErr := r.sgfPoint(cmp.Or(opposite, corner))
			if err := cmp.Or(err, toErr); err != nil {
				return err
			}
			for y := min(from.Y, to.Y); y <= max(from.Y, to.Y); y++ {
				for x := min(from.X, to.X); x <= max(from.X, to.X); x++ {
					r.Setup = append(r.Setup, Placement{rules.Point{X: x, Y: y}, rules.Stone(stone), len(r.Moves)})
				}
			}
			if len(r.Setup) > maxSetup {
				return fmt.Errorf("the game is over the limit of %d setup stones", maxSetup)
			}
		}
	}
	return nil
}

func (r *Record) readMoves(node sgfNode) error {
	moves := len(node.properties["B"]) + len(node.properties["W"]) + min(len(node.properties[sgfProposal]), 1) + len(node.properties[sgfTakeWhite])
	if moves > 1 {
		return errors.New("a node has two moves; put ; before each")
	}
	for _, stone := range []rules.Stone{rules.Black, rules.White} {
		value := node.value(sgfMove[stone])
		if passes := value == "" || strings.EqualFold(value, "tt") && r.Size <= 19; passes {
			continue
		}
		p, err := r.sgfPoint(value)
		if err != nil {
			return err
		}
		r.Moves, r.Colours = append(r.Moves, Move{Point: p}), append(r.Colours, stone)
	}
	return nil
}

// readOpening reads a swap's stones, whose colours alternate.
func (r *Record) readOpening(node sgfNode) error {
	for _, property := range []string{sgfProposal, sgfTakeWhite} {
		for _, value := range strings.FieldsFunc(strings.Join(node.properties[property], ","), partsPoints) {
			p, err := r.sgfPoint(value)
			stone := rules.Black + rules.Stone(len(r.Moves)%2)
			switch {
			case err != nil:
				return fmt.Errorf("in %s, %w", property, err)
			case len(r.Setup) > 0 || property == sgfTakeWhite && stone != rules.White:
				return fmt.Errorf("the colour of %s[%s] is unclear here; write it as B[] or W[]", property, value)
			case len(r.Moves) == maxNodes:
				return fmt.Errorf("the game is over the limit of %d moves", maxNodes)
			}
			r.Moves, r.Colours = append(r.Moves, Move{Point: p}), append(r.Colours, stone)
		}
	}
	return nil
}

func partsPoints(r rune) bool { return strings.ContainsRune(",;: \t\r\n", r) }

// checkProperties refuses one that is unknown and names points, since it may place stones.
func checkProperties(node sgfNode) error {
	for _, property := range slices.Sorted(maps.Keys(node.properties)) {
		words := strings.FieldsFunc(strings.Join(node.properties[property], ","), partsPoints)
		if len(words) > 0 && !slices.Contains(sgfKnown, property) && !slices.ContainsFunc(words, func(word string) bool { return !pointLike.MatchString(word) }) {
			return fmt.Errorf("the property %.20s is unknown and may place stones; write them as B[] and W[], or delete it", property)
		}
	}
	return nil
}

// margin is SGF's word for how a game was won.
func (r *Record) margin() string {
	switch cmp.Or(r.Forfeit, r.Ending) {
	case "resignation":
		return "R"
	case "out of time":
		return "T"
	case "", "five in a row":
		return "1"
	}
	return "F"
}

// SGF returns the record as FF[4] GM[4]. Its letters reach a side of 52.
func (r *Record) SGF() ([]byte, error) {
	if r.Size > len(sgfLetters) {
		return nil, fmt.Errorf("SGF cannot hold a board of %d; its limit is %d", r.Size, len(sgfLetters))
	}
	escape := func(s string) string { return strings.NewReplacer(`\`, `\\`, `]`, `\]`).Replace(plain.Text(s)) }
	result := [...]string{rules.Empty: "?", rules.Black: "B+", rules.White: "W+"}[r.Winner]
	switch {
	case r.Drawn:
		result = "0"
	case r.Winner != rules.Empty:
		result += r.margin()
	}
	text := fmt.Appendf(nil, "(;FF[4]GM[4]CA[UTF-8]SZ[%d]RU[%d]PB[%s]PW[%s]RE[%s]",
		r.Size, ruleCodes[r.Rule], escape(r.Black), escape(r.White), escape(cmp.Or(r.Result, result)))
	if r.Forfeit != "" {
		text = fmt.Appendf(text, "GC[%s]", escape(r.Forfeit))
	}
	for step := range r.Steps() {
		property := sgfMove[step.Stone]
		if step.Move == 0 {
			property = sgfSetup[step.Stone]
		}
		if r.contains(step.Point) {
			text = fmt.Appendf(text, "\n;%s[%c%c]", property, sgfLetters[step.X], sgfLetters[step.Y])
		}
	}
	return append(text, ")\n"...), nil
}
