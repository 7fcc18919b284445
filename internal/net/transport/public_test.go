package transport

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/p2p/protocol/identify"
	identifypb "github.com/libp2p/go-libp2p/p2p/protocol/identify/pb"
	"github.com/libp2p/go-msgio/pbio"
	ma "github.com/multiformats/go-multiaddr"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
)

// stranger is a node of the public network that names others. As a relay, it states no limit.
func stranger(t *testing.T, relays bool, names ...*testPeer) *testPeer {
	p := start(t, Config{RelayService: relays})
	p.stack.host.SetStreamHandler(identify.ID, func(s network.Stream) {
		defer s.Close()
		_ = pbio.NewDelimitedWriter(s).WriteMsg(&identifypb.Identify{ObservedAddr: s.Conn().RemoteMultiaddr().Bytes()})
	})
	p.stack.host.SetStreamHandler(dhtProtocol, func(s network.Stream) {
		defer s.Close()
		field := func(b []byte, number protowire.Number, value []byte) []byte {
			return protowire.AppendBytes(protowire.AppendTag(b, number, protowire.BytesType), value)
		}
		var nodes []byte
		for _, named := range names {
			nodes = field(nodes, messageCloserPeer, field(field(nil, peerID, []byte(named.Key())), peerAddr, ma.StringCast(named.Addrs()[0]).Bytes()))
		}
		var message emptypb.Empty
		_ = pbio.NewDelimitedReader(s, 1024).ReadMsg(&message)
		message.ProtoReflect().SetUnknown(nodes)
		_ = pbio.NewDelimitedWriter(s).WriteMsg(&message)
	})
	return p
}

func (p *testPeer) multiaddr() string { return p.Addrs()[0] + "/p2p/" + KeyText(p.Key()) }

func TestAStrangersRelayWithNoLimitIsNotOurs(t *testing.T) {
	t.Parallel()
	relay := stranger(t, true)
	host, joiner := start(t, Config{Bootstrap: []string{relay.multiaddr()}}), start(t, Config{Relays: []string{relay.multiaddr()}})
	if err := host.EnterInternet(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, p := range []*testPeer{host, joiner} {
		p.AwaitRelays(t.Context(), patience)
		if o := p.Outlook(); o.OwnRelay || !o.PublicRelay || !p.Exposed() {
			t.Errorf("%+v", o)
		}
	}
	joiner.Learn(host.Key(), []string{joiner.Relays()[0].Circuit()})
	r := joiner.known(host.Key())
	if _, err := r.connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths[0].kind != viaPublicRelay {
		t.Error("play would go through it")
	}
}

func TestRememberedPeersOutliveTheBootstrapList(t *testing.T) {
	t.Parallel()
	entrance := stranger(t, false, stranger(t, true), stranger(t, true))
	cfg := Config{Bootstrap: []string{entrance.multiaddr()}, DataDir: t.TempDir()}
	for run := range 2 {
		p := start(t, cfg)
		if err := p.EnterInternet(t.Context()); err != nil {
			t.Fatalf("run %d: %v", run, err)
		}
		_, _ = p.Close(), entrance.Close()
	}
}

func TestAFarNodeHasTimeForEachStep(t *testing.T) {
	t.Parallel()
	relay := stranger(t, true)
	p := start(t, Config{})
	for _, end := range []*testPeer{p, relay} {
		end.SetFaults(Faults{Delay: 450 * time.Millisecond})
	}
	node := publicNode{key: relay.Key()}
	node.add(ma.StringCast(relay.Addrs()[0]))
	if found := p.visit(t.Context(), node); !found.gaveSlot {
		t.Error("it was skipped")
	}
}

func TestRememberedPeersAsAnEditorSavesThem(t *testing.T) {
	line := usualBootstrap[len(usualBootstrap)-1]
	for text, want := range map[string]int{
		"\ufeffUnderstudy-peers 1\r\n\r\n " + line + " \r\ndamaged\r\n": 1, "understudy-peers 2\n" + line: 0, "": 0,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, rememberedName), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := recallNodes(dir); len(got) != want {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func FuzzRememberedPeers(f *testing.F) {
	f.Add(rememberedHeader + "\n" + usualBootstrap[len(usualBootstrap)-1])
	f.Fuzz(func(t *testing.T, text string) {
		nodes := parseRemembered(text)
		if again := parseRemembered(formatRemembered(nodes)); len(again) != len(nodes) || len(nodes) > maxRemembered {
			t.Errorf("%d nodes, and then %d", len(nodes), len(again))
		}
	})
}

// A C program may call getenv at any time, and setenv in another thread can crash it.
func TestTheLibrariesAreSilencedWithoutTheEnvironment(t *testing.T) {
	start(t, Config{})
	var said strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&said)
	provokeBufferWarning()
	if set := fmt.Sprint(os.Environ()); strings.Contains(set, "QUIC_GO_DISABLE_RECEIVE") || said.Len() > 0 {
		t.Errorf("the environment was changed, or the log has %q", said.String())
	}
}
