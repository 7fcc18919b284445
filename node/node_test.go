package node_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/node"
)

func open(t *testing.T) *node.Node {
	n := must(node.New(node.Config{Listen: "127.0.0.1:0"}))
	t.Cleanup(func() { _ = n.Close() })
	return n
}

func TestStateRoom(t *testing.T) {
	ann, bo := open(t), open(t)
	hosted := must(ann.Host(node.RoomConfig{Game: node.StateGame}, node.Player{Password: "sesame"}))
	if _, err := bo.Join(t.Context(), ann.Addr(), node.Player{Password: "wrong"}); node.Code(err) != "password" {
		t.Errorf("a wrong password gives %v", err)
	}
	joined := must(bo.Join(t.Context(), ann.Addr(), node.Player{Password: "sesame"}))
	if err := hosted.World().Set("ball", []byte("round")); err != nil {
		t.Fatal(err)
	}
	for _, arrived := joined.World().Get("ball"); !arrived; _, arrived = joined.World().Get("ball") {
		must(joined.Next(t.Context()))
	}
	if err := joined.Chat(strings.Repeat("x", 501)); node.Code(err) != "too_large" {
		t.Errorf("an oversized line gives %v", err)
	}
	hosted.Leave()
	for !slices.Contains(must(joined.World().Poll()).Gained, "ball") {
		must(joined.Next(t.Context()))
	}
	var err error
	for err == nil {
		_, err = hosted.Next(t.Context())
	}
	if !errors.Is(err, io.EOF) {
		t.Errorf("after Leave the events end with %v", err)
	}
}
