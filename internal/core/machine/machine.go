// Package machine is what all of one process's rooms have in common: its key and
// addresses, its links to other machines, and the one budget for its uplink.
//
// It is pure, and all its times are of the one local clock that its members are handed.
package machine

import (
	"time"

	"github.com/understudy/understudy/internal/core/uplink"
)

// Config is fixed for the life of a machine.
type Config struct {
	Key string
	// Power goes to the rank table; 0 is unknown.
	Power int
	// UplinkKbps, unless 0, caps the estimate of the uplink.
	UplinkKbps int
	// Guard, unless nil, is held during each call, for a driver that runs several rooms at once.
	Guard interface {
		Lock()
		Unlock()
	}
}

// A Machine has a member in each room that it is in.
type Machine struct {
	Config
	budget uplink.Budget
	links  map[string]*link // by key
	// probedVia is the key to which the last train of probes went.
	probedVia string
	// cloggedAt is since when the uplink has been full, or 0.
	cloggedAt time.Duration
}

type unguarded struct{}

func (unguarded) Lock()   {}
func (unguarded) Unlock() {}

// New returns a machine that has measured nothing yet.
func New(cfg Config) *Machine {
	if cfg.Guard == nil {
		cfg.Guard = unguarded{}
	}
	return &Machine{Config: cfg, budget: uplink.Budget{CapKbps: cfg.UplinkKbps}, links: map[string]*link{}}
}

// Uplink lends out the budget. Call Release when done with it, and nothing else meanwhile.
func (m *Machine) Uplink() *uplink.Budget {
	m.Guard.Lock()
	return &m.budget
}

// Release ends a loan of the budget.
func (m *Machine) Release() { m.Guard.Unlock() }

// Kbps returns the estimate of the uplink, or 0 if nothing limits it, and what to tell the rank table of it.
func (m *Machine) Kbps() (estimate, rated int) {
	defer m.Release()
	return m.Uplink().Kbps(), m.budget.Rated()
}

// Wait returns how long until the uplink has room for a packet of a class.
func (m *Machine) Wait(now time.Duration, class uplink.Class) time.Duration {
	defer m.Release()
	return m.Uplink().Wait(now, class)
}

// Clogged reports whether all that the machine sends has been queueing for some time, or badly. Ask about once a tick.
func (m *Machine) Clogged(now time.Duration) bool {
	defer m.Release()
	if !m.Uplink().Congested(now) {
		m.cloggedAt = 0
	} else if m.cloggedAt == 0 {
		m.cloggedAt = now
	}
	return m.cloggedAt != 0 && (now-m.cloggedAt > time.Second || m.budget.Choked(now))
}

// Full reports whether the uplink has no space for another room.
func (m *Machine) Full(now time.Duration) bool {
	defer m.Release()
	return m.Uplink().Full(now)
}
