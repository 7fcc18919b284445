package node_test

import (
	"context"
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/node"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Ann hosts a match and Bo joins it. Ann leaves, and Bo's room goes on.
func Example() {
	ctx := context.Background()
	cfg := node.Config{Games: []*games.Type{gomoku.Type()}, Listen: "127.0.0.1:0"}
	ann, bo := must(node.New(cfg)), must(node.New(cfg))
	defer bo.Close()

	hosted := must(ann.Host(node.RoomConfig{Game: "gomoku"}, node.Player{Name: "Ann"}))
	joined := must(bo.Join(ctx, hosted.Invite(), node.Player{Name: "Bo"}))
	for {
		switch event := must(joined.Next(ctx)).(type) {
		case node.Message:
			fmt.Println(event.Name)
			if event.Name == "MSG_GAMEBEGIN" {
				ann.Close()
			}
		case node.Roles:
			if event.Coordinator == bo.ID() {
				fmt.Println("Bo coordinates")
				return
			}
		}
	}
	// Output:
	// MSG_GAMEBEGIN
	// MSG_GAMEEND
	// Bo coordinates
}
