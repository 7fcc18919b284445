package testnet_test

import (
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/testnet"
)

// fatal stands in for a test's *testing.T.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { log.Panicf(format, args...) }

// Five peers play bomber at 5% loss, and their coordinator is killed.
func Example() {
	var t fatal
	net := testnet.Start(t, testnet.Config{Game: bomber.Type(), Peers: 5, Delay: 20 * time.Millisecond, Loss: 0.05})
	net.Run(3 * time.Second)
	net.Coordinator().Kill()
	result := net.Finish(30 * time.Minute)
	fmt.Println(len(result.Places), "places, after", net.Status().Takeovers, "takeover")
	// Output: 5 places, after 1 takeover
}

func TestMovesByHandOutliveAPartitionAndARestart(t *testing.T) {
	net := testnet.Start(t, testnet.Config{Game: gomoku.Type(), Manual: true})
	for move := range 9 {
		net.Peer(move % 2).Send(games.NewPacket(0x200, move/2, move%2))
		switch move {
		case 2:
			net.Partition(net.Peer(0))
			net.Run(time.Second)
			net.Heal()
		case 5:
			net.Run(time.Second)
			net.Peer(1).Kill()
			net.Peer(1).Restart()
		}
		net.Run(time.Second)
	}
	if result := net.Finish(time.Second); fmt.Sprint(result.Places) != "[1 2]" || net.Status().Forks > 0 {
		t.Errorf("the result is %+v, after %+v", result, net.Status())
	}
}

// leaky counts in a variable that all its copies share.
type leaky struct{ n int }

var leaked int

func (g *leaky) Step([]games.Input, *games.Output) { leaked++; g.n = leaked }
func (g *leaky) View(int) games.View               { return games.View{} }
func (g *leaky) Save(w *games.Writer)              { w.Int(g.n) }
func (g *leaky) Load(r *games.Reader) error        { g.n = r.Int(); return r.Err() }

type recorder struct{ fatal }

func (recorder) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func TestFaultsEndTheTestInWords(t *testing.T) {
	broken := &games.Type{Name: "leaky", MinSeats: 2, MaxSeats: 3, New: func(games.Setup) (games.Game, error) { return &leaky{}, nil }}
	for want, cfg := range map[string]testnet.Config{
		"has another state":    {Game: broken},
		"Game is nil":          {},
		"from 2 to 64 peers":   {Game: gomoku.Type(), Peers: 1},
		`has no option "sise"`: {Game: gomoku.Type(), Options: map[string]string{"sise": "9"}},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("want %q, got %s", want, got)
				}
			}()
			testnet.Start(recorder{}, cfg).Run(time.Second)
		}()
	}
}
