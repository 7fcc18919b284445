package jsonio

import (
	"bufio"
	"context"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/node"
)

// program is the other end of --json.
type program struct {
	t      *testing.T
	inputs io.WriteCloser
	lines  chan string
}

func startProgram(t *testing.T, via string) (program, string) {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	var room *node.Room
	if via == "" {
		room, err = n.Host(node.RoomConfig{Game: node.StateGame}, node.Player{})
	} else {
		room, err = n.Join(ctx, via, node.Player{})
	}
	if err != nil {
		t.Fatal(err)
	}
	in, inputs := io.Pipe()
	events, out := io.Pipe()
	t.Cleanup(func() { _, _ = events.Close(), inputs.Close() })
	go func() { _ = out.CloseWithError(Serve(ctx, room, in, out, Options{})) }()
	p := program{t, inputs, make(chan string, 1<<14)}
	go func() {
		defer close(p.lines)
		lines := bufio.NewScanner(events)
		for lines.Buffer(nil, 1<<20); lines.Scan(); {
			p.lines <- lines.Text()
		}
	}()
	return p, n.Addr()
}

func (p program) send(line string) { _, _ = io.WriteString(p.inputs, line+"\n") }

func (p program) sees(text string) {
	p.t.Helper()
	for line := range p.lines {
		if strings.Contains(line, text) {
			return
		}
	}
	p.t.Fatalf("no event had %.200s", text)
}

func TestProgramsShareObjects(t *testing.T) {
	t.Parallel()
	ann, addr := startProgram(t, "")
	largest := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", node.MaxObjectBytes)))
	ann.send(`{"op":"SET","id":"world","data":"` + largest + `"}`)
	bo, _ := startProgram(t, addr)
	bo.sees(`{"id":"world","owner":0,"mine":false,"priority":1,"data":"` + largest + `"`)
	for line, want := range map[string]string{
		`{"op":"SET","id":"world","data":""}`:    `"code":"not_owner"`,
		`{"op":"SET","id":"ball","data":"*"}`:    `needs base64 in the field \"data\"`,
		`{"op":"SET","id":"ball"}`:               `needs the field \"data\"`,
		`{"op":"GIVE","id":"world","to":1}`:      `has no field \"to\"; write it as {\"op\":\"GIVE\",\"id\":\"ball\",\"seat\":1}`,
		`{"op":"take","ID":"nothing"}`:           `"code":"no_object"`,
		`{"op":"TELL","data":"aGk="}`:            `"messages":[{"from":1,"data":"aGk="}]`,
		`{"op":"PRIORITY","id":1,"priority":10}`: `wrong kind of value in the field \"id\"`,
	} {
		bo.send(line)
		bo.sees(want)
	}
	bo.send(`{"op":"TAKE","id":"world"}`)
	bo.sees(`"gained":["world"]`)
	ann.sees(`"lost":["world"]`)
	bo.send(`{"op":"REMOVE","id":"world"}`)
	ann.sees(`"removed":["world"]`)
}

func TestAProgramThatStopsCountsAsGone(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(program){
		"it ends its input":   func(p program) { _ = p.inputs.Close() },
		"it stops with ALIVE": func(p program) { p.send(`{"op":"ALIVE"}`) },
		"it says so":          func(p program) { p.send(`{"op":"IDLE"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			ann, addr := startProgram(t, "")
			bo, _ := startProgram(t, addr)
			ann.send(`{"op":"SET","id":"ball","data":"AQID"}`)
			bo.sees(`"id":"ball","owner":0`)
			stop(ann)
			bo.sees(`"gained":["ball"]`)
		})
	}
}
