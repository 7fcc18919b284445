//go:build unix

package cluster

import (
	"os"
	"syscall"
)

// ownGroup keeps the terminal's Ctrl-C from a peer. It also makes the system
// wake a paused peer whose parent has died, so that it can end.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func suspend(p *os.Process, paused bool) error {
	if paused {
		return p.Signal(syscall.SIGSTOP)
	}
	return p.Signal(syscall.SIGCONT)
}
