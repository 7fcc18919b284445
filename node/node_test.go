package node_test

import (
	"errors"
	"fmt"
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
	if err := joined.Publish(make([]byte, 257)); node.Code(err) != "too_large" {
		t.Errorf("an oversized state gives %v", err)
	}
	world := slices.Repeat([]byte("w"), 4096)
	for arrived := false; !arrived; must(hosted.Next(t.Context())) {
		if err := errors.Join(joined.Publish([]byte("bo")), joined.Share([]byte("forged")), hosted.Share(world)); err != nil {
			t.Fatal(err)
		}
		seats, _ := hosted.Latest()
		_, shared := joined.Latest()
		arrived = len(seats) > 1 && string(seats[1]) == "bo" && slices.Equal(shared, world)
	}
	for i := range 20 {
		if err := joined.Post(fmt.Append(nil, i)); err != nil {
			t.Fatal(err)
		}
	}
	if err := joined.Chat(strings.Repeat("x", 501)); node.Code(err) != "too_large" {
		t.Errorf("an oversized line gives %v", err)
	}
	hosted.Leave()
	for next := 0; next < 20; {
		confirmed, _ := must(joined.Next(t.Context())).(node.Confirmed)
		for _, in := range confirmed.Inputs {
			if in.Name == "POST" {
				if string(in.Data) != fmt.Sprint(next) || in.Peer != bo.ID() {
					t.Fatalf("message %d is %+v", next, in)
				}
				next++
			}
		}
	}
	if _, shared := joined.Latest(); !slices.Equal(shared, world) {
		t.Errorf("the successor starts from %d bytes", len(shared))
	}
	var err error
	for err == nil {
		_, err = hosted.Next(t.Context())
	}
	if !errors.Is(err, io.EOF) {
		t.Errorf("after Leave the events end with %v", err)
	}
}
