package transport

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
)

const maxAddrText = 200

// address is a place to dial. Its text has one of two forms:
//
//	/ip4/IP/udp/PORT/quic-v1                        the peer itself; TCP uses the same port
//	/ip4/IP/udp/PORT/quic-v1/p2p/RELAY/p2p-circuit  the peer, by way of a relay
type address struct {
	text  string
	multi ma.Multiaddr
	at    netip.AddrPort // of the relay, if there is one
	relay string         // the relay's key, or ""
}

func quicText(at netip.AddrPort) string {
	return "/ip" + family(at.Addr()) + "/" + at.Addr().WithZone("").String() + "/udp/" + strconv.Itoa(int(at.Port())) + "/quic-v1"
}

func directAddress(at netip.AddrPort) address {
	text := quicText(at)
	return address{text: text, multi: ma.StringCast(text), at: at}
}

func circuitAddress(at netip.AddrPort, relay string) address {
	text := quicText(at) + "/p2p/" + KeyText(relay) + "/p2p-circuit"
	return address{text: text, multi: ma.StringCast(text), at: at, relay: relay}
}

// splitAddr reads the IP, the port and the first key, if any, of a multiaddr.
func splitAddr(text string) (at netip.AddrPort, key string, ok bool) {
	if len(text) > maxAddrText {
		return at, "", false
	}
	multi, err := ma.NewMultiaddr(text)
	if err != nil || len(multi) < 2 {
		return at, "", false
	}
	if code := multi[0].Code(); code != ma.P_IP4 && code != ma.P_IP6 {
		return at, "", false
	}
	if code := multi[1].Code(); code != ma.P_UDP && code != ma.P_TCP {
		return at, "", false
	}
	ip, _ := netip.AddrFromSlice(multi[0].RawValue())
	port, _ := strconv.ParseUint(multi[1].Value(), 10, 16)
	at = netip.AddrPortFrom(ip.Unmap(), uint16(port))
	for _, part := range multi[2:] {
		if part.Code() == ma.P_P2P && key == "" {
			key = string(peer.ID(part.RawValue()))
		}
	}
	return at, key, dialable(at)
}

func dialable(at netip.AddrPort) bool {
	ip := at.Addr()
	return at.Port() != 0 && (ip.IsGlobalUnicast() || ip.IsLoopback() || ip.Is4() && ip.IsLinkLocalUnicast())
}

func parseAddr(text string) (address, bool) {
	at, key, ok := splitAddr(text)
	switch {
	case !ok:
		return address{}, false
	case !strings.Contains(text, "/p2p-circuit"):
		return directAddress(at), true
	case key == "":
		return address{}, false
	}
	return circuitAddress(at, key), true
}

func parseAddrs(texts []string) []address {
	var list []address
	for _, text := range texts[:min(len(texts), maxPeerAddrs)] {
		if a, ok := parseAddr(text); ok {
			list = append(list, a)
		}
	}
	return list
}
