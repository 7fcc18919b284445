package cluster

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/session"
)

// Spec says how to start one peer.
type Spec struct {
	// Args are "host" or "join", and what follows.
	Args []string
	// DataDir, to come back as an earlier peer. Default: a new one.
	DataDir string
	// Number, to have an earlier peer's name too. Default: the next.
	Number int
	// Command, unless nil, makes the process, which then listens as it does by
	// default and not on loopback.
	Command func(program string, args ...string) *exec.Cmd
}

// A Peer is one process.
type Peer struct {
	// Number counts from 1.
	Number  int
	DataDir string

	net *Net
	*process
	done    chan struct{}
	sending sync.Mutex
	asking  sync.Mutex
	answers chan *Event

	// These are guarded by the net's lock.
	record *record
	faults Faults
	cutOff []string // ids across a partition
}

func (p *Peer) String() string { return "peer " + strconv.Itoa(p.Number) }

// Launch starts a peer, and does not wait for it to be in the room.
func (n *Net) Launch(spec Spec) (*Peer, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := &Peer{Number: cmp.Or(spec.Number, len(n.judge.byName)+1), net: n, faults: n.opts.Faults, done: make(chan struct{}), answers: make(chan *Event, 1)}
	p.DataDir = cmp.Or(spec.DataDir, filepath.Join(n.dir, strconv.Itoa(p.Number)))
	args := []string{spec.Args[0], "--tethered", "--controlled", "--name", p.String(), "--data-dir", p.DataDir, "--flag-ticks", strconv.Itoa(n.opts.FlagTicks)}
	if spec.Command == nil {
		spec.Command, args = exec.Command, append(args, "--listen", "127.0.0.1:0")
	}
	var err error
	if args = append(args, spec.Args[1:]...); n.closed {
		err = io.ErrClosedPipe
	} else if n.opts.StandIn != nil {
		p.process = startStandIn(n.opts.StandIn, append(args, "--json"))
	} else if n.opts.Tmux != nil {
		p.process, err = n.opts.Tmux.start(p.DataDir+".sock", n.opts.Program, args)
	} else {
		cmd := spec.Command(n.opts.Program, append(args, "--json")...)
		if n.opts.Peers > 4*runtime.NumCPU() {
			cmd.Env = append(cmd.Environ(), "GOMAXPROCS=1") // Spare threads would only spin.
		}
		p.process, err = startProcess(cmd)
	}
	if err != nil {
		return nil, fmt.Errorf("%v cannot start: %w", p, err)
	}
	p.record = n.judge.add(p.String())
	n.peers = append(n.peers, p)
	go p.read()
	return p, nil
}

// Add starts a peer, and waits for it to be in the room.
func (n *Net) Add(ctx context.Context, spec Spec) (*Peer, error) {
	p, err := n.Launch(spec)
	if err != nil {
		return nil, err
	}
	return p, p.AwaitReady(ctx)
}

// AwaitReady blocks until the peer is in the room.
func (p *Peer) AwaitReady(ctx context.Context) error {
	var state State
	err := p.net.Await(ctx, func() bool {
		state = p.State()
		return state.Roles.Epoch != 0 || state.Ended
	})
	if err != nil {
		return fmt.Errorf("%v did not get into the room: %w", p, err)
	}
	if state.ID == "" {
		return fmt.Errorf("%v did not get into the room: %s", p, strings.TrimPrefix(strings.TrimSpace(p.Stderr()), "understudy: "))
	}
	return nil
}

// State returns what the peer has said so far.
func (p *Peer) State() State {
	p.net.mu.Lock()
	defer p.net.mu.Unlock()
	return p.record.State
}

func (p *Peer) read() {
	n, lines := p.net, bufio.NewScanner(p.out)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		e, err := parseEvent(slices.Clone(lines.Bytes()), time.Now())
		if err == nil && n.opts.OnEvent != nil {
			n.opts.OnEvent(p, e)
		}
		n.change(func() {
			if err == nil {
				n.judge.take(p.record, e)
			} else if !p.record.stopped { // A kill may cut the last line short.
				n.judge.fail("%v wrote a line that is not an event: %v", p, err)
			}
		})
		switch e.Kind {
		case "ready":
			p.sendFaults()
			go p.chat()
		case "status", "probe":
			select {
			case p.answers <- e:
			default:
			}
		}
	}
	status := p.wait()
	n.change(func() { n.judge.end(p.record, status, p.Stderr()) })
	close(p.done)
}

func (p *Peer) chat() {
	if p.net.opts.ChatEvery < 0 {
		return
	}
	every := time.NewTicker(p.net.opts.ChatEvery)
	defer every.Stop()
	for {
		select {
		case <-p.done:
			return
		case <-every.C:
		}
		text := ""
		p.net.mu.Lock()
		if !p.net.quiet && !p.record.Paused {
			text = p.record.nextChat()
		}
		p.net.mu.Unlock()
		if text != "" {
			p.Send(`{"op":"CHAT","text":"` + text + `"}`)
		}
	}
}

// Send writes an input line. That to a peer that has ended goes nowhere.
func (p *Peer) Send(line string) {
	p.sending.Lock()
	defer p.sending.Unlock()
	_, _ = io.WriteString(p.in, line+"\n")
}

// Status asks the peer for its status. It blocks while the peer is paused.
func (p *Peer) Status(ctx context.Context) (status session.Status, err error) {
	err = p.ask(ctx, "status", &status)
	return status, err
}

// Probe asks the peer for its clock and memory.
func (p *Peer) Probe(ctx context.Context) (probe Probe, err error) {
	err = p.ask(ctx, "probe", &probe)
	return probe, err
}

func (p *Peer) ask(ctx context.Context, kind string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	p.asking.Lock()
	defer p.asking.Unlock()
	if len(p.answers) > 0 {
		<-p.answers // Its asker gave up.
	}
	p.Send(`{"op":"` + kind + `"}`)
	for {
		select {
		case e := <-p.answers:
			if e.Kind == kind {
				return json.Unmarshal(e.Line, answer)
			}
		case <-p.done:
			return fmt.Errorf("%v has ended", p)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
