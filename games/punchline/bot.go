package punchline

import "github.com/understudy/understudy/games"

func (g *game) Observe(seat int) (packets []games.Packet) {
	if g.mustAnswer(seat) {
		packets = append(packets, smsgPrompt.Packet(text{g.prompts[g.round]}))
	}
	if g.phase == voting {
		packets = append(packets, g.answers())
	}
	if open := g.choices(seat); len(open) > 0 && seat >= 0 && !g.hasVoted(seat) {
		packets = append(packets, smsgBallot.Packet(choices{open}))
	}
	return packets
}

// A bot makes up the numbers. It does not read the prompt.
type bot struct{ random games.Rand }

var (
	botStarts = []string{"A very small", "An angry", "My uncle's", "A second-hand", "One soggy", "An invisible", "A suspicious", "Yesterday's", "A singing", "An inflatable"}
	botEnds   = []string{"potato", "trombone", "goose", "sock", "lasagne", "wheelbarrow", "moustache", "teapot", "walrus", "trampoline"}
)

func (b *bot) Act(observation []games.Packet) []games.Packet {
	for _, p := range observation {
		if p.Op == smsgPrompt.Code {
			return []games.Packet{cmsgAnswer.Packet(sealed{botStarts[b.random.Below(len(botStarts))] + " " + botEnds[b.random.Below(len(botEnds))]})}
		}
		if open, ok := smsgBallot.Read(p); ok && len(open.Choices) > 0 {
			return []games.Packet{cmsgVote.Packet(ballot{open.Choices[b.random.Below(len(open.Choices))]})}
		}
	}
	return nil
}
