package node_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/node"
	"github.com/understudy/understudy/node/phones"
)

func openWithGames(t *testing.T) *node.Node {
	n := must(node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type(), bomber.Type()}}))
	t.Cleanup(func() { _ = n.Close() })
	return n
}

// next skips to the next event of a type.
func next[E node.Event](t *testing.T, r *node.Room) E {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for {
		event, err := r.Next(ctx)
		if err != nil {
			t.Fatalf("waiting for a %T: %v", *new(E), err)
		}
		if e, ok := event.(E); ok {
			return e
		}
	}
}

func TestAnEveningThroughNode(t *testing.T) {
	ann, bo := openWithGames(t), openWithGames(t)
	owner := must(ann.Host(node.RoomConfig{Game: "gomoku", Private: true, Failover: node.Standby}, node.Player{Name: "Ann"}))
	if _, err := bo.Join(t.Context(), ann.Addr(), node.Player{}); node.Code(err) != node.CodePassword {
		t.Errorf("a private room answers a stranger with %v", err)
	}
	guest := must(bo.Join(t.Context(), owner.Invite(), node.Player{Name: "Bo"}))
	if started := next[node.MatchStarted](t, guest); started != (node.MatchStarted{Match: 1, Game: "gomoku"}) {
		t.Errorf("got %+v", started)
	}
	// Inputs keep their order, so a command has had its effect once a later line is heard.
	after := func(by *node.Room, command func() error) node.Status {
		if err := errors.Join(command(), by.Chat("done")); err != nil {
			t.Fatal(err)
		}
		if line := next[node.Chat](t, guest); line.Text != "done" || line.Name != by.Status().Me().Name {
			t.Errorf("heard %+v", line)
		}
		return guest.Status()
	}
	if !after(guest, guest.Pause).Paused || after(guest, guest.Resume).Paused {
		t.Error("the pause did not come and go")
	}
	if _ = guest.End(); next[node.Problem](t, guest).Code != node.CodeRefused {
		t.Error("only the owner may end a match")
	}
	_ = guest.Send(games.Packet{Op: gomoku.Type().Declared().Resign})
	if ended := next[node.MatchEnded](t, guest); !slices.Equal(ended.Result.Places, []int{1, 2}) || !strings.HasPrefix(ended.Outcome, "Ann won") {
		t.Errorf("got %+v", ended)
	}
	if after(guest, guest.Stand).Me().Seat != games.Watcher || after(guest, guest.Sit).Me().Seat != 1 || !after(guest, guest.Ready).Me().Ready {
		t.Errorf("Bo ends as %+v", guest.Status().Me())
	}
	if status := after(owner, func() error { return owner.Choose(node.Choice{Game: "bomber"}) }); status.Game != "bomber" {
		t.Errorf("the room plays %s", status.Game)
	}
	_ = owner.Remove(guest.Status().You)
	<-guest.Done()
	var err error
	for err == nil {
		_, err = guest.Poll()
	}
	if node.Code(err) != node.CodeRemoved {
		t.Errorf("Bo's events end with %v", err)
	}
}

func TestErrorsNameNoFlags(t *testing.T) {
	ann, bo := openWithGames(t), openWithGames(t)
	must(ann.Host(node.RoomConfig{Game: "gomoku"}, node.Player{Password: "sesame"}))
	var refusals []error
	note := func(_ any, err error) { refusals = append(refusals, err) }
	long := strings.Repeat("x", 200)
	for _, cfg := range []node.RoomConfig{{Players: 3}, {Bots: 9}, {Failover: "warm"}, {Grace: 1}, {Hold: -time.Hour}, {MaxMembers: 999}, {Name: long}} {
		cfg.Game = "gomoku"
		note(bo.Host(cfg, node.Player{}))
	}
	note(bo.Host(node.RoomConfig{Game: node.StateGame, Bots: 1}, node.Player{}))
	note(bo.Host(node.RoomConfig{Game: node.StateGame}, node.Player{Bot: true}))
	for _, player := range []node.Player{{}, {Password: "wrong"}, {Name: long}, {Priority: 1 << 30}} {
		note(bo.Join(t.Context(), ann.Addr(), player))
	}
	note(node.New(node.Config{Listen: ann.Addr()}))
	note(phones.Serve(bo, "here"))
	for i, err := range refusals {
		if err == nil || strings.Contains(err.Error(), "--") {
			t.Errorf("refusal %d is %v", i, err)
		}
	}
}

func TestPhonesAreServed(t *testing.T) {
	n := openWithGames(t)
	room := must(n.Host(node.RoomConfig{Game: "bomber"}, node.Player{Password: "sesame"}))
	server := must(phones.Serve(n, "127.0.0.1:0"))
	defer server.Close()
	page, err := http.Get(server.Link())
	if err != nil {
		t.Fatal(err)
	}
	defer page.Body.Close()
	if page.StatusCode != http.StatusOK || !strings.Contains(server.Link(), "#key=") {
		t.Errorf("%s answers %s", server.Link(), page.Status)
	}
	for room.Status().Peers[0].GuestURL == "" {
		next[node.Confirmed](t, room)
	}
}
