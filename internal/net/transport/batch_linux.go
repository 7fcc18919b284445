package transport

import (
	"encoding/binary"
	"net"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// A batchConn is ipv4.PacketConn's ReadBatch and WriteBatch, by raw system calls. Neither call
// blocks, and an ordinary one wakes Go's monitor thread, which then costs a third of a small room's CPU.
type batchConn struct{ raw syscall.RawConn }

func newBatchConn(udp *net.UDPConn) batchConn {
	raw, _ := udp.SyscallConn() // Only a nil socket has none.
	return batchConn{raw}
}

// mmsghdr is the kernel's.
type mmsghdr struct {
	unix.Msghdr
	size uint32
}

const batchSize = 64

// A call is the memory of one recvmmsg or sendmmsg.
type call struct {
	headers [batchSize]mmsghdr
	vectors [batchSize]unix.Iovec
	names   [batchSize][unix.SizeofSockaddrInet6]byte
}

var spareCalls = sync.Pool{New: func() any { return new(call) }}

func (c *call) point(messages []ipv4.Message) {
	for i, m := range messages {
		h, v := &c.headers[i], &c.vectors[i]
		*h, v.Base = mmsghdr{}, unsafe.SliceData(m.Buffers[0])
		h.Name, h.Namelen, h.Iov, h.Control = &c.names[i][0], unix.SizeofSockaddrInet6, v, unsafe.SliceData(m.OOB)
		v.SetLen(len(m.Buffers[0]))
		h.SetIovlen(1)
		h.SetControllen(len(m.OOB))
	}
}

func (c *call) make(trap, fd uintptr, count int) (int, syscall.Errno) {
	n, _, errno := unix.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(&c.headers)), uintptr(count), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

func (b batchConn) ReadBatch(messages []ipv4.Message, _ int) (n int, err error) {
	c := spareCalls.Get().(*call)
	defer spareCalls.Put(c)
	messages = messages[:min(len(messages), batchSize)]
	c.point(messages)
	var errno syscall.Errno
	if err := b.raw.Read(func(fd uintptr) bool {
		n, errno = c.make(unix.SYS_RECVMMSG, fd, len(messages))
		return errno != unix.EAGAIN
	}); err != nil {
		return 0, err
	}
	if errno != 0 {
		return 0, errno
	}
	for i := range n {
		m, h := &messages[i], &c.headers[i]
		m.N, m.NN, m.Flags, m.Addr = int(h.size), int(h.Controllen), int(h.Flags), readSockaddr(c.names[i])
	}
	return n, nil
}

// writeSome returns how many of the first messages have left.
func (b batchConn) writeSome(messages []ipv4.Message) (n int) {
	c := spareCalls.Get().(*call)
	defer spareCalls.Put(c)
	messages = messages[:min(len(messages), batchSize)]
	c.point(messages)
	for i, m := range messages {
		c.names[i] = sockaddr(m.Addr.(*net.UDPAddr))
	}
	_ = b.raw.Control(func(fd uintptr) { n, _ = c.make(unix.SYS_SENDMMSG, fd, len(messages)) })
	return n
}

// nap keeps its thread. After time.Sleep, the runtime's poller would still wake for every packet.
func nap() {
	length := unix.NsecToTimespec(int64(napTime))
	_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&length)), 0, 0)
}

// Both kinds of sockaddr start with the family and the port. Then come 4 bytes of IPv4, or 4 of flow, 16 of IPv6 and the zone.
func sockaddr(a *net.UDPAddr) (name [unix.SizeofSockaddrInet6]byte) {
	binary.BigEndian.PutUint16(name[2:], uint16(a.Port))
	if ip := a.IP.To4(); ip != nil {
		binary.NativeEndian.PutUint16(name[:], unix.AF_INET)
		copy(name[4:], ip)
		return name
	}
	binary.NativeEndian.PutUint16(name[:], unix.AF_INET6)
	copy(name[8:], a.IP)
	if a.Zone != "" {
		zone, _ := strconv.Atoi(a.Zone)
		binary.NativeEndian.PutUint32(name[24:], uint32(zone))
	}
	return name
}

func readSockaddr(name [unix.SizeofSockaddrInet6]byte) *net.UDPAddr {
	a := &net.UDPAddr{IP: name[4:8:8], Port: int(binary.BigEndian.Uint16(name[2:]))}
	if binary.NativeEndian.Uint16(name[:]) == unix.AF_INET6 {
		a.IP = name[8:24:24]
		if zone := binary.NativeEndian.Uint32(name[24:]); zone != 0 {
			a.Zone = strconv.Itoa(int(zone))
		}
	}
	return a
}
