package transport

import (
	"context"
	"errors"
	"slices"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	"github.com/libp2p/go-libp2p/p2p/protocol/identify"
	ma "github.com/multiformats/go-multiaddr"
)

func (e *Endpoint) startPuncher(h serviceHost) error {
	// The service uses identify only when it starts a punch by itself, which punchNetwork prevents.
	unused := struct{ identify.IDService }{}
	service, err := holepunch.NewService(punchHost{h}, unused, e.punchAddrs, holepunch.DirectDialTimeout(dialTime/2))
	if err != nil {
		return err
	}
	e.nat.puncher = service
	e.nat.closers = append(e.nat.closers, func() { _ = service.Close() })
	return nil
}

// punch runs DCUtR over the relayed path to key, and reports whether it gave a direct one.
func (e *Endpoint) punch(key string) bool {
	err := e.nat.puncher.DirectConnect(peer.ID(key))
	if err != nil {
		e.cfg.Log.Debug().Str("peer", KeyText(key)).Err(err).Msg("no direct path")
		e.lookAgain() // Our outside address may have changed.
	}
	return err == nil
}

// punchAddrs trusts a single relay's or member's view of us, where libp2p would wait for four observers.
func (e *Endpoint) punchAddrs() []ma.Multiaddr {
	var list []ma.Multiaddr
	for _, slot := range e.Relays() {
		if slot.SeenAs.IsValid() {
			list = append(list, directAddress(slot.SeenAs).multi)
		}
	}
	seen := e.seenFromOutside()
	for _, at := range seen[:min(len(seen), eagerAddrs)] {
		list = append(list, directAddress(at).multi)
	}
	for _, a := range parseAddrs(e.local.Load().texts) {
		if a.relay == "" {
			list = append(list, a.multi)
		}
	}
	return ma.Unique(list)
}

func multiAddrs(list []ma.Multiaddr) []address {
	texts := make([]string, len(list))
	for i, multi := range list {
		texts[i] = multi.String()
	}
	return parseAddrs(texts)
}

// punchHost lets either end start a punch, whenever its path is relayed.
type punchHost struct{ serviceHost }

func (h punchHost) Network() network.Network { return punchNetwork{h.Host.Network()} }

// Connect dials from both ends at once. Two connections may result, which does no harm.
func (h punchHost) Connect(ctx context.Context, to peer.AddrInfo) error {
	r := h.e.known(string(to.ID))
	addrs := slices.DeleteFunc(multiAddrs(to.Addrs), func(a address) bool {
		return a.at.Addr().IsLoopback() && !h.e.stack.ip.IsLoopback()
	})
	if r == nil || !r.dialDirect(ctx, addrs) {
		return errors.New("no address answered")
	}
	return nil
}

// SetStreamHandler shows streams as arriving on a connection that we dialled,
// since the service answers no others and the inlet makes all look accepted.
func (h punchHost) SetStreamHandler(name protocol.ID, handle network.StreamHandler) {
	h.Host.SetStreamHandler(name, func(s network.Stream) { handle(dialledStream{s}) })
}

// punchNetwork hides connections, lest a dead direct one count as success.
type punchNetwork struct{ network.Network }

func (punchNetwork) Notify(network.Notifiee)            {}
func (punchNetwork) ConnsToPeer(peer.ID) []network.Conn { return nil }

type dialledStream struct{ network.Stream }

func (s dialledStream) Conn() network.Conn { return dialledConn{s.Stream.Conn()} }

type dialledConn struct{ network.Conn }

func (c dialledConn) Stat() network.ConnStats {
	stat := c.Conn.Stat()
	stat.Direction = network.DirOutbound
	return stat
}
