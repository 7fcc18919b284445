package cluster

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Kill ends the peer with no warning, and waits for that.
func (p *Peer) Kill() {
	p.net.KillTogether(p)
}

// Stop asks the peer to hand over and leave, and returns its exit status.
func (p *Peer) Stop(signal os.Signal) int {
	p.stopBy("gets the signal "+strconv.Quote(signal.String()), signal)
	<-p.done
	return p.State().ExitStatus
}

func (p *Peer) stopBy(words string, signal os.Signal) {
	p.net.change(func() {
		if p.record.Ended {
			return
		}
		p.record.stopped = true
		p.net.judge.kills++
		p.net.judge.world.noteLoss(p.record.ID)
		p.net.note("%s %s", p.net.judge.title(p.record), words)
		if p.system.Signal(signal) != nil {
			_ = p.system.Signal(os.Kill)
		}
	})
}

// MayEnd tells the verdict that the peer is expected to end by itself.
func (p *Peer) MayEnd() { p.net.change(func() { p.record.stopped = true }) }

// Pause freezes the peer, as a closed laptop does.
func (p *Peer) Pause() error { return p.setPaused(true, "is paused") }

// Resume undoes Pause.
func (p *Peer) Resume() error { return p.setPaused(false, "resumes") }

func (p *Peer) setPaused(paused bool, words string) (err error) {
	p.net.change(func() {
		if p.record.Ended {
			return
		}
		if err = p.system.Suspend(paused); err == nil {
			p.net.note("%s %s", p.net.judge.title(p.record), words)
			p.record.Paused, p.net.judge.otherFaults = paused, true
			p.record.restartWaits()
		}
	})
	return err
}

// SetFaults replaces the peer's faults, but for a partition.
func (p *Peer) SetFaults(f Faults) {
	p.net.change(func() { p.faults = f })
	p.sendFaults()
}

func (p *Peer) sendFaults() {
	p.net.mu.Lock()
	f := p.faults
	f.Block = slices.Concat(f.Block, p.cutOff)
	if f.Delay > 0 || f.Jitter > 0 || f.Loss > 0 || len(f.Block) > 0 {
		p.net.judge.otherFaults = true
	}
	p.net.mu.Unlock()
	if standIn, ok := p.system.(StandIn); ok {
		standIn.SetFaults(f)
		return
	}
	line, _ := json.Marshal(struct { // Only a Loss of NaN could fail.
		Op string `json:"op"`
		Faults
	}{"FAULTS", f})
	p.Send(string(line))
}

// Partition cuts these peers off from all the others, in place of any earlier partition.
func (n *Net) Partition(side ...*Peer) {
	peers := n.Running()
	n.change(func() {
		var names []string
		for _, p := range peers {
			p.cutOff = nil
			for _, other := range peers {
				if slices.Contains(side, p) != slices.Contains(side, other) && other.record.ID != "" {
					p.cutOff = append(p.cutOff, other.record.ID)
				}
			}
			if slices.Contains(side, p) {
				names = append(names, p.net.judge.title(p.record))
			}
		}
		if len(side) == 0 {
			n.note("the network heals")
		} else {
			n.note("cut off from the rest: %s", strings.Join(names, ", "))
		}
	})
	for _, p := range peers {
		p.sendFaults()
	}
}

// Heal ends a partition.
func (n *Net) Heal() { n.Partition() }

// KillTogether kills the peers before it waits for any.
func (n *Net) KillTogether(peers ...*Peer) {
	for _, p := range peers {
		p.stopBy("is killed", os.Kill)
	}
	for _, p := range peers {
		<-p.done
	}
}
