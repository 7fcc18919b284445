//go:build lab

package arena

import (
	"context"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/net/transport"
)

func TestNetworkDelayIsNotCharged(t *testing.T) {
	tour := tournament(t, 2, "name=near bot", "name=far turn=250ms match=250ms tolerance=0 remote")
	var err error
	if tour.Remotes, err = tour.OpenLobby("127.0.0.1:0", "", []string{"far"}, func(string) {}); err != nil {
		t.Fatal(err)
	}
	defer tour.Remotes.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		_ = Offer{
			Arena: tour.Remotes.Addr(), Listen: "127.0.0.1:0", Game: withBot(filler{quits: true}), Seats: 2, Player: contestant.Spec{Name: "far", Kind: contestant.BuiltIn},
			Notify: func(string) { tour.Remotes.endpoint.SetFaults(transport.Faults{Delay: 300 * time.Millisecond}) },
		}.Run(ctx)
	}()
	if play(t, tour, t.TempDir()); tour.results[0].Reason != "resignation" || tour.results[1].Reason != "resignation" {
		t.Errorf("%+v", tour.results)
	}
}
