package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// homes is a room whose peers each sit behind an uplink that nobody declares.
type homes struct {
	*rig
	lan   *netlab.LAN
	kbps  int
	hosts map[*peer]*netlab.Host
	asked int
}

// newHomes returns a room in play.
func newHomes(t testing.TB, size, kbps int, game ...string) *homes {
	lan := netlab.New(t).LAN()
	h := &homes{rig: emptyRig(t), lan: lan, kbps: kbps, hosts: map[*peer]*netlab.Host{}}
	args := append(append([]string{"host"}, game...), "--players", fmt.Sprint(size))
	for range size {
		host := lan.Host()
		host.Link().LimitUplink(kbps)
		p := h.awaitSlowly(h.launch(cluster.Spec{Args: args, Command: host.Command}))
		h.hosts[p], args = host, []string{"join", h.Peers()[0].State().Addr}
	}
	h.settle(size)
	h.play(100) // The probes end.
	return h
}

func (h *homes) awaitSlowly(p *peer) *peer {
	for range 2 {
		if p.AwaitReady(h.t.Context()) == nil {
			return p
		}
	}
	return h.ready(p)
}

// inputTime returns how long a line takes to be confirmed at its sender.
func (h *homes) inputTime(p *peer) time.Duration {
	h.asked++
	text, start := fmt.Sprint("timed ", h.asked, "."), time.Now()
	p.Send(`{"op":"CHAT","text":"` + text + `"}`)
	return h.awaitLine(p, start, `"confirmed"`, text).At.Sub(start)
}

// join brings in one more home, and times the others' inputs until it is in.
func (h *homes) join() (took time.Duration, inputs []time.Duration) {
	members, host := h.Running(), h.lan.Host()
	host.Link().LimitUplink(h.kbps)
	start := time.Now()
	joiner := h.launch(cluster.Spec{Args: []string{"join", members[1].State().Addr, "--watch"}, Command: host.Command})
	for turn := 0; joiner.State().Tick == 0; turn++ {
		if time.Since(start) > 3*time.Minute {
			h.t.Fatal("the joiner is still out")
		}
		inputs = append(inputs, h.inputTime(members[turn%len(members)]))
	}
	return time.Since(start), inputs
}

func (h *homes) epoch() uint32 { return h.find("coordinator").State().Roles.Epoch }

func bomberModule(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "bomber.wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-o", path, "../../module/wasm/testdata/builtin")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

func noteInputs(got figures, inputs []time.Duration) {
	slices.Sort(inputs)
	got.add("input-median", median(inputs))
	got.add("input-p99", inputs[len(inputs)*99/100])
}

// BenchmarkHomeUplinks takes minutes; use -benchtime 1x.
func BenchmarkHomeUplinks(b *testing.B) {
	transfer := func(name string, kbps int, game func(*testing.B) []string) {
		b.Run(name, func(b *testing.B) {
			measure(b, func(got figures) {
				h := newHomes(b, 3, kbps, game(b)...)
				defer h.Close()
				h.play(300) // The rank settles on what was measured.
				epoch, before := h.epoch(), h.sentBytes()
				h.play(100)
				spareBytes := (3*kbps*500 - (h.sentBytes() - before)) / 4 // a second
				before = h.sentBytes()
				took, inputs := h.join()
				carried := h.sentBytes() - before - int(took.Seconds()*float64(3*kbps*125-spareBytes))
				got.add("in", took)
				got.add("spare-uplinks-allow", time.Duration(carried)*time.Second/time.Duration(spareBytes))
				noteInputs(got, inputs)
				b.ReportMetric(float64(carried)/1000, "kB-carried")
				b.ReportMetric(float64(h.epoch()-epoch), "takeovers")
			})
		})
	}
	transfer("module", 500, func(b *testing.B) []string { return []string{bomberModule(b), "--set=rounds=0"} })
	transfer("snapshot", 1000, func(*testing.B) []string { return []string{"relic", "--set=objects=250000", "--set=time=0"} })

	b.Run("full-backup", func(b *testing.B) {
		measure(b, func(got figures) {
			h := newHomes(b, 4, 1000, "bomber", "--set=rounds=0")
			defer h.Close()
			backup, sink := h.find("backup"), h.lan.Host()
			others := slices.DeleteFunc(h.Running(), func(p *peer) bool { return p == backup })
			start := time.Now()
			// Twice what the uplink carries, to another machine of the lab, for 20 s.
			flood := "import socket,time\ns=socket.socket(2,2)\nfor _ in range(4000): s.sendto(bytes(1250),('" + sink.IP + "',9)); time.sleep(.005)"
			defer h.hosts[backup].Start("python3", "-c", flood).Kill()
			var inputs []time.Duration
			var replaced time.Duration
			for turn := 0; time.Since(start) < 15*time.Second; turn++ {
				if took := h.inputTime(others[turn%len(others)]); time.Since(start) > 3*time.Second {
					inputs = append(inputs, took)
				}
				if replaced == 0 && others[0].State().Roles.Backup != backup.State().ID {
					replaced = time.Since(start)
				}
			}
			if replaced == 0 {
				b.Error("the backup kept its role")
			}
			got.add("replaced", replaced)
			noteInputs(got, inputs)
		})
	})
}

// sentBytes counts what the first members' links have sent.
func (h *homes) sentBytes() (total int) {
	for _, host := range h.hosts {
		var sent int
		_, err := fmt.Sscan(host.Run("cat", "/sys/class/net/"+host.Link().Name+"/statistics/tx_bytes"), &sent)
		h.must(err)
		total += sent
	}
	return total
}
