package tui

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/understudy/understudy/node"
)

type pageWithClient struct {
	Web
	problem *string
}

func (pageWithClient) Open() (string, error) { return "http://127.0.0.1:8747/#token=T", nil }
func (pageWithClient) GuestLink() string     { return "" }
func (p pageWithClient) Problem() string     { return *p.problem }
func (pageWithClient) HasClient() bool       { return true }

func TestAGameWithNoViewGivesItsPagesAddress(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "index.html"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", DataDir: t.TempDir(), Modules: true})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	room, err := n.Host(node.RoomConfig{Game: dir, Players: 1}, node.Player{Name: "ann"})
	if err != nil {
		t.Fatal(err)
	}
	problem := ""
	a := &app{ctx: t.Context(), node: n, options: Options{Web: pageWithClient{problem: &problem}}, width: 100, height: 30}
	a.room = newRoomScreen(a, room)
	user{a, t}.sees("http://127.0.0.1:8747/#token=T")
	problem = "rules.ts:3: oops"
	user{a, t}.sees(problem)
	problem = ""
	user{a, t}.sees("Mended")
}
