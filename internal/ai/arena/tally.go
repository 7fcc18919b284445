package arena

import (
	"slices"

	"github.com/understudy/understudy/internal/ai/elo"
)

// maxReasons bounds the kinds of forfeit listed for one player.
const maxReasons = 8

// A Score is wins, draws and losses. At a larger table, a game counts against each opponent.
type Score struct {
	Wins   int `json:"wins"`
	Draws  int `json:"draws"`
	Losses int `json:"losses"`
}

func (s Score) meetings() int   { return s.Wins + s.Draws + s.Losses }
func (s Score) points() float64 { return float64(s.Wins) + float64(s.Draws)/2 }
func (s Score) share() float64  { return s.points() / float64(max(s.meetings(), 1)) }

// tally is kept as games end, so that a table costs the same however many there are.
type tally struct {
	players []account
	verdict string // of the SPRT, once it has one
	llr     float64
	// These hold the identities of the games that are counted, and of those in a set that is.
	games, inSets          map[string]bool
	repeats, repeatsInARow int
}

// An account is one player's part of the tally.
type account struct {
	against         []Score
	games, placeSum int
	sets            elo.Sample
	pairs           elo.Pairs // The same sets, at a table of two.
	forfeits        map[string]int
}

func newTally(players int) *tally {
	t := &tally{players: make([]account, players), games: map[string]bool{}, inSets: map[string]bool{}}
	for i := range t.players {
		t.players[i] = account{against: make([]Score, players), forfeits: map[string]int{}}
	}
	return t
}

// addGame counts equal games once, since a repeat is no new evidence.
func (t *tally) addGame(o Outcome) {
	if t.games[o.identity()] {
		t.repeats, t.repeatsInARow = t.repeats+1, t.repeatsInARow+1
		return
	}
	t.games[o.identity()], t.repeatsInARow = true, 0
	for seat, player := range o.Players {
		a := &t.players[player]
		a.games++
		a.placeSum += o.Places[seat]
		for otherSeat, other := range o.Players {
			if score := &a.against[other]; o.side(otherSeat) != o.side(seat) {
				*[...]*int{&score.Losses, &score.Draws, &score.Wins}[o.halfPoints(seat, otherSeat)]++
			}
		}
		if o.Faults == nil || o.Faults[seat] == "" {
			continue
		}
		if fault := o.Faults[seat]; a.forfeits[fault] > 0 || len(a.forfeits) < maxReasons {
			a.forfeits[fault]++
		} else {
			a.forfeits["other faults"]++
		}
	}
}

// addSet counts one table's rotation as a single observation of each of its players.
func (t *tally) addSet(set []Outcome) {
	if slices.ContainsFunc(set, func(o Outcome) bool { return t.inSets[o.identity()] }) {
		return
	}
	halfPoints, meetings := map[int]int{}, map[int]int{}
	for _, o := range set {
		t.inSets[o.identity()] = true
		for seat, player := range o.Players {
			for other := range o.Players {
				if o.side(other) != o.side(seat) {
					meetings[player]++
					halfPoints[player] += o.halfPoints(seat, other)
				}
			}
		}
	}
	for player, earned := range halfPoints {
		t.players[player].sets.Add(float64(earned)/float64(2*meetings[player]), 1)
		if len(set) == 2 {
			t.players[player].pairs[earned]++
		}
	}
}

func (t *tally) test(sprt *elo.SPRT) {
	if sprt == nil || t.verdict != "" {
		return // Games that were under way do not reopen the test.
	}
	lower, upper := sprt.Bounds()
	if t.llr = sprt.LLR(t.players[0].pairs); t.llr >= upper {
		t.verdict = "H1"
	} else if t.llr <= lower {
		t.verdict = "H0"
	}
}
