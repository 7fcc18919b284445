package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
)

const probeTime = 3500 * time.Millisecond

// nobody is a well-formed key that no peer has. Dialling it fails with an
// error that names the peer who did answer.
var nobody = peer.ID("\x12\x20" + strings.Repeat("\x00", 32))

// Probe finds the key of the peer at "HOST[:PORT]" or a multiaddr, and learns
// that address for it. It blocks for at most 3.5 s. With no key to compare,
// it cannot tell whether the peer that answers is the one the user meant.
func (e *Endpoint) Probe(ctx context.Context, target string) (string, error) {
	key, at, err := e.locate(ctx, target)
	if err != nil {
		return "", err
	}
	e.Learn(key, []string{quicText(at)})
	return key, nil
}

func (e *Endpoint) locate(parent context.Context, target string) (string, netip.AddrPort, error) {
	ctx, cancel := context.WithTimeout(parent, probeTime)
	defer cancel()
	places, err := e.Resolve(ctx, target)
	if err != nil {
		return "", netip.AddrPort{}, err
	}
	type answer struct {
		key string
		at  netip.AddrPort
		err error
	}
	answers := make(chan answer)
	knock := func(tcp bool) {
		for _, at := range places {
			go func() {
				key, err := e.Knock(ctx, at, tcp)
				select {
				case answers <- answer{key, at, err}:
				case <-ctx.Done():
				}
			}()
		}
	}
	knock(false)
	again := time.NewTicker(2 * redialInterval)
	defer again.Stop()
	unroutable := false
	for round := 1; ; {
		select {
		case a := <-answers:
			if a.key == e.key && !e.isOwn(a.at) {
				return "", a.at, ErrTwin
			}
			if a.key == e.key {
				return "", a.at, fmt.Errorf("%s is this peer's own address: give the address of a member of the room", target)
			}
			if a.err == nil {
				return a.key, a.at, nil
			}
			unroutable = unroutable || IsRoutingError(a.err)
		case <-again.C:
			knock(false)
			if round++; round%2 == 1 && !e.faults.active() {
				knock(true)
			}
		case <-ctx.Done():
			if errors.Is(parent.Err(), context.Canceled) {
				return "", netip.AddrPort{}, parent.Err()
			}
			return "", netip.AddrPort{}, noAnswerError{target, unroutable}
		}
	}
}

type noAnswerError struct {
	target     string
	unroutable bool
}

func (e noAnswerError) Error() string {
	advice := "check the address and that a room is open there"
	if e.unroutable {
		advice = "there is no route to it; check the address and your network"
		if runtime.GOOS == "darwin" {
			advice += " and the Local Network permission in System Settings"
		}
	}
	return fmt.Sprintf("no answer from %s: %s, or run \"understudy doctor %[1]s\"", e.target, advice)
}

// IsRoutingError reports whether the system found no way to an address.
func IsRoutingError(err error) bool {
	const windowsNetUnreachable, windowsHostUnreachable = syscall.Errno(10051), syscall.Errno(10065)
	return errors.Is(err, syscall.EHOSTUNREACH) || errors.Is(err, syscall.ENETUNREACH) ||
		errors.Is(err, windowsNetUnreachable) || errors.Is(err, windowsHostUnreachable)
}

// Knock makes one handshake, over UDP or TCP, and returns the key that answered.
func (e *Endpoint) Knock(ctx context.Context, at netip.AddrPort, tcp bool) (string, error) {
	conn, err := e.stack.dial(ctx, nobody, directAddress(at), tcp)
	if err == nil {
		return "", errors.Join(errors.New("the peer has an impossible key"), conn.Close())
	}
	var mismatch sec.ErrPeerIDMismatch
	if errors.As(err, &mismatch) {
		return string(mismatch.Actual), nil
	}
	return "", err
}

// Resolve turns "HOST[:PORT]" or a multiaddr into addresses that this endpoint can reach.
func (e *Endpoint) Resolve(ctx context.Context, target string) ([]netip.AddrPort, error) {
	host, port, err := splitTarget(target)
	if err != nil {
		return nil, err
	}
	var ips []netip.Addr
	if ip, err := netip.ParseAddr(host); err == nil {
		ips = append(ips, ip)
	} else if strings.EqualFold(host, "localhost") {
		ips = append(ips, netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback())
	} else if !e.stack.ip.IsLoopback() { // Even a look-up would leave the machine.
		if ips, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host); err != nil {
			return nil, fmt.Errorf("cannot find the address of %q: check the name, or give an IP address", host)
		}
	}
	var places []netip.AddrPort
	for _, ip := range ips {
		at := netip.AddrPortFrom(ip.Unmap(), port)
		if !dialable(at) {
			return nil, fmt.Errorf("bad address %q: give the address that the host shows", target)
		}
		if e.stack.canReach(at.Addr()) && len(places) < maxOwnAddrs {
			places = append(places, at)
		}
	}
	if len(places) == 0 {
		return nil, fmt.Errorf("cannot reach %s while listening on %s: listen on every interface", target, e.Addr())
	}
	return places, nil
}

func splitTarget(target string) (host string, port uint16, err error) {
	text := strings.TrimSpace(target)
	if at, _, ok := splitAddr(text); ok {
		return at.Addr().String(), at.Port(), nil
	}
	host, portText, err := net.SplitHostPort(text)
	if err != nil {
		host, portText = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), strconv.Itoa(DefaultPort)
	}
	number, err := strconv.ParseUint(portText, 10, 16)
	_, notIP := netip.ParseAddr(host)
	odd := strings.ContainsFunc(host, func(c rune) bool {
		return c <= ' ' || c > '~' || notIP != nil && strings.ContainsRune(`/:[]@\`, c)
	})
	if err != nil || number == 0 || host == "" || len(host) > 253 || odd {
		return "", 0, fmt.Errorf("bad address %.80q: write HOST or HOST:PORT, such as 192.168.1.20:%d", target, DefaultPort)
	}
	return host, uint16(number), nil
}
