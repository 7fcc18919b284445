package jsonio

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/node"
)

func host(t testing.TB) *node.Room {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type(), bomber.Type()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.Close() })
	room, err := n.Host(node.RoomConfig{Game: "bomber"}, node.Player{Name: "ann"})
	if err != nil {
		t.Fatal(err)
	}
	return room
}

func TestProgramPlaysThroughPipes(t *testing.T) {
	room := host(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	in, inputs := io.Pipe()
	events, out := io.Pipe()
	defer events.Close()
	defer inputs.Close()
	go func() { _ = out.CloseWithError(Serve(ctx, room, in, out, Options{})) }()
	lines := bufio.NewScanner(events)
	if !lines.Scan() || !strings.HasPrefix(lines.Text(), `{"event":"ready","peer":"`+room.Node().ID()) {
		t.Fatalf("the first line is %s", lines.Text())
	}
	for _, step := range [][2]string{
		{`{"op":"FLY"}`, "CMSG_PLANT, CHOOSE, STATUS"},
		{`{"op":"CHOOSE","gam":"gomoku"}`, "CHOOSE is malformed"},
		{`{"op":"CHOOSE","game":"chess"}`, `"code":"game"`},
		{`{"op":"REMOVE","peer":"nobody"}`, "is not in the room"},
		{`{"op":"choose","game":"gomoku","set":{"size":9,"rule":"renju"},"bots":1}`, `"op":"MSG_GAMEBEGIN","size":9,"rule":"renju"`},
		{`{"op":"CMSG_TURN","x":4,"y":4}`, `"op":"CMSG_TURN","x":4,"y":4,"from_seat":0}`},
		{`{"op":"STATUS"}`, `{"event":"status","room":"ann","game":"gomoku"`},
		{`{"op":"END"}`, `"op":"END"`},
		{`{"op":"STAND"}`, `"op":"STAND"`},
		{`{"op":"SIT"}`, `"op":"SIT","from_seat":-1`},
	} {
		_, _ = io.WriteString(inputs, step[0]+"\n")
		for !strings.Contains(lines.Text(), step[1]) {
			if !lines.Scan() {
				t.Fatalf("%s was not followed by %s", step[0], step[1])
			}
		}
	}
}

func TestStalledReaderHoldsUpNeitherInputsNorExit(t *testing.T) {
	room := host(t)
	other, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{bomber.Type()}})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	watcher, err := other.Join(t.Context(), room.Invite(), node.Player{Watch: true})
	if err != nil {
		t.Fatal(err)
	}
	unread, out := io.Pipe()
	defer unread.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	served := make(chan error)
	in := strings.NewReader(strings.Repeat("x\n", 50_000) + `{"op":"CHAT","text":"hi"}`)
	go func() { served <- Serve(ctx, room, in, out, Options{}) }()
	for heard := false; !heard; {
		e, err := watcher.Next(ctx)
		if err != nil {
			t.Fatal(err)
		}
		_, heard = e.(node.Chat)
	}
	cancel()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestLinesAsPeopleWriteThem(t *testing.T) {
	longest := strings.Repeat("y", MaxLine)
	var got []string
	EachLine(strings.NewReader("\uFEFFa\r\n\r\n \n"+strings.Repeat("x", 5*MaxLine)+"\n"+longest+"\r\nb"),
		func(line []byte) { got = append(got, string(line)) }, func(error) { got = append(got, "refused") })
	if !slices.Equal(got, []string{"a", "refused", longest, "b"}) {
		t.Errorf("got %.20q", got)
	}
}
