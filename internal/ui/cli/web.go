package cli

import (
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/internal/verify/cluster"
)

const (
	anyLoopbackPort = "127.0.0.1:0"
	// demoDuration is how long a testnet with a page runs, unless told or interrupted.
	demoDuration = 12 * time.Hour
)

// openWeb returns a peer's server. It listens only if --web or a key asks for that.
func (a *app) openWeb(f *peerFlags, kept *keptNode) (*web.Server, error) {
	server := web.New(web.Config{Node: kept.Node, Player: f.player, Host: f.host, KeepName: a.keepName, Returns: f.returns, Log: a.logs.Logger})
	server.LinkReplays(a.storeFolder(), kept.Catalog())
	server.ShowStats(kept.source, "")
	if f.dev != nil {
		f.dev.bench = server.Develop(f.dev.say)
	}
	if f.webAddr == "" {
		return server, nil
	}
	if err := listenWeb(server, f.webAddr); err != nil {
		return nil, err
	}
	return server, nil
}

// tellWeb waits until the peer is in its room, so that a refusal stays the only line.
func (a *app) tellWeb(server *web.Server) {
	if url := server.URL(); url != "" {
		a.say("play in a browser at %s", url)
	}
}

func listenWeb(server *web.Server, addr string) error {
	err := server.Listen(addr)
	if err != nil {
		_ = server.Close()
		return fmt.Errorf("--web: %w", err)
	}
	return nil
}

// addTestnetWeb adds a --web whose address may be left out.
func addTestnetWeb(cmd *cobra.Command, f *testnetFlags) {
	flags, checkArgs := cmd.Flags(), cmd.Args
	flags.StringVar(&f.webAddr, "web", "", "serve a page at `IP:PORT` with buttons that kill, pause and partition peers, and run until interrupted")
	flags.Lookup("web").NoOptDefVal = anyLoopbackPort
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("web") && !flags.Changed("duration") {
			f.duration = demoDuration
		}
		// With a space before it, the address is taken for an argument.
		for i, arg := range args {
			if _, _, err := net.SplitHostPort(arg); err == nil && len(args) == 2 && f.webAddr == anyLoopbackPort {
				f.webAddr, args[0] = arg, args[1-i]
				return checkArgs(cmd, args[:1])
			}
		}
		return checkArgs(cmd, args)
	}
}

// openDashboard readies a testnet's page. Call show once the net has started,
// and the function that it returns before the verdict.
func (a *app) openDashboard(f *testnetFlags) (show func(*cluster.Net) (stop func()), err error) {
	if f.webAddr == "" {
		return func(*cluster.Net) func() { return func() {} }, nil
	}
	server := web.New(web.Config{Log: a.logs.Logger})
	dashboard := cluster.NewDashboard(server, &f.Options)
	return func(n *cluster.Net) func() {
		stop := dashboard.Show(n)
		a.say("watch and break the room at %s", server.URL())
		return func() {
			_ = server.Close()
			stop()
		}
	}, listenWeb(server, f.webAddr)
}
