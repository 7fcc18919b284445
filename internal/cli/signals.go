package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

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
		for <-stop == syscall.SIGHUP { // A closing terminal may send several.
		}
		os.Exit(1)
	}()
	return ctx
}
