//go:build lab

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// A dashboardPage follows a testnet's topology page as a browser does.
type dashboardPage struct {
	*rig
	conn *websocket.Conn
}

type dashboardMessage struct {
	Event string
	// state is set if that is the event.
	state web.Topology
}

func (p dashboardPage) until(wanted func(dashboardMessage) bool) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), cluster.Patience)
	defer cancel()
	for met := false; !met; {
		_, lines, err := p.conn.Read(ctx)
		p.must(err)
		p.must(wsjson.Write(ctx, p.conn, struct{}{}))
		for line := range bytes.Lines(bytes.TrimSpace(lines)) {
			var m dashboardMessage
			if p.must(json.Unmarshal(line, &m)); m.Event == "error" || m.Event == "left" {
				p.t.Fatalf("the page was told %s", line)
			}
			if m.Event == "state" {
				p.must(json.Unmarshal(line, &m.state))
			}
			met = met || wanted(m)
		}
	}
}

func (p dashboardPage) do(command string, target *peer) {
	p.t.Helper()
	p.must(wsjson.Write(p.t.Context(), p.conn, map[string]any{"ask": 1, "op": command, "peer": target.State().ID}))
	p.until(func(m dashboardMessage) bool { return m.Event == "answer" })
}

// shows waits for that many rows, of which that many are away.
func (p dashboardPage) shows(rows, away int) {
	p.t.Helper()
	p.until(func(m dashboardMessage) bool {
		return m.Event == "state" && len(m.state.Status.Peers) == rows && strings.Count(fmt.Sprint(m.state.Status.Peers), " away ") >= away
	})
}

func TestDashboardRestartsAPeerThatWasCutOffAndLetGo(t *testing.T) {
	t.Parallel()
	server := web.New(web.Config{})
	defer server.Close()
	opts := options{Peers: 3, HostArgs: []string{"--hold=0s"}}
	dashboard := cluster.NewDashboard(server, &opts)
	r := botRig(t, opts)
	defer dashboard.Show(r.Net)()
	r.must(server.Listen("127.0.0.1:0"))
	origin, token, _ := strings.Cut(server.URL(), "/#token=")
	conn, _, err := websocket.Dial(t.Context(), origin+"/ws", nil) //nolint:bodyclose // Dial closes it.
	r.must(err)
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	r.must(wsjson.Write(t.Context(), conn, web.Hello{Source: "topology", Token: token}))
	page, victim := dashboardPage{r, conn}, r.participant()

	page.do("partition", victim)
	page.do("kill", victim)
	r.settle(2)
	page.shows(3, 1)
	page.do("restart", victim)
	r.settle(3)
	if back := r.find(victim.State().ID); back.Number != victim.Number || r.pass().Peers != 3 {
		t.Errorf("%v came back as %v", victim, back)
	}
	r.KillTogether(r.Running()...)
	page.shows(3, 3)
}
