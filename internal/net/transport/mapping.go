package transport

import (
	"fmt"
	"net/netip"

	"github.com/understudy/understudy/internal/net/portmap"
)

// startPortMapping asks the router, once and until Close, to forward our port.
func (e *Endpoint) startPortMapping() {
	t := &e.nat
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.mappingDone != nil || e.stack.ip.IsLoopback() || e.ctx.Err() != nil {
		return
	}
	done := make(chan struct{})
	t.mappingDone, t.mappingPending = done, true
	go func() {
		defer close(done)
		_, gateway := defaultRoute()
		portmap.Keep(e.ctx, gateway, e.stack.port, e.setMapping)
	}()
}

func (e *Endpoint) setMapping(at netip.AddrPort, err error) {
	if err == nil && !isPublic(at.Addr()) {
		at, err = netip.AddrPort{}, fmt.Errorf("the router is itself behind another, at %s", at.Addr())
	}
	t := &e.nat
	t.mu.Lock()
	t.mapped, t.mappingErr, t.mappingPending = at, err, false
	t.mu.Unlock()
	e.refreshAddrs()
}

func (t *traversal) awaitsMapping() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.mappingPending
}

// awaitUnmapping returns once the router has been told, or 2 s after the endpoint has stopped.
func (t *traversal) awaitUnmapping() {
	t.mu.Lock()
	done := t.mappingDone
	t.mu.Unlock()
	if done != nil {
		<-done
	}
}
