package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Step is a kill or, with For, a pause.
type Step struct {
	Who     string // as for Find
	At, For time.Duration
}

// ParseStep reads WHO@TIME or, for a pause, WHO@TIME:LENGTH, within a run's peers and duration.
func ParseStep(text string, pause bool, peers int, duration time.Duration) (Step, error) {
	who, when, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "@")
	at, length, hasLength := strings.Cut(when, ":")
	step, form := Step{Who: who}, "coordinator@5s"
	var err error
	if pause {
		form += ":3s"
		step.For, _ = time.ParseDuration(length)
	}
	if step.At, err = time.ParseDuration(at); err != nil || step.At < 0 || hasLength != pause || pause && step.For <= 0 {
		return step, fmt.Errorf("%q is not a peer and a time; write it as %s", text, form)
	}
	if number, err := strconv.Atoi(who); err == nil && number >= 1 && number <= peers {
		step.Who = strconv.Itoa(number)
	} else if who != "coordinator" && who != "backup" {
		return step, fmt.Errorf("%q names no peer; use coordinator, backup or a number from 1 to %d", text, peers)
	}
	if step.At > duration || step.For > duration-step.At {
		return step, fmt.Errorf("%q goes past the end of the run; use a longer --duration", text)
	}
	return step, nil
}

// Run carries out the steps and returns when the duration has passed since
// Begin, or ctx ends. A step that cannot be done fails the verdict.
func (n *Net) Run(ctx context.Context, steps []Step, duration time.Duration) {
	type action struct {
		at time.Duration
		do func()
	}
	var finds, deeds []action
	for _, step := range steps {
		var p *Peer
		// Steps at one time choose their peers before any of them acts.
		finds = append(finds, action{step.At, func() { p = n.target(ctx, step.Who) }})
		deeds = append(deeds, action{step.At, func() {
			if p != nil && step.For == 0 {
				p.Kill()
			} else if p != nil {
				n.must(p.Pause())
			}
		}})
		if step.For > 0 {
			deeds = append(deeds, action{step.At + step.For, func() {
				if p != nil {
					n.must(p.Resume())
				}
			}})
		}
	}
	actions := append(append(finds, deeds...), action{duration, func() {}})
	slices.SortStableFunc(actions, func(a, b action) int { return cmp.Compare(a.at, b.at) })
	for _, a := range actions {
		select {
		case <-time.After(a.at - n.Elapsed()):
			a.do()
		case <-ctx.Done():
			for _, p := range n.Running() {
				if p.State().Paused {
					n.must(p.Resume())
				}
			}
			return
		}
	}
}

// target allows a role that is changing hands a moment to be filled.
func (n *Net) target(ctx context.Context, who string) (p *Peer) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var err error
	_ = n.Await(ctx, func() bool {
		p, err = n.Find(who)
		return err == nil
	})
	n.must(err)
	return p
}

func (n *Net) must(err error) {
	if err != nil {
		n.change(func() { n.judge.fail("a fault was not carried out: %v", err) })
	}
}
