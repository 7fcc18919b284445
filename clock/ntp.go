package clock

import (
	"encoding/binary"
	"net"
	"os"
	"time"

	"github.com/beevik/ntp"
)

// origin dates both monotonic clocks for NTP. The system's clock plays no part.
var origin = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	packetBytes = 48
	// originSeconds is origin, counted from NTP's 1900.
	originSeconds = 3155673600
	queryTimeout  = 1500 * time.Millisecond
)

// Query makes one NTP exchange over a peer connection. It blocks until a
// response is on answers, or for a second and a half.
func Query(local func() time.Duration, send func(request []byte), answers <-chan []byte) (Sample, error) {
	timeout := time.NewTimer(queryTimeout)
	defer timeout.Stop()
	response, err := ntp.QueryWithOptions("coordinator", ntp.QueryOptions{
		Version:       4,
		GetSystemTime: func() time.Time { return origin.Add(local()) },
		Dialer: func(_, _ string) (net.Conn, error) {
			return &exchange{send: send, answers: answers, timeout: timeout.C}, nil
		},
	})
	if err != nil {
		return Sample{}, err
	}
	return Sample{Offset: response.ClockOffset, RoundTrip: response.RTT}, nil
}

// Answer returns the NTP response that gives the room time, or nil if request
// is not one.
func Answer(request []byte, room time.Duration) []byte {
	const modeMask, client, server = 7, 3, 4
	if len(request) != packetBytes || request[0]&modeMask != client {
		return nil
	}
	now := uint64(originSeconds+room/time.Second)<<32 | uint64(room%time.Second)<<32/uint64(time.Second)
	response := make([]byte, packetBytes)
	response[0] = 4<<3 | server
	response[1] = 1 // Stratum: the coordinator is the reference.
	copy(response[12:], "ROOM")
	binary.BigEndian.PutUint64(response[16:], now)
	copy(response[24:32], request[40:])
	binary.BigEndian.PutUint64(response[32:], now)
	binary.BigEndian.PutUint64(response[40:], now)
	return response
}

// exchange is the net.Conn that the NTP client expects.
type exchange struct {
	send    func([]byte)
	answers <-chan []byte
	timeout <-chan time.Time
	stamp   string // the request's transmit time, which its response repeats
}

func (e *exchange) Write(request []byte) (int, error) {
	e.stamp = string(request[40:packetBytes])
	e.send(request)
	return len(request), nil
}

func (e *exchange) Read(b []byte) (int, error) {
	for {
		select {
		case answer := <-e.answers:
			// An answer to an earlier query may still turn up.
			if len(answer) == packetBytes && string(answer[24:32]) == e.stamp {
				return copy(b, answer), nil
			}
		case <-e.timeout:
			return 0, os.ErrDeadlineExceeded
		}
	}
}

func (*exchange) Close() error                     { return nil }
func (*exchange) LocalAddr() net.Addr              { return &net.UDPAddr{} }
func (*exchange) RemoteAddr() net.Addr             { return &net.UDPAddr{} }
func (*exchange) SetDeadline(time.Time) error      { return nil }
func (*exchange) SetReadDeadline(time.Time) error  { return nil }
func (*exchange) SetWriteDeadline(time.Time) error { return nil }
