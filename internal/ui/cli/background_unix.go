//go:build unix

package cli

import (
	"os/signal"
	"syscall"
)

// allowBackground keeps a shell from stopping a background peer that reads the terminal.
func allowBackground() { signal.Ignore(syscall.SIGTTIN) }
