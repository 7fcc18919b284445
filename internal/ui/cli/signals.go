package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoTime is how long a repeated signal counts as the first: timeout(1) signals both its child and their group.
const echoTime = 300 * time.Millisecond

// untilSignal returns a context that the first request to stop ends. A second
// ends the process at once.
func untilSignal() context.Context {
	// With SIGPIPE caught, a closed stdout is an error, and the peer can hand over.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(context.Background())
	stop := make(chan os.Signal, 2)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
		signal.Notify(stop, syscall.SIGHUP)
	}
	go func() {
		<-stop
		cancel()
		// A closing terminal may send several SIGHUPs.
		for first := time.Now(); <-stop == syscall.SIGHUP || time.Since(first) < echoTime; {
		}
		os.Exit(1)
	}()
	return ctx
}
