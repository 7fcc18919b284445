//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// conditions apply to each packet between two hosts, in each direction.
type conditions struct {
	delay, jitter time.Duration // jitter is uniform, either way, and keeps a path's order
	loss          float64
}

var (
	lan      = conditions{delay: time.Millisecond, jitter: time.Millisecond / 2}
	internet = conditions{delay: 20 * time.Millisecond, jitter: 2 * time.Millisecond, loss: 0.01}
)

// uplinkQueue is how much a capped uplink holds before it drops.
const uplinkQueue = 100 * time.Millisecond

// A delayLine takes every packet for 10.0.0.0/8 out of the kernel through a TUN
// device, and later hands it back. So TCP and QUIC meet the same real path.
type delayLine struct {
	tun *os.File

	mu       sync.Mutex
	networks []*network
	inFlight []packet // by due time
	timer    *os.File // a timerfd, since Go's own timers can be a millisecond late
	timerFD  int
}

type packet struct {
	due  time.Time
	data []byte
}

// A network is one /24 of the line. Its hosts are numbered from 1.
type network struct {
	conditions
	line        *delayLine
	number      int
	uplinkKbps  int
	unplugged   int
	sent        [256]int // bytes, from the IP header up
	sentBetween map[[2]byte]int
	uplinkFree  [256]time.Time
	lastDue     map[[2]byte]time.Time
}

func openDelayLine() *delayLine {
	fd := must(unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0))
	request := must(unix.NewIfreq("line"))
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	check(unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	// The addresses are local, but only for packets that have been through the line.
	ip(`link set lo up
link set line txqueuelen 10000 up
route add local 10.0.0.0/8 dev lo
rule add pref 10 iif line lookup local
rule add pref 20 to 10.0.0.0/8 lookup 9
rule add pref 30 lookup local
rule del pref 0`)
	for setting, value := range map[string]string{"line/accept_local": "1", "line/rp_filter": "0", "all/rp_filter": "0"} {
		check(os.WriteFile("/proc/sys/net/ipv4/conf/"+setting, []byte(value), 0))
	}
	l := &delayLine{tun: os.NewFile(uintptr(fd), "tun")}
	l.timerFD = must(unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC))
	l.timer = os.NewFile(uintptr(l.timerFD), "timer")
	go l.take()
	go l.deliver()
	return l
}

func ip(lines string) {
	cmd := command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(lines + "\n")
	output(cmd)
}

func (l *delayLine) network(c conditions) *network {
	l.mu.Lock()
	n := &network{conditions: c, line: l, number: len(l.networks), lastDue: map[[2]byte]time.Time{}, sentBetween: map[[2]byte]int{}}
	l.networks = append(l.networks, n)
	l.mu.Unlock()
	ip(fmt.Sprintf("route add %s/24 dev line table 9 src %s", n.host(0), n.host(254)))
	return n
}

func (n *network) host(number int) string {
	return netip.AddrFrom4([4]byte{10, byte(n.number >> 8), byte(n.number), byte(number)}).String()
}

// locked runs a function that reads or changes the network.
func (n *network) locked(f func()) {
	n.line.mu.Lock()
	defer n.line.mu.Unlock()
	f()
}

func (l *delayLine) take() {
	buf := make([]byte, 1<<16)
	for {
		data := buf[:must(l.tun.Read(buf))]
		if isIPv4 := data[0]>>4 == 4; !isIPv4 || data[16] != 10 {
			continue
		}
		l.mu.Lock()
		if due, arrives := l.networks[int(data[17])<<8|int(data[18])].carry(data[15], data[19], len(data)); arrives {
			i := sort.Search(len(l.inFlight), func(i int) bool { return l.inFlight[i].due.After(due) })
			l.inFlight = slices.Insert(l.inFlight, i, packet{due, slices.Clone(data)})
			if i == 0 {
				l.arm()
			}
		}
		l.mu.Unlock()
	}
}

// carry decides a packet's fate.
func (n *network) carry(from, to byte, size int) (due time.Time, arrives bool) {
	n.sent[from] += size
	n.sentBetween[[2]byte{from, to}] += size
	due = time.Now()
	if n.uplinkKbps > 0 {
		wait := max(n.uplinkFree[from].Sub(due), 0)
		if wait > uplinkQueue {
			return due, false
		}
		due = due.Add(wait + time.Duration(size)*8*time.Millisecond/time.Duration(n.uplinkKbps))
		n.uplinkFree[from] = due
	}
	if int(from) == n.unplugged || int(to) == n.unplugged || rand.Float64() < n.loss {
		return due, false
	}
	due = due.Add(n.delay - n.jitter + rand.N(2*n.jitter+1))
	if last := n.lastDue[[2]byte{from, to}]; last.After(due) {
		due = last
	}
	n.lastDue[[2]byte{from, to}] = due
	return due, true
}

func (l *delayLine) arm() {
	wait := unix.NsecToTimespec(max(int64(time.Until(l.inFlight[0].due)), 1))
	check(unix.TimerfdSettime(l.timerFD, 0, &unix.ItimerSpec{Value: wait}, nil))
}

func (l *delayLine) deliver() {
	var expirations [8]byte
	for {
		must(l.timer.Read(expirations[:]))
		l.mu.Lock()
		now := time.Now()
		count := sort.Search(len(l.inFlight), func(i int) bool { return l.inFlight[i].due.After(now) })
		due := l.inFlight[:count]
		if l.inFlight = l.inFlight[count:]; len(l.inFlight) > 0 {
			l.arm()
		}
		l.mu.Unlock()
		for _, p := range due {
			must(l.tun.Write(p.data))
		}
	}
}
