package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/ui/tui"
	"github.com/understudy/understudy/node"
)

// playPlain is the room with no terminal and no --json: its notices and chat, a line each, and the game's form.
func (a *app) playPlain(ctx context.Context, room *node.Room) error {
	broken := make(chan struct{})
	go func() {
		defer close(broken)
		a.narrate(room)
	}()
	select {
	case <-ctx.Done():
	case <-broken:
	case <-room.Done():
	}
	return room.Err()
}

func (a *app) narrate(room *node.Room) {
	told, invite := room.Status(), room.Invite()
	_, reach := room.Node().Reach()
	news := fmt.Sprintf("In room %q (%s) at %s. With no terminal there is no screen; --json lets a program play.\nInvite: %s\n%s\n",
		told.Room, told.Game, room.Node().Addr(), invite, reach)
	for form := ""; ; {
		if _, err := fmt.Fprint(a.stdout, news); err != nil {
			return
		}
		select {
		case <-room.Done():
			return
		case <-time.After(200 * time.Millisecond):
		}
		now := room.Status()
		if news = changes(&told, &now); !slices.Equal(told.Removed, now.Removed) && room.Invite() != invite {
			invite = room.Invite()
			news += "Invite: " + invite + "\n"
		}
		if view, _ := room.View(); tui.FormText(view.Form) != form {
			form = tui.FormText(view.Form)
			news += form
		}
		told = now
	}
}

func changes(old, now *node.Status) string {
	var news strings.Builder
	for _, line := range now.Chat {
		if slices.Contains(old.Chat, line) {
			continue
		}
		if line.Name == "" {
			fmt.Fprintf(&news, "* %s\n", line.Text)
		} else {
			fmt.Fprintf(&news, "<%s> %s\n", line.Name, line.Text)
		}
	}
	if now.Takeover.Text != "" && now.Takeover != old.Takeover {
		fmt.Fprintf(&news, "* %s\n", now.Takeover.Text)
	}
	if now.Fragile != "" && now.Fragile != old.Fragile {
		fmt.Fprintf(&news, "* %s\n", now.Fragile)
	}
	if now.CutOff && !old.CutOff {
		news.WriteString("* cut off from the room\n")
	}
	return news.String()
}
