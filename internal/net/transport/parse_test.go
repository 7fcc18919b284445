package transport

import (
	"bytes"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	ma "github.com/multiformats/go-multiaddr"
	"google.golang.org/protobuf/encoding/protowire"
)

func TestSplitTarget(t *testing.T) {
	type result struct {
		host string
		port uint16
	}
	for target, want := range map[string]result{
		" 10.0.0.2\n": {"10.0.0.2", 4747}, "ann.local:99": {"ann.local", 99},
		"fd00::1": {"fd00::1", 4747}, "[fd00::1]": {"fd00::1", 4747}, "[fd00::1]:5": {"fd00::1", 5},
		"/ip4/10.0.0.2/udp/9/quic-v1": {"10.0.0.2", 9},
		"ann:":                        {}, ":47": {}, "ann:65536": {}, "http://ann/": {}, "a\x1b[2J": {},
	} {
		host, port, err := splitTarget(target)
		if (result{host, port}) != want || (err != nil) != (want == result{}) {
			t.Errorf("%q = %q, %d, %v", target, host, port, err)
		}
	}
}

func TestAnnouncementRoundTrip(t *testing.T) {
	key, at := start(t, Config{}).Key(), netip.MustParseAddrPort("192.168.100.200:65535")
	if asks, seen := parseMDNS(mdnsAnnouncement(key, at, 7)); asks || seen != (sighting{key: key, at: at, life: 7 * time.Second}) {
		t.Errorf("got %v, %+v", asks, seen)
	}
	if asks, _ := parseMDNS(mdnsQuery()); !asks {
		t.Error("our own query was not recognised")
	}
}

func TestMDNSFallsQuietAndKeepsItsRateLimit(t *testing.T) {
	run := func(length time.Duration, askedEveryTick bool) (announced, asked int) {
		var s mdnsSchedule
		for now := time.Hour; now < time.Hour+length; now += lanTick {
			if askedEveryTick {
				s.heardQuery(now)
			}
			announce, ask := s.next(now)
			if announce {
				announced++
			}
			if ask {
				asked++
			}
		}
		return announced, asked
	}
	if announced, asked := run(10*time.Minute, false); announced != announcements || asked != 17 {
		t.Errorf("left alone for ten minutes, it announced %d times and asked %d", announced, asked)
	}
	if announced, _ := run(time.Minute, true); announced != 60 {
		t.Errorf("asked all the time for a minute, it announced %d times", announced)
	}
}

func TestBootstrapPeersAreWellWritten(t *testing.T) {
	if err := CheckBootstrap(usualBootstrap); err != nil {
		t.Error(err)
	}
	for _, bad := range []string{"", "192.0.2.1:4001", "/ip4/192.0.2.1/tcp/4001", "/p2p/" + nobody.String()} {
		if CheckBootstrap([]string{bad}) == nil {
			t.Errorf("accepted %q", bad)
		}
	}
}

func TestQueueKeepsTheNewest(t *testing.T) {
	var q datagramQueue
	for n := range 100 {
		q.push(0, numbered(n))
	}
	for n := 100 - queuedDatagrams; n < 100; n++ {
		if got := q.pop().data; !bytes.Equal(got, numbered(n)) {
			t.Fatalf("got %x, want number %d", got, n)
		}
	}
	b := numbered(0)
	if allocs := testing.AllocsPerRun(100, func() { q.push(0, b) }); allocs != 0 {
		t.Errorf("%v allocations for each datagram", allocs)
	}
}

func TestClaimedLengthTakesNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readBody(bytes.NewReader(make([]byte, 10)), MaxMessageSize, true, func() {})
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > MaxMessageSize/8 {
		t.Errorf("took %d bytes, error %v", taken, err)
	}
}

func TestCertificateSuitsAWrongClock(t *testing.T) {
	a, b := pair(t)
	deliver(t, a, b, "connect")
	cert := quicOf(a.stack.swarm.Conns()[0]).ConnectionState().TLS.PeerCertificates[0]
	if cert.NotBefore.After(time.Unix(0, 0)) || cert.NotAfter.Year() < 3000 {
		t.Errorf("valid only from %v to %v", cert.NotBefore, cert.NotAfter)
	}
}

func FuzzParsers(f *testing.F) {
	at := netip.MustParseAddrPort("10.0.0.2:4747")
	f.Add(mdnsQuery())
	f.Add(mdnsAnnouncement(string(nobody), at, mdnsTTL))
	f.Add([]byte(circuitAddress(at, string(nobody)).text))
	f.Add(hello{1, 2, quicText(at), []string{quicText(at)}}.append(nil))
	field := func(number protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
	}
	f.Add(field(messageCloserPeer, append(field(peerID, []byte(nobody)), field(peerAddr, directAddress(at).multi.Bytes())...)))
	f.Add([]byte(quicText(at) + "/p2p/" + nobody.String()))
	f.Add([]byte("[fd00::1]:5"))
	f.Fuzz(func(t *testing.T, b []byte) {
		if h, ok := parseHello(b); ok && !bytes.Equal(h.append(nil), b) {
			t.Errorf("hello %+v does not encode as it came", h)
		}
		if a, ok := parseAddr(string(b)); ok {
			if again, _ := parseAddr(a.text); again.at != a.at || again.relay != a.relay {
				t.Errorf("%s came back as %s", a.text, again.text)
			}
		}
		if _, seen := parseMDNS(b); seen.key != "" && !dialable(seen.at) {
			t.Errorf("announced %v", seen.at)
		}
		mdnsOneShotAnswer(b, string(nobody), at)
		for _, node := range parseNodes(b) {
			if slices.ContainsFunc(node.addrs, func(a address) bool { return a.relay != "" || !dialable(a.at) }) {
				t.Errorf("a node is at %v", node.addrs)
			}
		}
		if CheckBootstrap([]string{string(b)}) == nil {
			ma.StringCast(strings.TrimSpace(string(b))) // It panics at a bad one.
		}
		if host, port, err := splitTarget(string(b)); err == nil && (host == "" || port == 0) {
			t.Errorf("accepted %q", b)
		}
	})
}

func TestWhoIsNearby(t *testing.T) {
	at := func(prefix string, tunnel bool) []Interface {
		return []Interface{{Prefix: netip.MustParsePrefix(prefix), Tunnel: tunnel}}
	}
	for _, c := range []struct {
		ip     string
		own    []Interface
		nearby bool
	}{
		{"192.168.1.9", nil, true},
		{"198.51.100.9", at("198.51.100.1/24", false), false},
		{"100.64.0.9", at("100.64.0.1/10", false), false},
		{"100.64.0.9", at("100.64.0.1/32", true), true},
		{"2001:db8::9", at("2001:db8::1/64", false), true},
		{"2001:db8:1::9", at("2001:db8::1/64", false), false},
	} {
		if isNearby(netip.MustParseAddr(c.ip), c.own) != c.nearby {
			t.Errorf("%+v", c)
		}
	}
}

func TestTheReaderNapsOnlyInABurstAndNotForLong(t *testing.T) {
	naps := func(gap time.Duration, moreWait bool) (count int) {
		w, now := newBurstWatch(), time.Now()
		for range 1000 {
			if now = now.Add(gap); w.note(now, 1, moreWait) {
				count++
			}
		}
		return count
	}
	if sparse, behind, burst := naps(2*burstGap, false), naps(napTime, true), naps(napTime, false); sparse+behind > 0 || burst < 100 || burst > 100+napsAtOneTime {
		t.Errorf("%d naps with no burst, %d while behind, and %d in a burst", sparse, behind, burst)
	}
}
