package punchline

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
)

const (
	stepsASecond = 1000 / games.TickMillis
	openingSteps = 5 * stepsASecond / 2
	// A vote is worth votePoints, and so is being the audience's favourite.
	votePoints = 100
	noVote     = -1
)

type phase int

const (
	opening phase = iota
	answering
	// mixing: the answers are being shuffled and revealed.
	mixing
	voting
	// unmasking: their authors are being revealed.
	unmasking
	scoring
	over
)

type game struct {
	games.Secrets
	options games.Options
	players []string // "" for an empty seat
	seats   []player
	// prompts are the game's own for each round, until the owner gives others. given counts the rounds that have one of those.
	prompts []string
	given   int

	round int // from 0
	phase phase
	// The phase ends when taken reaches steps, unless that is 0. phases counts them, for sounds.
	taken, steps, phases int
	entries              []entry
	audience             map[int]int // the entry that each watcher chose
}

type player struct {
	away   bool
	answer games.Secret
	vote   int
	// gained is the part of score that is from this round.
	score, gained int
}

// An entry is an answer, in the order of the shuffle.
type entry struct {
	text string
	// secret holds the author's seat until that is revealed.
	secret        games.Secret
	author, votes int
	favourite     bool
}

func newGame(setup games.Setup) (games.Game, error) {
	// A room's matches go on through one order, so that an evening repeats no prompt.
	prompts, random, rounds := ownPrompts(), games.Rand(setup.Seed-uint64(setup.Match)), setup.Options.Int("rounds")
	games.Shuffle(&random, prompts)
	first := max(setup.Match, 0) % len(prompts) * rounds % len(prompts)
	g := &game{options: setup.Options, players: setup.Players, seats: make([]player, len(setup.Players))}
	g.prompts = slices.Clone(slices.Concat(prompts[first:], prompts)[:rounds])
	g.open()
	return g, nil
}

func (g *game) enter(p phase, steps int) {
	g.phase, g.taken, g.steps, g.phases = p, 0, steps, g.phases+1
}
func (g *game) seconds(option string) int { return g.options.Int(option) * stepsASecond }
func (g *game) isLastRound() bool         { return g.round == len(g.prompts)-1 }

func (g *game) open() {
	for seat := range g.seats {
		s := &g.seats[seat]
		g.Forget(s.answer)
		s.answer, s.vote, s.gained = 0, noVote, 0
	}
	g.entries, g.audience = nil, map[int]int{}
	g.enter(opening, openingSteps)
}

func (g *game) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		g.hear(in, out)
	}
	if g.taken = min(g.taken+1, g.steps); g.phase == opening && g.taken == 1 {
		out.Send(games.Everyone, smsgRound.Packet(round{g.round + 1, len(g.prompts)}))
	}
	timeIsUp := g.steps > 0 && g.taken == g.steps
	switch {
	case g.count(func(int) bool { return true }) < 2:
		g.end("too few players are left", out)
	case g.phase == opening && timeIsUp:
		g.enter(answering, g.seconds("answer"))
		for seat := range g.seats {
			g.ask(seat, out)
		}
	case g.phase == answering && (timeIsUp || g.allHave(g.hasAnswered)):
		g.mix()
	case g.phase == voting && (timeIsUp || g.allHave(g.hasVoted)):
		g.unmask()
	case g.phase == scoring && timeIsUp && g.isLastRound():
		g.end("the most points", out)
	case g.phase == scoring && timeIsUp:
		g.round++
		g.open()
	}
}

func (g *game) hasAnswered(seat int) bool { return g.seats[seat].answer != 0 }
func (g *game) hasVoted(seat int) bool    { return g.seats[seat].vote != noVote }

func (g *game) count(test func(seat int) bool) (n int) {
	for seat, name := range g.players {
		if name != "" && test(seat) {
			n++
		}
	}
	return n
}

// allHave does not wait for those who are away, once two have.
func (g *game) allHave(done func(seat int) bool) bool {
	return g.count(done) >= 2 && g.count(func(seat int) bool { return !done(seat) && !g.seats[seat].away }) == 0
}

func (g *game) mustAnswer(seat int) bool {
	return g.phase == answering && seat >= 0 && g.players[seat] != "" && !g.hasAnswered(seat)
}

func (g *game) ask(seat int, out *games.Output) {
	if g.mustAnswer(seat) {
		out.Send(seat, smsgPrompt.Packet(text{g.prompts[g.round]}))
	}
}

func (g *game) hear(in games.Input, out *games.Output) {
	switch {
	case in.Op == games.OpNewDeal && g.phase != scoring:
		g.open()
	case in.Op == games.OpRevealed && g.phase == mixing:
		g.showAnswers(games.ReadRevealed(in.Data), out)
	case in.Op == games.OpRevealed && g.phase == unmasking:
		g.score(games.ReadRevealed(in.Data), out)
	case in.Op == cmsgPrompt.Code:
		g.takePrompt(in.Packet)
	case in.Op == cmsgVote.Code:
		g.takeVote(in, out)
	case in.Seat < 0 || in.Seat >= len(g.seats):
	case in.Op == cmsgAnswer.Code && g.mustAnswer(in.Seat):
		g.seats[in.Seat].answer = in.Secret
		g.Show(in.Secret, in.Seat)
	case in.Op == cmsgAnswer.Code:
		g.Forget(in.Secret)
		out.Refuse(in.Seat, "no answer is wanted from you now")
	case in.Op == games.OpAway || in.Op == games.OpBack:
		g.seats[in.Seat].away = in.Op == games.OpAway
	case in.Op == games.OpSeated || in.Op == games.OpLeft:
		r := games.Reader{Data: in.Data}
		g.Forget(g.seats[in.Seat].answer)
		g.players[in.Seat], g.seats[in.Seat] = r.Text(len(in.Data)), player{vote: noVote}
	}
}

func (g *game) takePrompt(p games.Packet) {
	if g.given = max(g.given, g.round); g.phase != opening {
		g.given = max(g.given, g.round+1)
	}
	if given, ok := cmsgPrompt.Read(p); ok && given.Text != "" && len(given.Text) <= MaxPromptBytes && g.given < len(g.prompts) {
		g.prompts[g.given] = given.Text
		g.given++
	}
}

func (g *game) takeVote(in games.Input, out *games.Output) {
	watcher, p := in.Audience()
	vote, ok := cmsgVote.Read(p)
	_, known := g.audience[watcher]
	switch ok = ok && g.phase == voting && vote.Answer >= 0 && vote.Answer < len(g.entries); {
	case ok && in.Seat >= 0:
		g.seats[in.Seat].vote = vote.Answer
	case ok && (known || len(g.audience) < maxAudience):
		g.audience[watcher] = vote.Answer
	case in.Seat >= 0:
		out.Refuse(in.Seat, "there is no such answer to vote for now")
	}
}

// mix shuffles each answer with its author's seat, and reveals only the answers.
func (g *game) mix() {
	var rows [][]games.Secret
	for seat, s := range g.seats {
		if s.answer != 0 {
			rows = append(rows, []games.Secret{s.answer, g.Wrap(seat)[0]})
		}
	}
	var texts []games.Secret
	for i, row := range g.ShuffleRows(rows) {
		texts, g.entries = append(texts, row[0]), append(g.entries, entry{secret: row[1]})
		g.Forget(rows[i][1])
	}
	g.Reveal(texts...)
	g.Forget(texts...)
	g.enter(mixing, 0)
}

func (g *game) showAnswers(values []games.Value, out *games.Output) {
	for i := range min(len(values), len(g.entries)) {
		if g.entries[i].text = strings.TrimSpace(values[i].Text); g.entries[i].text == "" {
			g.Forget(g.entries[i].secret)
		}
	}
	g.entries = slices.DeleteFunc(g.entries, func(e entry) bool { return e.text == "" })
	out.Send(games.Everyone, g.answers())
	if g.enter(voting, g.seconds("vote")); len(g.entries) < 2 {
		g.unmask()
	}
}

func (g *game) answers() games.Packet {
	var texts []string
	for _, e := range g.entries {
		texts = append(texts, e.text)
	}
	return smsgAnswers.Packet(answers{texts})
}

func (g *game) unmask() {
	var authors []games.Secret
	for _, e := range g.entries {
		authors = append(authors, e.secret)
	}
	g.Reveal(authors...)
	g.Forget(authors...)
	g.enter(unmasking, 0)
}

// score does not count a vote for one's own answer, which the rules could not tell until now.
func (g *game) score(authors []games.Value, out *games.Output) {
	cheers, told := make([]int, len(g.entries)), tally{}
	for _, chosen := range g.audience {
		cheers[chosen]++
	}
	for i := range min(len(authors), len(g.entries)) {
		e := &g.entries[i]
		if e.author = authors[i].Number; e.author < 0 || e.author >= len(g.seats) || !g.hasAnswered(e.author) {
			e.author = games.Watcher // It has left.
		}
		e.votes = g.count(func(seat int) bool { return g.seats[seat].vote == i && seat != e.author })
		e.favourite = cheers[i] > 0 && cheers[i] == slices.Max(cheers)
		if e.author >= 0 {
			g.seats[e.author].gained = g.points(*e)
			g.seats[e.author].score += g.points(*e)
		}
		told.Authors, told.Votes = append(told.Authors, e.author), append(told.Votes, e.votes)
	}
	told.Scores = g.scores()
	out.Send(games.Everyone, smsgScores.Packet(told))
	g.enter(scoring, g.seconds("result"))
}

func (g *game) points(e entry) int {
	points := e.votes * votePoints
	if e.favourite {
		points += votePoints
	}
	if g.isLastRound() {
		return 2 * points
	}
	return points
}

func (g *game) scores() (scores []int) {
	for _, s := range g.seats {
		scores = append(scores, s.score)
	}
	return scores
}

func (g *game) end(reason string, out *games.Output) {
	g.enter(over, 0)
	out.Result = games.ByScore(g.players, g.scores(), reason)
}

func (g *game) Save(w *games.Writer)       { games.SaveAll(w, g) }
func (g *game) Load(r *games.Reader) error { return games.LoadAll(r, g) }
