package doctor

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/understudy/understudy/internal/net/transport"
)

// contact is what came of trying the target.
type contact struct {
	at             netip.AddrPort
	onLAN          bool
	key            string // "" unless it answered
	udpErr, tcpErr error
	tcpTook        time.Duration
	sendErr        error // of one plain UDP packet, which shows what the system refuses outright
}

// contact tries each address of the target until one answers. It is nil with no target.
func (c *checkup) contact(ctx context.Context, places []netip.AddrPort) *contact {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	results := make([]*contact, len(places))
	var tries sync.WaitGroup
	for i, at := range places {
		tries.Go(func() { results[i] = c.try(ctx, at) })
	}
	tries.Wait()
	var best *contact
	for _, r := range results {
		if best == nil || best.udpErr != nil && r.udpErr == nil || best.key == "" && r.key != "" {
			best = r
		}
	}
	return best
}

func (c *checkup) try(ctx context.Context, at netip.AddrPort) *contact {
	t := &contact{at: at, onLAN: c.onLAN(at.Addr())}
	var udpKey string
	var udp sync.WaitGroup
	udp.Go(func() { udpKey, t.udpErr = c.endpoint.Knock(ctx, at, false) })
	began := time.Now()
	t.key, t.tcpErr = c.endpoint.Knock(ctx, at, true)
	t.tcpTook = time.Since(began)
	if udp.Wait(); t.udpErr == nil {
		t.key = udpKey
		return t
	}
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(at))
	if t.sendErr = err; err == nil {
		_, t.sendErr = conn.Write([]byte{0})
		_ = conn.Close()
	}
	return t
}

func (c *checkup) checkOutgoing(t *contact) finding {
	if t == nil {
		return found(skipped, "Open a room on the other machine, then run \"understudy doctor ITS-ADDRESS\" here.")
	}
	return t.explain(runtime.GOOS)
}

func (t *contact) explain(system string) finding {
	const windowsRefused = syscall.Errno(10061)
	ip, port := t.at.Addr(), t.at.Port()
	unroutable := transport.IsRoutingError(t.tcpErr) || transport.IsRoutingError(t.sendErr)
	switch {
	case t.udpErr == nil:
		return found(ok, "%s answers over UDP.", t.at)
	case t.key != "":
		return found(warn, "%s answers over TCP only, so a lost packet will stall play. Allow UDP port %d in the firewalls of both machines.", t.at, port)
	case errors.Is(t.sendErr, os.ErrPermission):
		return found(fail, "This machine's firewall blocks outgoing packets to %s. Allow understudy, or UDP port %d, in it.", t.at, port)
	case errors.Is(t.tcpErr, syscall.ECONNREFUSED), errors.Is(t.tcpErr, windowsRefused):
		return found(fail, "%s is up, but refuses port %d. Open a room there and check the port that it shows; if one is open, allow the port in its firewall.", ip, port)
	case unroutable && t.onLAN && system == "darwin":
		return found(fail, "There is no route to %s. %s", ip, macPermission)
	case unroutable && !t.onLAN:
		return found(fail, "There is no route to %s, which is not on this machine's network. Check the address, join the same network, or use a relay.", ip)
	case unroutable && t.tcpTook > time.Second/2:
		// A firewall still answers the question of who has an address, and rejects at once.
		return found(fail, "%s is in this network's range, but nothing from it arrives. If it is switched on, the Wi-Fi has client isolation, as guest networks do: turn that off, or use a phone's hotspot or a relay.", ip)
	case t.onLAN && system == "windows":
		// Windows reports an absent neighbour as a mere time-out.
		return found(fail, "%s does not answer. Allow understudy, or UDP and TCP port %d, in its firewall. If that is done, the Wi-Fi may have client isolation: use a phone's hotspot or a relay.", ip, port)
	case t.onLAN:
		return found(fail, "The firewall on %s blocks incoming packets. Allow understudy, or UDP and TCP port %d, there.", ip, port)
	}
	return found(fail, "%s does not answer: a firewall or its router is in the way. Forward UDP and TCP port %d to it, or use a relay.", t.at, port)
}

func (c *checkup) checkIncoming(ctx context.Context, t *contact) finding {
	if t == nil || t.udpErr != nil {
		return found(skipped, "This needs another machine that answers over UDP.")
	}
	_, err := c.endpoint.Probe(ctx, t.at.String())
	arrived := false
	if err == nil {
		arrived, err = c.endpoint.CallBack(ctx, t.key)
	}
	port := c.own().Port()
	switch {
	case err != nil:
		return found(warn, "%s did not call back when asked. Try again.", t.at)
	case arrived:
		return found(ok, "%s can reach this machine on UDP port %d.", t.at.Addr(), port)
	case c.Listen == "" && port != transport.DefaultPort:
		return found(warn, "UDP port %d is in use, so %d was tested, and nothing arrived. Close any room on this machine and run this again.", transport.DefaultPort, port)
	case t.onLAN:
		return found(fail, "This machine's firewall blocks incoming packets: you can join, but others cannot join you. Allow understudy, or UDP and TCP port %d, in it.", port)
	}
	return found(warn, "A router or firewall keeps %s from calling this machine. To host across the internet, use a relay or forward UDP port %d.", t.at.Addr(), port)
}
