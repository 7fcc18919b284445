package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Tmux tiles the peers' screens on a tmux server of its own. Each peer sends its
// process id, and then its events, over a socket.
type Tmux struct {
	name    string
	started bool
}

// NewTmux fails if tmux is not installed.
func NewTmux() (*Tmux, error) {
	if _, err := exec.LookPath("tmux"); err != nil {
		return nil, errors.New("tmux is not installed; install it, or leave out --tmux")
	}
	return &Tmux{name: fmt.Sprintf("understudy-%d", os.Getpid())}, nil
}

func (t *Tmux) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-L", t.name, "-f", os.DevNull}, args...)...)
	// Without TMUX it may be attached from inside another.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "TMUX=") })
	return cmd
}

func (t *Tmux) run(args ...string) error {
	if out, err := t.command(context.Background(), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("tmux: %s (%w)", bytes.TrimSpace(out), err)
	}
	return nil
}

// AttachCommand is what a user types to see the screens.
func (t *Tmux) AttachCommand() string { return "tmux -L " + t.name + " attach" }

// Attach gives the terminal to the screens, until the user detaches or Close.
func (t *Tmux) Attach() error {
	cmd := t.command(context.Background(), "attach")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// Say puts text in the status line.
func (t *Tmux) Say(text string) {
	text = strings.NewReplacer("#", "##", "%", "%%").Replace(text)
	_ = t.run("set", "-g", "status-format[0]", text+" ") // It is only a caption.
}

// Close ends the server, if its panes have not already.
func (t *Tmux) Close() { _ = t.run("kill-server") }

func (t *Tmux) start(socket, program string, args []string) (*process, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	pane := []string{"split-window", "-d"}
	if !t.started {
		pane = []string{"new-session", "-d", "-x", "240", "-y", "72"}
	}
	// tmux would resume a paused child of its own, so a shell stands between.
	pane = append(pane, "sh", "-c", `"$@"; exit`, "sh", program)
	for _, arg := range append(args, "--report-to", socket) {
		if rest, ok := strings.CutSuffix(arg, ";"); ok {
			arg = rest + `\;` // Or it would end tmux's command.
		}
		pane = append(pane, arg)
	}
	if err := t.run(append(pane, ";", "select-layout", "tiled")...); err != nil {
		return nil, err
	}
	t.started = true
	_ = listener.SetDeadline(time.Now().Add(Patience))
	conn, err := listener.Accept()
	if err != nil {
		return nil, err
	}
	out, pid := bufio.NewReader(conn), 0
	p := &process{in: conn, out: out, wait: func() int {
		_ = conn.Close()
		return -1 // Only its parent can know.
	}}
	if _, err = fmt.Fscanln(out, &pid); err == nil {
		var found osProcess
		found.Process, err = os.FindProcess(pid)
		p.system = found
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return p, nil
}
