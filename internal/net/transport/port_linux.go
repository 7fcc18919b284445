package transport

import (
	"syscall"

	"golang.org/x/net/ipv4"
)

// writeSome returns how many of the first messages have left, in one sendmmsg.
func (g *gamePort) writeSome(messages []ipv4.Message) int {
	n, _ := g.batched.WriteBatch(messages, syscall.MSG_DONTWAIT)
	return n
}
