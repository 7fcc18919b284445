package script_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/verify/vite"
	"github.com/understudy/understudy/node"
)

func TestAFailureEndsTheMatchAndNotTheRoom(t *testing.T) {
	game := vite.Build(t, "internal/module/script/testdata/faulty")
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", DataDir: t.TempDir(), Modules: true})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	for _, fault := range []string{"throw", "bot"} {
		r, err := n.Host(node.RoomConfig{Game: game, Players: 2, Bots: 1, Options: games.Options{"fault": fault}}, node.Player{Name: "ann"})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for ended := false; !ended; {
			if err != nil {
				t.Fatalf("%s: %v", fault, err)
			}
			var e node.Event
			switch e, err = r.Next(ctx); e.(type) {
			case node.MatchStarted:
				err = r.Send(games.NewPacket(0x200, 1))
			case node.MatchEnded:
				ended = true
			}
		}
		if told := fmt.Sprint(r.Status().Chat); !strings.Contains(told, "src/rules.ts:") || r.Err() != nil {
			t.Errorf("%s: the room is told %s, and has %v", fault, told, r.Err())
		}
		r.Leave()
	}
}
