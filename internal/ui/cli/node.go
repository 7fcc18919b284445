package cli

import (
	"cmp"
	"errors"
	"os"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/node"
)

// anyPort is where a command listens that only looks: a peer may want the usual port.
const anyPort = ":0"

// nodeFlags are those of every command that opens a node.
type nodeFlags struct {
	listen       string
	relays       []string
	upnp         bool
	internet     bool
	bootstrap    []string
	uplinkKbps   int
	flagTicks    int
	relayService bool
	// onlyLooks leaves the stored identity to a peer.
	onlyLooks bool
}

func (f *nodeFlags) addListen(flags *pflag.FlagSet) {
	flags.StringVar(&f.listen, "listen", "", "UDP address, as `IP:PORT`; port 0 picks a free one (default: 4747, or the next free port)")
	flags.BoolVar(&f.upnp, "upnp", false, "ask the router to forward the port")
	flags.IntVar(&f.uplinkKbps, "uplink", 0, "this machine's uplink in `kbit/s`, for rank and groups (default: the interface's speed)")
}

func (f *nodeFlags) add(flags *pflag.FlagSet) {
	f.addListen(flags)
	f.addInternet(flags)
	flags.StringArrayVar(&f.relays, "relay", nil, "be reachable through the relay at `HOST:PORT`; may be repeated")
	flags.IntVar(&f.flagTicks, "flag-ticks", 0, "silent ticks before the departure flag, for experiments")
	flags.Lookup("flag-ticks").Hidden = true
}

// nodeConfig is the one place where a node's configuration is made.
func (a *app) nodeConfig(f *nodeFlags) (node.Config, error) {
	if f.uplinkKbps < 0 || f.uplinkKbps > room.MaxMeasure {
		return node.Config{}, usagef("the uplink cannot be %d kbit/s; use --uplink from 1 to %d", f.uplinkKbps, room.MaxMeasure)
	}
	if err := cmp.Or(transport.CheckAddresses(f.listen, f.relays...), transport.CheckBootstrap(f.bootstrap)); err != nil {
		return node.Config{}, usageError{err}
	}
	cfg := node.Config{
		Games: a.games, Log: a.logs.Logger, Listen: f.listen,
		Relays: f.relays, RelayService: f.relayService, UPnP: f.upnp, UplinkKbps: f.uplinkKbps,
		Internet: f.internet, Bootstrap: f.bootstrap, NoQueue: true,
		Hooks: node.Hooks{Transport: a.transport, FlagTicks: f.flagTicks},
	}
	if !f.onlyLooks {
		cfg.DataDir = a.dataFolder()
	}
	cfg.Hooks.Library = a.library(cmp.Or(cfg.DataDir, a.dataDir))
	return cfg, nil
}

// catalog has the linked games and the modules of a data folder, or of none.
func (a *app) catalog(dataDir string) setup.Catalog {
	return setup.Catalog{Linked: a.games, Modules: a.library(dataDir)}
}

func (a *app) openNode(f *nodeFlags) (*node.Node, error) {
	cfg, err := a.nodeConfig(f)
	if err != nil {
		return nil, err
	}
	return node.New(cfg)
}

// dataFolder returns --data-dir or the per-user folder. If that cannot be
// used it warns, and returns "" for nothing to be stored.
func (a *app) dataFolder() string {
	dir, err := a.dataDir, error(nil)
	if dir == "" {
		dir, err = identity.UserFolder()
	}
	if err == nil {
		var id *identity.Identity
		if id, err = identity.Open(dir); err == nil {
			_ = id.Close()
		} else if !errors.As(err, new(*os.PathError)) || a.dataDir != "" && errors.Is(err, syscall.ENOTDIR) {
			return dir // A damaged key or a mistyped folder is for its owner to mend.
		}
	}
	if err != nil {
		a.say("warning: nothing is stored until the data folder can be written, and this peer's identity lasts one run: %v", err)
		return ""
	}
	return dir
}
