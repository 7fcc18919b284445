package transport

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/time/rate"
)

const (
	lanTick          = 100 * time.Millisecond
	announceInterval = 2 * time.Second
	reportInterval   = time.Second
	maxLANPeers      = 1024
)

var mdnsGroup = &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}

// queryTicks are the ticks, after a start or a change of interfaces, at which to ask.
var queryTicks = []int{0, 2, 5, 10, 20}

// discovery speaks mDNS itself: libp2p's service reads the interfaces only
// once, and advertises every address on every one of them.
type discovery struct {
	mu    sync.Mutex
	conn  *ipv4.PacketConn
	found []func(key string)

	asked   atomic.Bool // someone awaits our announcement
	restart atomic.Bool
}

// Discover advertises this endpoint on the LAN, and calls found for each peer
// there, having learnt its address. found runs on a reader goroutine, and again
// every second or two while the peer is heard; it may be nil. An endpoint on
// loopback discovers nothing.
func (e *Endpoint) Discover(found func(key string)) error {
	if e.stack.ip.IsLoopback() {
		return nil
	}
	d := &e.lan
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.conn == nil {
		// Given a multicast address, Go shares the port with other responders.
		raw, err := net.ListenPacket("udp4", mdnsGroup.String())
		if err != nil {
			return fmt.Errorf("cannot search the LAN (%w): join by address instead", err)
		}
		d.conn = ipv4.NewPacketConn(raw)
		_ = d.conn.SetMulticastLoopback(true)
		_ = d.conn.SetMulticastTTL(255)
		go e.announce()
		go e.browse()
	}
	if found != nil {
		d.found = append(d.found, found)
	}
	d.restart.Store(true)
	return nil
}

func (e *Endpoint) announce() {
	d := &e.lan
	defer d.conn.Close()
	var (
		local     *localAddrs
		links     []lanLink
		tick      int
		announced time.Duration
	)
	for open := true; open; open = e.sleep(lanTick) {
		if latest := e.local.Load(); d.restart.Swap(false) || latest != local {
			local, links, tick = latest, e.joinLinks(latest.interfaces), 0
		}
		ask := slices.Contains(queryTicks, tick)
		tick++
		if asked := d.asked.Swap(false); !asked && !ask && e.now()-announced < announceInterval {
			continue
		}
		announced = e.now()
		for _, link := range links {
			if d.conn.SetMulticastInterface(link.nic) != nil {
				continue
			}
			_, _ = d.conn.WriteTo(link.announcement, nil, mdnsGroup)
			if ask {
				_, _ = d.conn.WriteTo(mdnsQuery(), nil, mdnsGroup)
			}
		}
	}
}

type lanLink struct {
	nic          *net.Interface
	announcement []byte
}

func (e *Endpoint) joinLinks(interfaces []Interface) []lanLink {
	var links []lanLink
	join := func(nic *net.Interface, ip netip.Addr) {
		if slices.ContainsFunc(links, func(l lanLink) bool { return l.nic.Index == nic.Index }) {
			return
		}
		_ = e.lan.conn.JoinGroup(nic, mdnsGroup) // This fails if we have joined before.
		links = append(links, lanLink{nic, mdnsAnnouncement(e.key, netip.AddrPortFrom(ip, e.stack.port))})
	}
	for _, i := range interfaces {
		if nic, err := net.InterfaceByIndex(i.Index); err == nil && i.Multicast && i.Prefix.Addr().Is4() {
			join(nic, i.Prefix.Addr())
		}
	}
	if len(links) == 0 && e.stack.ip.IsUnspecified() {
		// With no network at all, peers on this machine still find each other.
		nics, _ := net.Interfaces()
		if i := slices.IndexFunc(nics, func(n net.Interface) bool { return n.Flags&net.FlagLoopback != 0 }); i >= 0 {
			join(&nics[i], netip.AddrFrom4([4]byte{127, 0, 0, 1}))
		}
	}
	return links
}

func (e *Endpoint) browse() {
	d := &e.lan
	reported := map[string]time.Duration{}
	limit := rate.NewLimiter(1000, 1000)
	buf := make([]byte, 9000)
	for e.ctx.Err() == nil {
		n, _, from, err := d.conn.ReadFrom(buf)
		if err != nil {
			e.sleep(lanTick)
			continue
		}
		if !limit.Allow() {
			continue
		}
		asks, key, at := parseMDNS(buf[:n])
		if asks {
			d.asked.Store(true)
		}
		if key == "" || !e.onLink(at.Addr(), addrPort(from).Addr()) {
			continue
		}
		if r := e.remote(key); r != nil {
			r.learn([]address{directAddress(at)})
		} else if key != e.key || e.isOwn(at) {
			continue
		}
		if e.now()-reported[key] < reportInterval {
			continue
		}
		if len(reported) >= maxLANPeers {
			clear(reported)
		}
		reported[key] = e.now()
		d.mu.Lock()
		found := d.found
		d.mu.Unlock()
		report := func() {
			for _, f := range found {
				f(key)
			}
		}
		if key != e.key {
			report()
			continue
		}
		// This endpoint's own key is reported only once a twin has proved to have it.
		go func() {
			if e.FindTwin(e.ctx, []string{quicText(at)}) {
				report()
			}
		}()
	}
}

// onLink keeps an announcement from pointing us beyond the LAN.
func (e *Endpoint) onLink(ip, sender netip.Addr) bool {
	interfaces := e.local.Load().interfaces
	if ip.IsLoopback() {
		return sender.IsLoopback() || len(interfaces) == 0
	}
	return ip == sender && (ip.IsPrivate() || ip.IsLinkLocalUnicast()) ||
		slices.ContainsFunc(interfaces, func(i Interface) bool { return i.Prefix.Contains(ip) })
}
