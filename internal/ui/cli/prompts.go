package cli

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/understudy/understudy/games/punchline"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/node"
)

const maxPromptFile = 1 << 20

func (f *peerFlags) addPrompts(flags *pflag.FlagSet) {
	flags.Func("prompts", "a text `file` of prompts for punchline, one on each line", func(path string) (err error) {
		f.prompts, err = readPrompts(path)
		return err
	})
}

// readPrompts returns the lines of a file that are not blank.
func readPrompts(path string) (prompts []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxPromptFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxPromptFile {
		return nil, fmt.Errorf("%s is over %d MB", path, maxPromptFile>>20)
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		switch line = strings.TrimSpace(line); {
		case !utf8.ValidString(line) || strings.ContainsAny(line, "\x00\ufffd"):
			return nil, fmt.Errorf("line %d of %s is not UTF-8; save it as plain text in that encoding", i+1, path)
		case len(line) > punchline.MaxPromptBytes:
			return nil, fmt.Errorf("line %d of %s is over %d bytes; put each prompt on a line of its own", i+1, path, punchline.MaxPromptBytes)
		case line != "":
			prompts = append(prompts, line)
		}
	}
	if len(prompts) == 0 {
		return nil, fmt.Errorf("%s has no prompts; put one on each line", path)
	}
	return prompts, nil
}

// givePrompts gives each match of punchline the next of them, in a random order. The game's own follow when they run out.
func givePrompts(ctx context.Context, r *node.Room, prompts []string) {
	rand.Shuffle(len(prompts), func(i, j int) { prompts[i], prompts[j] = prompts[j], prompts[i] })
	starts := r.Subscribe(seat.KindMatchStarted)
	defer starts.Close()
	for len(prompts) > 0 {
		if _, err := starts.Next(ctx); err != nil {
			return
		}
		status, own := r.Status(), punchline.Type()
		for i := 0; status.Game == own.Name && i < status.Options.Int("rounds") && len(prompts) > 0; i++ {
			if err := r.Send(punchline.Prompt(prompts[0])); err != nil {
				r.Warn("prompts", "a prompt could not be given: "+err.Error())
			}
			prompts = prompts[1:]
		}
	}
}
