package channel

import (
	"fmt"
	"net/netip"
	"strings"
)

const candidateLine = "a=candidate:"

// WithoutCandidates returns a description that names no address.
func WithoutCandidates(sdp string) string {
	var kept strings.Builder
	for line := range strings.Lines(sdp) {
		if !strings.HasPrefix(line, candidateLine) && !strings.HasPrefix(line, "a=end-of-candidates") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// WithCandidates adds addresses to a description of one data section, the best first.
func WithCandidates(sdp string, addrs []netip.AddrPort) string {
	const hostPriority = 126 << 24
	for i, addr := range addrs {
		sdp += fmt.Sprintf("%s%d 1 udp %d %s %d typ host\r\n", candidateLine, 9000+i, hostPriority+(1000-i)<<8+255, addr.Addr(), addr.Port())
	}
	return sdp
}

// Unmask adds a browser's own address to its description. A browser hides that
// behind an mDNS name, which many networks do not carry, but shows the port.
// The member that serves its page has seen the address, so no STUN server is needed.
func Unmask(sdp string, seenAs netip.Addr) string {
	var addrs []netip.AddrPort
	for line := range strings.Lines(sdp) {
		// Foundation, component, protocol, priority, address, port.
		fields := strings.Fields(line)
		if !strings.HasPrefix(line, candidateLine) || len(fields) < 6 || !strings.EqualFold(fields[2], "udp") || !strings.HasSuffix(fields[4], ".local") {
			continue
		}
		if addr, err := netip.ParseAddrPort(seenAs.String() + ":" + fields[5]); err == nil {
			addrs = append(addrs, addr)
		}
	}
	return WithCandidates(sdp, addrs)
}
