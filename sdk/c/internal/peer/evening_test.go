package peer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/node"
)

// The rest of a session's events are about its own peer, or come on every tick.
var ofTheEvening = regexp.MustCompile(`^\{"event":"(chat|match_started|match_ended|game)"`)

type evening struct {
	*testing.T
	ctx  context.Context
	host *node.Room
}

func (e evening) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e evening) node() *node.Node {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type()}})
	e.must(err)
	e.Cleanup(func() { _ = n.Close() })
	return n
}

func (e evening) join(player node.Player) *node.Room {
	r, err := e.node().Join(e.ctx, e.host.Invite(), player)
	e.must(err)
	return r
}

// A door is one way to a watcher's session. It returns the next line.
type door func() string

func (e evening) throughPipes() door {
	events, out := io.Pipe()
	r := e.join(node.Player{Watch: true})
	e.Cleanup(func() { _ = events.Close() })
	go func() { _ = out.CloseWithError(jsonio.Serve(e.ctx, r, strings.NewReader(""), out, jsonio.Options{})) }()
	lines := bufio.NewReader(events)
	return func() string {
		line, err := lines.ReadString('\n')
		e.must(err)
		return strings.TrimSpace(line)
	}
}

func (e evening) throughC() door {
	p, err := Open(`{"listen": "127.0.0.1:0", "data_dir": ""}`)
	e.must(errors.Join(err, p.Join(e.host.Invite(), `{"watch": true}`)))
	e.Cleanup(func() { <-p.Close() })
	frames := time.NewTicker(time.Millisecond) // As a game's loop would.
	return func() string {
		for ; ; <-frames.C {
			if line := p.Event(); line != nil {
				return string(line)
			}
			e.must(e.ctx.Err())
		}
	}
}

func (e evening) throughAPage() door {
	server := web.New(web.Config{Node: e.join(node.Player{Watch: true}).Node()})
	e.must(server.Listen("127.0.0.1:0"))
	e.Cleanup(func() { _ = server.Close() })
	origin, token, _ := strings.Cut(server.URL(), "/#token=")
	conn, _, err := websocket.Dial(e.ctx, origin+"/ws", nil)
	e.must(err)
	e.must(conn.Write(e.ctx, websocket.MessageText, fmt.Appendf(nil, `{"source":"room","token":%q}`, token)))
	lines := make(chan string, 1<<16)
	go func() { // A page that does not answer is cut off.
		defer close(lines)
		for _, text, err := conn.Read(e.ctx); err == nil; _, text, err = conn.Read(e.ctx) {
			_ = conn.Write(e.ctx, websocket.MessageText, []byte("{}"))
			for line := range bytes.Lines(text) {
				lines <- string(bytes.TrimSpace(line))
			}
		}
	}()
	return func() string {
		line, open := <-lines
		if !open {
			e.Fatal("the page's stream has ended")
		}
		return line
	}
}

func (next door) until(pattern string) (told []string) {
	for line, last := "", regexp.MustCompile(`^\{"event":`+pattern); !last.MatchString(line); {
		if line = next(); ofTheEvening.MatchString(line) {
			told = append(told, line)
		}
	}
	return told
}

// TestAPagesCoreTellsTheSameEvening, in package browser, is the fourth door.
func TestOneEveningIsToldAlikeThroughEveryDoor(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	e := evening{T: t, ctx: ctx}
	var err error
	e.host, err = e.node().Host(node.RoomConfig{Game: "gomoku", Grace: time.Minute}, node.Player{Name: "Ann"})
	e.must(err)
	doors := []door{e.throughPipes(), e.throughC(), e.throughAPage()}
	for _, d := range doors {
		d.until(`"roles"`)
	}
	bo := e.join(node.Player{Name: "Bo"})
	playing := func(want bool) {
		e.must(e.host.Await(ctx, func() bool { return e.host.Summary().Playing == want }))
	}
	playing(true)
	e.must(errors.Join(e.host.Chat("good luck"), e.host.Send(games.NewPacket(gomoku.Type().Inputs[0].Code, 7, 7)), e.host.Send(games.Packet{Op: gomoku.Type().Declared().Resign})))
	playing(false)
	e.must(bo.Chat("good night"))

	const farewell = `"chat".*good night`
	want := doors[0].until(farewell)
	for _, kind := range []string{"match_started", "good luck", "MSG_PLAYED", "Bo won"} {
		if !strings.Contains(strings.Join(want, "\n"), kind) {
			t.Errorf("--json is not told %s:\n%s", kind, strings.Join(want, "\n"))
		}
	}
	for i, name := range []string{"C", "the page"} {
		if got := doors[i+1].until(farewell); !slices.Equal(got, want) {
			t.Errorf("%s is told\n%s\nand --json\n%s", name, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}
