package transport

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/ipv4"
)

const (
	reportInterval = time.Second
	maxLANPeers    = 1024
)

var mdnsGroup = &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}

// discovery speaks mDNS itself: libp2p's service reads the interfaces only
// once, and advertises every address on every one of them.
type discovery struct {
	mu      sync.Mutex
	conn    *ipv4.PacketConn
	oneShot *ipv4.PacketConn // for queries whose answers come to us alone
	found   []func(key string)
	heard   chan sighting
	silent  chan struct{} // closed after the goodbye

	asked   atomic.Bool // someone awaits our announcement
	restart atomic.Bool
}

// Discover advertises this endpoint on the LAN, and calls found for each peer
// there, having learnt its address. found runs on a reader goroutine, and again
// every second or two until the peer says goodbye or its announcement lapses; it may be nil. An endpoint on
// loopback discovers nothing.
func (e *Endpoint) Discover(found func(key string)) error {
	if e.stack.ip.IsLoopback() {
		return nil
	}
	d := &e.lan
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.conn == nil {
		group, err := listenMDNS()
		if err != nil {
			return fmt.Errorf("cannot search the LAN (%w): join by address instead", err)
		}
		oneShot, err := net.ListenPacket("udp4", ":0")
		if err != nil {
			return errors.Join(err, group.Close())
		}
		d.conn, d.oneShot = ipv4.NewPacketConn(group), ipv4.NewPacketConn(oneShot)
		d.heard, d.silent = make(chan sighting), make(chan struct{})
		for _, conn := range []*ipv4.PacketConn{d.conn, d.oneShot} {
			_ = conn.SetMulticastLoopback(true)
			_ = conn.SetMulticastTTL(255)
			go e.readMDNS(conn)
		}
		d.restart.Store(true)
		go e.announce()
		go e.browse()
	}
	if found != nil {
		d.found = append(d.found, found)
	}
	return nil
}

// awaitGoodbye returns once a stopped endpoint has said it.
func (d *discovery) awaitGoodbye() {
	d.mu.Lock()
	silent := d.silent
	d.mu.Unlock()
	if silent != nil {
		<-silent
	}
}

// A lanLink is an interface, and our address on it.
type lanLink struct {
	nic *net.Interface
	at  netip.AddrPort
}

func (l lanLink) multicast(conn *ipv4.PacketConn, packet []byte) {
	if conn.SetMulticastInterface(l.nic) == nil {
		_, _ = conn.WriteTo(packet, nil, mdnsGroup)
	}
}

func (e *Endpoint) joinLinks(interfaces []Interface) []lanLink {
	var links []lanLink
	join := func(nic *net.Interface, ip netip.Addr) {
		if slices.ContainsFunc(links, func(l lanLink) bool { return l.nic.Index == nic.Index }) {
			return
		}
		_ = e.lan.conn.JoinGroup(nic, mdnsGroup) // This fails if we have joined before.
		links = append(links, lanLink{nic, netip.AddrPortFrom(ip, e.stack.port)})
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
	for seen := range e.sightings() {
		key, at, from := seen.key, seen.at, seen.from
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
