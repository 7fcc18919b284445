package wasm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/node"
)

func TestAFaultyModuleEndsItsRoomAndNoOther(t *testing.T) {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type()}, Hooks: node.Hooks{Library: wasm.SharedLibrary()}})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	other, err := n.Host(node.RoomConfig{Game: "gomoku"}, node.Player{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := n.Host(node.RoomConfig{Game: wasm.Build(t, "faulty"), Options: map[string]string{"fault": "loop"}}, node.Player{})
	if err != nil {
		t.Fatal(err)
	}
	if <-r.Done(); !strings.Contains(fmt.Sprint(r.Err()), "endless loop") {
		t.Errorf("the room ended with %v", r.Err())
	}
	if _, err := other.Subscribe(node.KindConfirmed).Next(t.Context()); err != nil {
		t.Errorf("the other room: %v", err)
	}
}
