package cli

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/workshop"
	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/node"
)

// A devLoop has a room play each version of a folder that is saved. While one
// cannot be played, every screen says why, and the last good one plays on.
type devLoop struct {
	choice node.Choice
	bench  *web.Workbench
	room   atomic.Pointer[node.Room]
	saves  chan error

	problem string
	// drafted: pages here run a newer client than the room's package has.
	drafted bool
}

func startDevLoop(ctx context.Context, choice node.Choice) (*devLoop, error) {
	folder, err := workshop.Open(ctx, choice.Game)
	if err != nil {
		return nil, err
	}
	d := &devLoop{choice: choice, saves: make(chan error)}
	go folder.Watch(ctx, func(err error) {
		select {
		case d.saves <- err:
		case <-ctx.Done():
		}
	})
	return d, nil
}

// say uses the chat, which terminals and programs get too.
func (d *devLoop) say(text string) {
	const mostLines = 8
	lines, r := strings.Split(text, "\n"), d.room.Load()
	for i := 0; r != nil && i < min(len(lines), mostLines); i++ {
		_ = r.Chat(plain.Cut(lines[i], node.MaxChatBytes)) // It fails only if the room has gone.
	}
}

// follow takes each save until the room ends, and returns a function that waits for that.
func (d *devLoop) follow(ctx context.Context, r *node.Room) (wait func()) {
	d.room.Store(r)
	d.report(nil)
	ctx, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		look := time.NewTicker(time.Second)
		defer look.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-r.Done():
				return
			case err := <-d.saves:
				if err == nil {
					err = d.reload(r)
				}
				d.report(err)
			case <-look.C:
				// Other computers get a new client between matches.
				if d.drafted && d.problem == "" && !r.Summary().Playing && hasOtherComputers(r) {
					d.report(d.reload(r))
				}
			}
		}
	}()
	return func() {
		stop()
		<-done
	}
}

func hasOtherComputers(r *node.Room) bool {
	return slices.ContainsFunc(r.Status().Peers, func(p node.Peer) bool { return !p.Browser && !p.Self })
}

func (d *devLoop) report(err error) {
	switch {
	case err != nil:
		d.problem = err.Error()
		d.say(d.problem)
	case d.problem != "":
		d.problem = ""
		d.say("mended: the game builds again")
	}
	d.bench.ShowProblem(d.problem)
}

func (d *devLoop) reload(r *node.Room) error {
	catalog := r.Node().Catalog()
	t, game, err := catalog.Game(d.choice.Game)
	if err == nil {
		_, err = catalog.Plan(d.choice, 0) // The match under way is ended only for one that can start.
	}
	if err != nil {
		return err
	}
	now := r.Summary()
	saved, played := catalog.Modules.Bytes(game.Digest), catalog.Modules.Bytes(now.Digest)
	switch isSameGame := now.Game == t.Name; {
	case isSameGame && bundle.HasClient(played) && !bundle.HasClient(saved):
		return errors.New("the package has lost its " + bundle.PageFile)
	case t.HasObjects && !now.HasObjects && played != nil:
		return errors.New("the package has lost its rules; start again to play it without any")
	case game.Digest == now.Digest, bytes.Equal(bundle.RulesOnly(saved), bundle.RulesOnly(played)) && (now.Playing || !hasOtherComputers(r)):
		d.drafted = game.Digest != now.Digest
		d.bench.ShowDraft(game.Digest, now.Digest)
		return nil
	case now.Playing:
		err = r.End()
	}
	d.drafted = false
	d.bench.ShowDraft("", "")
	if err = errors.Join(err, r.Choose(d.choice)); err == nil && r.Status().Me().Seat >= 0 {
		err = r.Ready()
	}
	return err
}

// awaitMend waits for a save that builds, after rules that have ended their room. It returns false once ctx ends.
func (d *devLoop) awaitMend(ctx context.Context, failure error, tell func(string)) bool {
	d.drafted = false
	d.bench.ShowDraft("", "")
	for failure != nil {
		d.problem = failure.Error()
		d.bench.ShowProblem(d.problem)
		tell(d.problem)
		select {
		case <-ctx.Done():
			return false
		case failure = <-d.saves:
		}
	}
	return true
}

// develop opens a new room whenever the rules have ended one, and been saved since.
func (a *app) develop(ctx context.Context, f *peerFlags, play func() error) error {
	var lines <-chan []byte
	if f.json {
		lines = linesOf(a.stdin)
	}
	for first := true; ; first = false {
		over := make(chan struct{})
		if f.json {
			a.stdin = &roomInput{lines: lines, over: over}
		}
		err := play()
		close(over)
		if node.Stack(err) == nil && (first || node.Code(err) != "game") {
			return err
		}
		if !f.dev.awaitMend(ctx, err, func(problem string) { a.say("%s; save a file to play again", problem) }) {
			return nil
		}
	}
}
