//go:build lab && linux

package web_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var memorySpan = flag.Duration("memory-span", 10*time.Minute, "how long BenchmarkPhoneLoad plays")

const watchFrames = `(window.waits = [], link.listener.status = ((show) => (state) => (waits.push(state.page.longest_wait_ns / 1e6), show(state)))(link.listener.status), true)`

// The baseline for the wait at the unplugging is the same pages' longest wait in as long a span before it.
func BenchmarkUnplugTheLaptop(b *testing.B) {
	const span = 2 * time.Second
	var opening, steady, unplugged []float64
	for b.Loop() {
		p := newParty(b, "bomber", "--players", "4", "--set", "time=600")
		phones := p.newPhones(3)
		<-time.After(span) // The browsers are still starting.
		for _, f := range phones {
			p.open(f)
			f.until(`s.peer`)
			opening = append(opening, eval[float64](f.rig, `performance.now()`))
		}
		all(phones, `s.playing && s.peers.every((p) => p.voter && (p.self || p.path) && p.reason !== 'stalled lately')`)
		for _, f := range phones {
			eval[bool](f.rig, watchFrames)
		}
		longest := func() (wait float64) {
			<-time.After(span)
			for _, f := range phones {
				wait = max(wait, eval[float64](f.rig, `Math.max(...waits.splice(0))`))
			}
			return wait
		}
		steady = append(steady, longest())
		p.unplug()
		unplugged = append(unplugged, longest())
		for _, f := range phones {
			_ = chromedp.Cancel(f.ctx)
		}
	}
	b.Logf("to being a peer %.0f; longest waits %.0f, and at the unplugging %.0f", opening, steady, unplugged)
	for name, values := range map[string][]float64{"ms-to-peer": opening, "ms-wait-before": steady, "ms-wait-unplugged": unplugged} {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], name)
	}
	if core, err := os.Stat("core/core.wasm.gz"); err == nil {
		b.ReportMetric(float64(core.Size())/1e6, "MB-download")
	}
}

// Chromium cannot throttle a worker, so the time for a tick is at full speed.
func BenchmarkPhoneLoad(b *testing.B) {
	p := newParty(b, "bomber", "--players", "8", "--bots", "7", "--watch", "--set", "time=600", "--set", "rounds=9")
	f := p.joinAsPeers(1)[0]
	var memory []string
	for b.Loop() {
		first, last := f.status(), pageStatus{}
		for range 10 {
			f.command("ready", "{}")
			<-time.After(*memorySpan / 10)
			heap, err := chromedp.Call(f.ctx, runtime.GetHeapUsage, struct{}{})
			f.must(err)
			last = f.status()
			memory = append(memory, fmt.Sprintf("%.0f+%.0f", last.MemoryBytes/1e6, heap.TotalSize/1e6))
		}
		b.ReportMetric((last.BusyMS-first.BusyMS)/float64(last.Tick-first.Tick), "ms/tick")
		b.ReportMetric(last.MemoryBytes/1e6, "MB-core")
	}
	b.Logf("MB in the core and in the page's heap: %v", memory)
}

// BenchmarkLockedPhones stops three of four phones for a minute, and times them from waking until the room confirms with them again.
func BenchmarkLockedPhones(b *testing.B) {
	var samples []float64
	for b.Loop() {
		p := newParty(b, "bomber", "--players", "6", "--set", "time=600")
		phones := p.joinAsPeers(4)
		for _, f := range phones[1:] {
			f.lock()
		}
		phones[0].until(`s.waiting.includes('phones to wake')`)
		phones[0].command("chat", `{text: 'wake up'}`)
		<-time.After(time.Minute)
		woken := time.Now()
		for _, f := range phones[1:] {
			f.signal(syscall.SIGCONT)
		}
		all(phones, `s.peer && !s.cut_off && s.players.every((p) => !p.away && p.seat >= 0) && s.chat.some((line) => line.text === 'wake up')`)
		samples = append(samples, float64(time.Since(woken).Milliseconds()))
		for _, f := range phones {
			_ = chromedp.Cancel(f.ctx)
		}
	}
	report(b, samples)
}
