package transport

import (
	"bytes"
	"net/netip"
	"runtime"
	"testing"
	"time"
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
	if asks, gotKey, gotAt := parseMDNS(mdnsAnnouncement(key, at)); asks || gotKey != key || gotAt != at {
		t.Errorf("got %v, %s, %v", asks, KeyText(gotKey), gotAt)
	}
	if asks, _, _ := parseMDNS(mdnsQuery()); !asks {
		t.Error("our own query was not recognised")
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
	f.Add(mdnsAnnouncement(string(nobody), at))
	f.Add([]byte(circuitAddress(at, string(nobody)).text))
	f.Add(hello{1, 2, quicText(at), []string{quicText(at)}}.append(nil))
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
		if _, key, at := parseMDNS(b); key != "" && !dialable(at) {
			t.Errorf("announced %v", at)
		}
		if host, port, err := splitTarget(string(b)); err == nil && (host == "" || port == 0) {
			t.Errorf("accepted %q", b)
		}
	})
}
