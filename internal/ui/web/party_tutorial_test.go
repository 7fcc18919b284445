//go:build lab && linux

package web_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// An author has the program on the PATH, and npm has only what it has fetched before.
type author struct {
	testing.TB
	dir string
	env []string
}

func newAuthor(t testing.TB) *author {
	bin := t.TempDir()
	a := &author{t, "../../..", append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "npm_config_offline=true", "npm_config_audit=false")}
	a.types("go build -o " + bin + " ./cmd/understudy")
	a.dir, a.env = t.TempDir(), append(a.env, "UNDERSTUDY_DATA_DIR="+t.TempDir())
	return a
}

func (a *author) types(line string) {
	a.Helper()
	if folder, moves := strings.CutPrefix(line, "cd "); moves {
		a.dir = filepath.Join(a.dir, folder)
		return
	}
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = a.dir, a.env
	if out, err := cmd.CombinedOutput(); err != nil && line == "npm install" && os.Getenv("CI") != "true" {
		a.Skip("it needs Node, and a new project's packages in npm's cache, as .ci/run leaves them")
	} else if err != nil {
		a.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// tapsAdd presses +3 in the client, which draws that button to the right of its middle.
func (f *phone) tapsAdd() {
	x, y := f.centre("iframe#client", "")
	side := eval[float64](f.rig, `Math.min(document.getElementById('client').clientWidth, document.getElementById('client').clientHeight)`)
	f.do(chromedp.MouseClickXY(x+0.26*side, y+0.15*side))
}

func TestPartyTutorialGoesFromNothingToTwoPhones(t *testing.T) {
	page, err := os.ReadFile("../../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	path, _, _ := strings.Cut(string(page), "\n## In Go")
	a := newAuthor(t)
	var p *party
	var phones []*phone
	for _, listing := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(path, -1) {
		if listing[1] == "ts" {
			rules, _ := os.ReadFile(filepath.Join(a.dir, "src/rules.ts"))
			client, _ := os.ReadFile(filepath.Join(a.dir, "src/client.ts"))
			if !strings.Contains(string(rules)+string(client), listing[2]) {
				t.Errorf("the new project does not have %q", listing[2])
			}
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSpace(listing[2]), "\n") {
			if flags, hosts := strings.CutPrefix(line, "understudy host . "); hosts {
				p = newParty(t, append([]string{a.dir}, strings.Fields(flags)...)...)
				phones = p.joinAsPeers(2)
				all(phones, `s.playing && s.match === 1`)
				continue
			}
			if a.types(line); strings.HasPrefix(line, "sed") {
				all(phones, `s.playing && s.match === 2 && document.querySelector('iframe#client')`)
				p.unplug()
				all(phones, ledByAPhone)
				p.eventually("a phone counts to 5", func() bool {
					phones[0].tapsAdd()
					phones[1].tapsAdd()
					return strings.Contains(phones[0].status().Outcome, "reached 5")
				})
			}
		}
	}
	if p == nil {
		t.Error("the tutorial opens no room")
	}
}

func TestPartyOneAuthorPlaysSeveralSeatsAndKillsTheHost(t *testing.T) {
	p := newParty(t, save(t, t.TempDir(), map[string]string{"index.html": "hello"}), "--dev", "--watch", "--players", "2")
	r := p.newPhones(1)[0].rig
	r.do(chromedp.EmulateViewport(1300, 800), chromedp.Navigate(*p.ownURL.Load()))
	r.do(chromedp.MouseClickXY(r.centre("a", "Seats")))
	every := func(count int, condition string) {
		r.Helper()
		r.awaitScript(fmt.Sprintf(`frames.length === %d && Array.from(frames, (f) => f.understudy?.status()).every((s) => s && (%s))`, count, condition))
	}
	every(2, `s.playing && s.peer && s.peers.filter((p) => p.browser && p.voter).length === 2`)
	r.do(chromedp.Evaluate[chromedp.Void](`document.getElementById('kill').click()`))
	every(2, `s.playing && `+ledByAPhone)
	r.do(chromedp.Evaluate[chromedp.Void](`for (const id of ['kill', 'delay', 'add']) document.getElementById(id).click()`))
	every(3, `s.players.some((p) => p.name === 'Cy')`)
	r.do(chromedp.Evaluate[chromedp.Void](`document.getElementById('drop').click()`))
	every(2, `s.players.every((p) => p.name !== 'Cy' || p.away)`)
}

// BenchmarkSaveToScreen times a new project under --dev, from a save until its page shows it. The goal is 2 s.
func BenchmarkSaveToScreen(b *testing.B) {
	a := newAuthor(b)
	for _, line := range []string{"understudy new count --ts", "cd count", "npm install", `echo "game.onChange(({ total }) => top.postMessage('saved ' + (Math.floor(-total / 100) + 0), '*'));" >> src/client.ts`} {
		a.types(line)
	}
	r := newRig(b)
	_, own, _ := r.peer("host", a.dir, "--dev", "--players", "2", "--bots", "1")
	r.overhear()
	r.do(chromedp.Navigate(own))
	r.await(`heard.length > 1`)
	var rules, client []float64
	timed := func(edit string, shown int) float64 {
		start := time.Now()
		a.types(edit)
		r.await(fmt.Sprintf(`heard.includes('saved %d')`, shown))
		return float64(time.Since(start).Milliseconds())
	}
	for n := 1; b.Loop(); n++ {
		rules = append(rules, timed(fmt.Sprintf(`sed -i -E 's/return \{ total: -?[0-9]+/return { total: -%d50/' src/rules.ts`, 100*n), 101*n-1))
		client = append(client, timed(fmt.Sprintf(`sed -i -E 's/100\) \+ [0-9]+/100) + %d/' src/client.ts`, n), 101*n))
	}
	b.ReportMetric(slices.Sorted(slices.Values(rules))[len(rules)/2], "rules-ms")
	b.ReportMetric(slices.Sorted(slices.Values(client))[len(client)/2], "client-ms")
}

// BenchmarkPackageToPhone times a phone from opening the link until its client runs, beside a package of one line.
// The goals are 10 MB a second, and 1,000 files in 2 s.
func BenchmarkPackageToPhone(b *testing.B) {
	for _, size := range [][2]int{{0, 0}, {1000, 1000}, {30, 1 << 20}} {
		b.Run(fmt.Sprintf("%dx%dB", size[0], size[1]), func(b *testing.B) {
			files := map[string]string{"index.html": `<script>top.postMessage('started', '*')</script>`}
			for i := range size[0] {
				noise := make([]byte, size[1])
				_, _ = rand.Read(noise)
				files[fmt.Sprintf("art/%d.png", i)] = string(noise)
			}
			p := newParty(b, save(b, b.TempDir(), files))
			var samples []float64
			for b.Loop() {
				f := p.newPhones(1)[0]
				f.onEachPage(`addEventListener('message', ({data}) => data === 'started' && (window.took = performance.now()))`)
				p.open(f)
				f.await(`window.took`)
				samples = append(samples, eval[float64](f.rig, `took`))
				_ = chromedp.Cancel(f.ctx)
			}
			report(b, samples)
		})
	}
}
