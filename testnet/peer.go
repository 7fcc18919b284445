package testnet

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/verify/sim"
)

// A Peer is one machine of a Net.
type Peer struct {
	net     *Net
	machine *sim.Machine
	role    sim.Role
	results map[int]games.Result // by match
}

func (p *Peer) process() *sim.Process {
	p.net.t.Helper()
	if p.machine.Process == nil {
		p.net.t.Fatalf("testnet: %s is not running", p.machine.Name)
	}
	return p.machine.Process
}

// Kill pulls its plug.
func (p *Peer) Kill() {
	p.net.t.Helper()
	p.process().Crash()
}

// Restart starts a killed peer again, and waits until it is back in its seat.
func (p *Peer) Restart() {
	p.net.t.Helper()
	running := p.net.world.Running()
	if p.machine.Process != nil || len(running) == 0 {
		p.net.t.Fatalf("testnet: %s is still running, or has nobody to join", p.machine.Name)
	}
	p.net.await(p.machine.Name+" to come back", p.machine.Join(p.role, running[0].Machine).In)
}

// Send submits a packet from its seat.
func (p *Peer) Send(packet games.Packet) {
	p.net.t.Helper()
	if err := p.process().Input(packet); err != nil {
		p.net.t.Fatalf("testnet: %v", err)
	}
}

// Confirmed returns its game in the state that no failure can undo. It is for
// reading, until time next passes.
func (p *Peer) Confirmed() games.Game {
	p.net.t.Helper()
	return p.process().State().Timeline().Confirmed()
}

// Predicted is Confirmed for the game as its screen shows it.
func (p *Peer) Predicted() games.Game {
	p.net.t.Helper()
	game, _ := p.process().Predicted()
	return game
}
