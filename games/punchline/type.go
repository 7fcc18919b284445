// Package punchline is a party game for 3 to 16: everyone answers a prompt in secret, and then votes for
// the best answer. No device knows who wrote what until the votes are in.
package punchline

import (
	_ "embed"
	"strings"

	"github.com/understudy/understudy/games"
)

// MaxPromptBytes limits one that a host brings.
const MaxPromptBytes = 200

const (
	maxAnswerBytes = 80
	maxAudience    = 256
)

//go:embed prompts.txt
var promptFile string

func ownPrompts() []string { return strings.Split(strings.TrimSpace(promptFile), "\n") }

type (
	text   struct{ Text string }
	sealed struct {
		Text string `secret:"sealed"`
	}
	// ballot counts the answers from 0, as SMSG_ANSWERS lists them.
	ballot  struct{ Answer int }
	round   struct{ Round, Rounds int }
	answers struct{ Answers []string }
	choices struct{ Choices []int }
	// tally has the seat of each answer's author and its votes, and then each seat's score.
	tally struct{ Authors, Votes, Scores []int }
)

var (
	cmsgAnswer = games.Declare[sealed](0x200, "CMSG_ANSWER")
	cmsgVote   = games.Declare[ballot](0x201, "CMSG_VOTE")
	cmsgPrompt = games.Declare[text](0x202, "CMSG_PROMPT")

	smsgRound   = games.Declare[round](0x100, "SMSG_ROUND")
	smsgPrompt  = games.Declare[text](0x101, "SMSG_PROMPT")
	smsgAnswers = games.Declare[answers](0x102, "SMSG_ANSWERS")
	smsgBallot  = games.Declare[choices](0x103, "SMSG_BALLOT")
	smsgScores  = games.Declare[tally](0x104, "SMSG_SCORES")
)

// Prompt returns the input by which a room's owner gives a prompt for a coming round, in place of the game's own.
func Prompt(prompt string) games.Packet { return cmsgPrompt.Packet(text{prompt}) }

// Type describes punchline.
func Type() *games.Type {
	vote, prompt, ballot := cmsgVote.Op, cmsgPrompt.Op, smsgBallot.Op
	vote.Audience, prompt.OwnerOnly, ballot.Private = true, true, true
	return &games.Type{
		Name: "punchline", Summary: "Write the funniest answer, and vote for the best", Rules: 1,
		Help:     "Answer a prompt in secret, and then vote for the funniest answer",
		MinSeats: 3, MaxSeats: 16, DropIn: true, HasSecrets: true,
		Options: []games.Option{
			{Name: "rounds", Help: "prompts in a match; the last counts double", Default: "4", Min: 1, Max: 10},
			{Name: "answer", Help: "seconds to answer", Default: "60", Min: 5, Max: 600},
			{Name: "vote", Help: "seconds to vote", Default: "30", Min: 5, Max: 600},
			{Name: "result", Help: "seconds for which a round's result is shown", Default: "10", Min: 1, Max: 60},
		},
		Inputs:  []games.Op{cmsgAnswer.Op, vote, prompt},
		Outputs: []games.Op{smsgRound.Op, smsgPrompt.Op, smsgAnswers.Op, ballot, smsgScores.Op, games.Refused},
		New:     newGame, NewBot: func(seat int, seed uint64) games.Bot { return &bot{games.Rand(seed + uint64(seat))} },
	}
}
