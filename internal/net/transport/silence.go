package transport

import (
	"bytes"
	"io"
	"log"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/gologshim"
	"github.com/quic-go/quic-go"
)

// silenceLibraries keeps libp2p and quic-go from writing over the game's screen.
// Setting GOLOG_LOG_LEVEL brings libp2p's log back.
var silenceLibraries = sync.OnceFunc(func() {
	if os.Getenv("GOLOG_LOG_LEVEL") == "" {
		gologshim.SetDefaultHandler(slog.DiscardHandler)
	}
	// quic-go warns of small buffers once in a process. Its own switch for that is a variable
	// of the environment, and setting one can crash a C program that has loaded us.
	usual := log.Writer()
	defer log.SetOutput(usual)
	log.SetOutput(withoutBufferWarning{usual})
	provokeBufferWarning()
})

type withoutBufferWarning struct{ io.Writer }

func (w withoutBufferWarning) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("UDP-Buffer-Sizes")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}

func provokeBufferWarning() { _ = (&quic.Transport{Conn: closedConn{}}).Close() }

// A closedConn has no buffers to enlarge.
type closedConn struct{ net.PacketConn }

func (closedConn) ReadFrom([]byte) (int, net.Addr, error) { return 0, nil, net.ErrClosed }
func (closedConn) LocalAddr() net.Addr                    { return &net.UDPAddr{} }
func (closedConn) SetReadDeadline(time.Time) error        { return nil }
