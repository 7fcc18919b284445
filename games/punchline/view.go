package punchline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
)

const (
	tickingSeconds = 5
	// unveilSteps is the most between one author's coming out and the next's.
	unveilSteps = 15
)

var phaseSounds = [...]string{opening: "start", answering: "ding", mixing: "shuffle", voting: "reveal", unmasking: "", scoring: "reveal", over: "win"}

// ownAnswer returns a seat's, if this device can read it.
func (g *game) ownAnswer(seat int) (answer string, ok bool) {
	if seat < 0 {
		return "", false
	}
	value, ok := g.Read(g.seats[seat].answer)
	return strings.TrimSpace(value.Text), ok
}

// choices are the answers that a seat or a watcher may vote for. There are none until a seat can tell which is its own.
func (g *game) choices(seat int) (choices []int) {
	own, known := g.ownAnswer(seat)
	if g.phase != voting || seat >= 0 && g.hasAnswered(seat) && !known {
		return nil
	}
	for i, e := range g.entries {
		if e.text != own {
			choices = append(choices, i)
		}
	}
	return choices
}

func (g *game) View(seat int) games.View {
	title := fmt.Sprintf("Round %d of %d", g.round+1, len(g.prompts))
	form := &games.Form{Heading: g.prompts[g.round]}
	say := func(text string, colour games.Colour) {
		form.Lines = append(form.Lines, games.Line{Text: text, Colour: colour})
	}
	switch own, _ := g.ownAnswer(seat); g.phase {
	case opening:
		form.Heading, form.Groups = title, []games.Group{g.standings()}
		if g.isLastRound() {
			form.Heading = "The last round"
			say("Points count double!", games.Yellow)
		} else if g.round == 0 {
			say("Write the answer that will get the most votes", games.Plain)
		}
	case answering:
		if g.mustAnswer(seat) {
			form.Groups = []games.Group{{Items: []games.Item{{Kind: games.TextBox, Label: "Your answer", Max: maxAnswerBytes, Send: games.Packet{Op: cmsgAnswer.Code}}}}}
		} else if seat >= 0 {
			say("You said: "+own, games.Green)
		} else {
			say("Answer in secret, on your own screen", games.Dim)
		}
		form.Groups = append(form.Groups, g.progress(g.hasAnswered, "writing…"))
	case mixing:
		say("Mixing up the answers…", games.Dim)
	case voting, unmasking:
		say("Vote for the best", games.Dim)
		form.Groups = []games.Group{g.ballot(seat), g.progress(g.hasVoted, "choosing…")}
	case scoring:
		if len(g.entries) == 0 {
			say("Nobody answered", games.Dim)
		}
		if form.Groups = []games.Group{g.verdicts()}; g.unveiled() == len(g.entries) {
			form.Groups = append(form.Groups, g.standings())
		}
	case over:
		form.Heading, form.Groups = "Final scores", []games.Group{g.standings()}
	}
	if g.phase == answering || g.phase == voting {
		form.MillisLeft, form.MillisAllowed = (g.steps-g.taken)*games.TickMillis, g.steps*games.TickMillis
	}
	if g.phase == over {
		title = form.Heading
	} else if g.isLastRound() {
		title += ", for double points"
	}
	return games.View{Status: title, Form: form, Cues: g.cues()}
}

func (g *game) cues() (cues []games.Cue) {
	add := func(sound string, kind, n int) {
		if sound != "" {
			cues = append(cues, games.Cue{ID: uint64(g.phases)<<16 | uint64(kind)<<8 | uint64(n), Sound: sound})
		}
	}
	add(phaseSounds[g.phase], 0, 0)
	done := map[phase]int{answering: g.count(g.hasAnswered), voting: g.count(g.hasVoted), scoring: g.unveiled()}[g.phase]
	if done > 0 {
		add("vote", 1, done)
	}
	if left := (g.steps - g.taken) / stepsASecond; (g.phase == answering || g.phase == voting) && left < tickingSeconds {
		add("tick", 2, left)
	}
	return cues
}

func (g *game) progress(done func(seat int) bool, doing string) (group games.Group) {
	for seat, name := range g.players {
		item := games.Item{Kind: games.Player, Label: name, Colour: games.SeatColour(seat), Marked: done(seat), Note: doing}
		if done(seat) {
			item.Note = "done"
		} else if g.seats[seat].away {
			item.Note = "away"
		}
		if name != "" {
			group.Items = append(group.Items, item)
		}
	}
	return group
}

func (g *game) ballot(seat int) (group games.Group) {
	choices := g.choices(seat)
	own, _ := g.ownAnswer(seat)
	for i, e := range g.entries {
		item := games.Item{Label: e.text, Marked: seat >= 0 && g.seats[seat].vote == i}
		if slices.Contains(choices, i) {
			item.Send = cmsgVote.Packet(ballot{i})
		} else if e.text == own {
			item.Note = "yours"
		}
		group.Items = append(group.Items, item)
	}
	return group
}

// unveiled counts the authors that are out. They come one by one, in the first half of the time.
func (g *game) unveiled() int {
	return min(g.taken/max(min(unveilSteps, g.steps/2/max(len(g.entries), 1)), 1), len(g.entries))
}

// verdicts keeps the answers where they were, and names the best last.
func (g *game) verdicts() (group games.Group) {
	order := make([]int, len(g.entries))
	for i, e := range g.entries {
		order[i], group.Items = i, append(group.Items, games.Item{Label: e.text})
	}
	slices.SortStableFunc(order, func(a, b int) int { return g.points(g.entries[a]) - g.points(g.entries[b]) })
	for _, i := range order[:g.unveiled()] {
		e, item := g.entries[i], &group.Items[i]
		if item.Note = "someone who left"; e.author >= 0 && g.players[e.author] != "" {
			item.Note, item.Colour = g.players[e.author], games.SeatColour(e.author)
		}
		if e.votes == 1 {
			item.Note += " · 1 vote"
		} else if e.votes > 1 {
			item.Note += fmt.Sprintf(" · %d votes", e.votes)
		}
		if e.favourite {
			item.Note += " · the audience's favourite"
		}
		item.Marked = g.points(e) > 0 && g.points(e) == g.points(g.entries[order[len(order)-1]])
	}
	return group
}

func (g *game) standings() (group games.Group) {
	for seat, name := range g.players {
		s := g.seats[seat]
		item := games.Item{Kind: games.Player, Label: name, Colour: games.SeatColour(seat), Count: s.score, Marked: s.score > 0 && s.score == slices.Max(g.scores())}
		if s.gained > 0 && g.phase == scoring {
			item.Note = fmt.Sprintf("+%d", s.gained)
		}
		if name != "" {
			group.Items = append(group.Items, item)
		}
	}
	slices.SortStableFunc(group.Items, func(a, b games.Item) int { return b.Count - a.Count })
	return group
}
