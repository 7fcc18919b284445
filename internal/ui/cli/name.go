package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/ui/profile"
)

const neutralName = room.NeutralName

// playerName returns --name, or a person's kept name, or else asks in the terminal.
// It is "" for a program, and for a person whom only the page can ask.
func (a *app) playerName(ctx context.Context, f *peerFlags, hasTerminal bool) (string, error) {
	if f.player.Name != "" || f.playedByProgram() || !hasTerminal && f.webAddr == "" {
		return f.player.Name, nil
	}
	name, err := profile.Name(a.storeFolder())
	if errors.As(err, new(*fs.PathError)) {
		err = nil // dataFolder warns of a folder that cannot be used.
	}
	if name != "" || err != nil || !hasTerminal {
		return name, err
	}
	for {
		name, err := a.ask(ctx, "What name should other players see? ")
		switch {
		case errors.Is(err, io.EOF):
			return "", errors.New("no name was given; type one, or use --name")
		case err != nil:
			return "", err
		case len(name) <= room.MaxNameBytes:
			name = cmp.Or(name, neutralName)
			a.keepName(name)
			return name, nil
		}
		fmt.Fprintf(a.stdout, "A name has at most %d bytes.\n", room.MaxNameBytes)
	}
}

func (a *app) keepName(name string) {
	if err := profile.Keep(a.storeFolder(), name); err != nil {
		a.logs.Warn().Err(err).Msg("your name cannot be kept, so it will be asked again")
	}
}

// ask reads a line from the terminal, which hands over one at a time.
func (a *app) ask(ctx context.Context, question string) (answer string, err error) {
	fmt.Fprint(a.stdout, question)
	lines, read := bufio.NewScanner(a.stdin), make(chan bool, 1)
	go func() { read <- lines.Scan() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-read:
		if !ok {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return strings.TrimSpace(lines.Text()), nil
	}
}
