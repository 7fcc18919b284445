// Package doctor says why two machines cannot reach each other, and what to do.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/beevik/ntp"

	"github.com/understudy/understudy/internal/net/transport"
)

const (
	answerTime = 4 * time.Second // longer than a system takes to give up on a neighbour
	clockSlack = time.Minute
)

// ErrProblems is returned by Run when a check has failed.
var ErrProblems = errors.New("doctor found problems: see the lines marked FAIL")

// Options name what to check. Nothing beyond the LAN is contacted unless named here.
type Options struct {
	// Target is the "HOST[:PORT]" of a machine on which a room is open.
	Target string
	// Relay is a multiaddr or "HOST[:PORT]".
	Relay string
	// Listen is as for a peer: the port that is tested for incoming packets.
	Listen string
	// NTP is a time server to compare the clock with.
	NTP string
}

type verdict string

const (
	ok      verdict = "ok"
	warn    verdict = "warn"
	fail    verdict = "FAIL"
	skipped verdict = "skip"
)

type finding struct {
	verdict verdict
	text    string
}

func found(v verdict, format string, args ...any) finding {
	return finding{v, fmt.Sprintf(format, args...)}
}

type checkup struct {
	Options
	endpoint   *transport.Endpoint
	interfaces []transport.Interface
	w          io.Writer
	failed     bool
}

// Run writes a line for each check, within about 15 s. It returns ErrProblems
// if any failed, and another error if it could not run them.
func Run(ctx context.Context, opts Options, w io.Writer) error {
	e, err := transport.Listen(transport.Config{Listen: opts.Listen, MulticastOnly: true})
	if err != nil {
		return err
	}
	defer e.Close()
	c := &checkup{Options: opts, endpoint: e, interfaces: transport.Interfaces(), w: w}

	var places []netip.AddrPort
	if opts.Target != "" {
		if places, err = e.Resolve(ctx, opts.Target); err != nil {
			return err
		}
	}
	if opts.Relay != "" {
		if err := e.AddRelay(opts.Relay); err != nil {
			return err
		}
	}
	lan := c.startSearch()
	defer lan.close()

	c.report("interfaces", c.checkInterfaces())
	target := c.contact(ctx, places)
	c.report("outgoing", c.checkOutgoing(target))
	c.report("incoming", c.checkIncoming(ctx, target))
	c.report("multicast", c.checkMulticast(ctx, lan, target))
	c.report("relay", c.checkRelay(ctx))
	c.report("NAT", c.checkNAT(ctx))
	c.report("clock", c.checkClock())
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.failed {
		return ErrProblems
	}
	return nil
}

func (c *checkup) report(check string, f finding) {
	c.failed = c.failed || f.verdict == fail
	fmt.Fprintf(c.w, "%-4s  %-10s  %s\n", f.verdict, check, f.text)
}

// await reports whether the condition came to hold in time.
func await(ctx context.Context, limit time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}

func (c *checkup) own() netip.AddrPort {
	at, _ := netip.ParseAddrPort(c.endpoint.Addr())
	return at
}

func (c *checkup) onLAN(ip netip.Addr) bool {
	return slices.ContainsFunc(c.interfaces, func(i transport.Interface) bool { return i.Prefix.Contains(ip) })
}

func (c *checkup) checkInterfaces() finding {
	if len(c.interfaces) == 0 {
		return found(fail, "This machine is on no network. Connect to Wi-Fi or plug in a cable.")
	}
	if c.own().Addr().IsLoopback() {
		return found(warn, "Listening on %s, which only this machine can reach. Leave out --listen to play with others.", c.own())
	}
	var names []string
	for _, i := range c.interfaces {
		if i.Tunnel {
			i.Name += ", a VPN"
		}
		names = append(names, fmt.Sprintf("%s (%s)", i.Prefix, i.Name))
	}
	// The port is left out, since a room that is open here has another.
	return found(ok, "%s. Others should join %s.", strings.Join(names, ", "), c.own().Addr())
}

func (c *checkup) checkClock() finding {
	const harmless = "Play keeps its own time; only the dates on results depend on this clock."
	if c.NTP == "" {
		return found(skipped, "Give --ntp SERVER to compare the clock. %s", harmless)
	}
	answer, err := ntp.QueryWithOptions(c.NTP, ntp.QueryOptions{Timeout: answerTime / 2})
	if err == nil {
		err = answer.Validate()
	}
	if err != nil {
		return found(warn, "The time server %q gave no usable answer. Check its name, or try another. %s", c.NTP, harmless)
	}
	off := answer.ClockOffset.Abs()
	if off < clockSlack {
		return found(ok, "The clock differs from the time server's by %v.", off.Round(time.Millisecond))
	}
	way := "fast"
	if answer.ClockOffset > 0 {
		way = "slow"
	}
	return found(warn, "The clock is %v %s. Turn on automatic date and time. %s", off.Round(time.Minute), way, harmless)
}

const macPermission = "macOS is probably keeping this program off the LAN. Allow your terminal in System Settings > Privacy & Security > Local Network."

// permissionHint is the likeliest cause on macOS when nothing on the LAN answers.
func permissionHint() string {
	if runtime.GOOS == "darwin" {
		return " " + macPermission
	}
	return ""
}
