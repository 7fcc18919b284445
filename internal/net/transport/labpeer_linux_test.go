package transport

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/net/ipv4"

	"github.com/understudy/understudy/internal/net/netlab"
)

func TestMain(m *testing.M) { netlab.Main(m, runLabPeer) }

// labStatus is what a peer in the lab reports.
type labStatus struct {
	ID         string
	Addrs      []string
	Reach      Reachability
	Conns      []string
	MappingErr string
	Peers      map[string]*labTraffic
}

type labTraffic struct {
	Link                            LinkInfo
	Found                           bool
	Datagrams, Messages, OutOfOrder int
	Ages                            []time.Duration // of the datagrams of a flood
}

// runLabPeer sends a full datagram and a numbered message every tick to each peer it knows.
func runLabPeer(args []string) {
	var mu sync.Mutex
	traffic := map[string]*labTraffic{}
	note := func(key string, change func(*labTraffic)) {
		mu.Lock()
		defer mu.Unlock()
		if traffic[key] == nil {
			traffic[key] = &labTraffic{}
		}
		change(traffic[key])
	}
	var cfg Config
	_ = json.Unmarshal([]byte(args[0]), &struct {
		Relays             *[]string
		RelayService, UPnP *bool
		Bootstrap          *[]string
	}{&cfg.Relays, &cfg.RelayService, &cfg.UPnP, &cfg.Bootstrap})
	cfg.OnDatagram = func(from string, b []byte) {
		note(from, func(t *labTraffic) {
			t.Datagrams += len(b) / MaxDatagram
			if sentAt := int64(binary.BigEndian.Uint64(b)); sentAt != 0 {
				t.Ages = append(t.Ages, time.Since(time.Unix(0, sentAt)))
			}
		})
	}
	cfg.OnMessage = func(from string, b []byte) {
		note(from, func(t *labTraffic) {
			if int(binary.BigEndian.Uint32(b)) != t.Messages {
				t.OutOfOrder++
			}
			t.Messages++
		})
	}
	e, err := Listen(cfg)
	if err != nil {
		panic(err)
	}
	if len(cfg.Bootstrap) > 0 {
		if err := e.EnterInternet(context.Background()); err != nil {
			panic(err)
		}
	}
	e.AwaitRelays(context.Background(), 0)
	sent := map[string]int{}
	go e.every(40*time.Millisecond, func() {
		mu.Lock()
		defer mu.Unlock()
		for key := range traffic {
			e.SendDatagram(key, make([]byte, MaxDatagram))
			e.SendMessage(key, numbered(sent[key]))
			sent[key]++
		}
	})
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		switch words := strings.Fields(in.Text()); words[0] {
		case "discover":
			if err := e.Discover(func(key string) { note(key, func(t *labTraffic) { t.Found = true }) }); err != nil {
				panic(err)
			}
		case "talk":
			id, _ := peer.Decode(words[1])
			e.Learn(string(id), words[2:])
			note(string(id), func(*labTraffic) {})
		case "close":
			fmt.Println("closed", e.Close())
		case "ask": // Sends a query for our service from a port of its own, and prints what answers.
			conn, _ := net.ListenPacket("udp4", ":0")
			to, _ := net.ResolveUDPAddr("udp4", words[1])
			query, answer := mdnsQuery(), make([]byte, 1500)
			query[1] = 77 // its number
			_, _ = conn.WriteTo(query, to)
			go func() {
				n, _, _ := conn.ReadFrom(answer)
				_, seen := parseMDNS(answer[:n])
				fmt.Println("answer", answer[1], KeyText(seen.key), seen.life)
			}()
		case "avahi": // Listens on port 5353 of every address.
			conn, _ := net.ListenPacket("udp4", mdnsGroup.String())
			unicast := ipv4.NewPacketConn(conn)
			_ = unicast.SetControlMessage(ipv4.FlagDst, true)
			go func() {
				for _, to, _, err := unicast.ReadFrom(make([]byte, 1500)); err == nil; _, to, _, err = unicast.ReadFrom(make([]byte, 1500)) {
					fmt.Println("avahi got a query to", to.Dst)
				}
			}()
		case "flood":
			id, _ := peer.Decode(words[1])
			go e.every(10*time.Millisecond, func() {
				b := make([]byte, MaxDatagram)
				binary.BigEndian.PutUint64(b, uint64(time.Now().UnixNano()))
				e.SendDatagram(string(id), b)
			})
		case "report-full-queues": // With ENOBUFS, as macOS always does.
			raw, _ := e.stack.udp[0].SyscallConn()
			_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_IP, syscall.IP_RECVERR, 1) })
		case "status":
			status := labStatus{ID: KeyText(e.Key()), Addrs: e.Addrs(), Reach: e.Reachability(), Peers: map[string]*labTraffic{}}
			for _, c := range e.stack.swarm.Conns() {
				status.Conns = append(status.Conns, c.ID())
			}
			if err := e.Outlook().MappingErr; err != nil {
				status.MappingErr = err.Error()
			}
			mu.Lock()
			for key, t := range traffic {
				t.Link, status.Peers[KeyText(key)] = e.Link(key), t
			}
			line, _ := json.Marshal(status)
			mu.Unlock()
			fmt.Printf("%s\n", line)
		}
	}
}

type labPeer struct {
	*netlab.Process
	t  testing.TB
	id string
}

func startOn(t testing.TB, h *netlab.Host, config string) labPeer {
	t.Helper()
	p := labPeer{Process: h.StartSelf(config), t: t}
	p.id = p.status().ID
	t.Cleanup(func() {
		if text := p.Stderr(); text != "" {
			t.Errorf("a peer wrote to stderr: %s", text)
		}
	})
	return p
}

// startRelay returns the relay, and the configuration of a peer that uses it.
func startRelay(t *testing.T, internet *netlab.LAN) (labPeer, string) {
	h := internet.Host()
	return startOn(t, h, `{"RelayService":true}`), `{"Relays":["` + h.IP + `"]}`
}

func (p labPeer) status() (s labStatus) {
	p.t.Helper()
	p.Send("status")
	if err := json.Unmarshal([]byte(p.Await("Peers")), &s); err != nil {
		p.t.Fatal(err)
	}
	return s
}

func (p labPeer) from(other labPeer) labTraffic {
	p.t.Helper()
	t := p.status().Peers[other.id]
	if t == nil {
		return labTraffic{}
	}
	if t.OutOfOrder > 0 {
		p.t.Fatalf("%d messages were lost, repeated or reordered", t.OutOfOrder)
	}
	return *t
}

func (p labPeer) awaitSlot() labPeer {
	p.t.Helper()
	eventually(p.t, "the peer has a slot at the relay", func() bool {
		return slices.ContainsFunc(p.status().Addrs, func(a string) bool { return strings.HasSuffix(a, "circuit") })
	})
	return p
}

func (p labPeer) talkTo(other labPeer) {
	p.Send("talk " + other.id + " " + strings.Join(other.status().Addrs, " "))
}

// flows waits for more datagrams and messages, both ways, and logs how long that took.
func flows(t testing.TB, what string, a, b labPeer) {
	t.Helper()
	began, atA, atB := time.Now(), a.from(b), b.from(a)
	more := func(now, before labTraffic) bool {
		return now.Datagrams > before.Datagrams+2 && now.Messages > before.Messages+2
	}
	eventually(t, "traffic flows "+what, func() bool { return more(a.from(b), atA) && more(b.from(a), atB) })
	t.Logf("three ticks flowed %s within %v", what, time.Since(began).Round(time.Millisecond))
}

func awaitLinks(t *testing.T, what string, a, b labPeer, holds func(LinkInfo) bool) {
	t.Helper()
	began := time.Now()
	eventually(t, "the link is "+what, func() bool {
		ab, ba := a.from(b).Link, b.from(a).Link
		return ab.Connected && ba.Connected && holds(ab) && holds(ba)
	})
	t.Logf("the link was %s within %v", what, time.Since(began).Round(time.Millisecond))
}

func overQUIC(l LinkInfo) bool { return !l.Relayed && !l.TCP }

func newLab(t *testing.T) *netlab.Lab {
	t.Parallel()
	return netlab.New(t)
}
