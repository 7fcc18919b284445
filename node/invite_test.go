package node_test

import (
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/node"
)

func TestARemovedPlayersInviteOpensNothing(t *testing.T) {
	open := func() *node.Node {
		n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{bomber.Type()}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = n.Close() })
		return n
	}
	join := func(target, password string) (code string) {
		_, err := open().Join(t.Context(), target, node.Player{Password: password})
		if node.Code(err) != "" {
			return node.Code(err)
		} else if err != nil {
			t.Fatal(err)
		}
		return "in"
	}
	owner, err := open().Host(node.RoomConfig{Game: "bomber", Private: true}, node.Player{Password: "s\u00e9same"})
	if err != nil || join(owner.Invite(), "") != "in" {
		t.Fatal("the first invite does not work", err)
	}
	old := owner.Invite()
	_ = owner.Send(games.NewPacket(room.OpRemove, 2))
	_ = owner.Await(t.Context(), func() bool { return len(owner.Status().Removed) > 0 })
	fresh := owner.Invite()
	if got := join(old, "") + " " + join(fresh, "") + " " + join(owner.Node().Addr(), "se\u0301same"); got != "invite in in" {
		t.Errorf("the old invite, the new and the password give: %s", got)
	}
}
