//go:build lab && linux

package web_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/verify/cluster"
	"github.com/understudy/understudy/node"
)

// phoneLeeway is added to each wait, since all the browsers share one machine's processor.
const phoneLeeway = 90 * time.Second

// A party is a laptop and phones on a closed network. Each phone is a browser on a machine of its own.
type party struct {
	testing.TB
	lan     *netlab.LAN
	machine *netlab.Host
	net     *cluster.Net
	laptop  *cluster.Peer
	url     string
	key     string                 // the end of the guests' link, if they need it
	ownURL  atomic.Pointer[string] // the laptop's own page
	hashes  sync.Map               // the laptop's, by tick
	// These are for the phones that are still to come.
	browser   []chromedp.ExecAllocatorOption
	noGateway bool
}

type phone struct {
	*rig
	name    string
	machine *netlab.Host
}

// pageStatus is what window.understudy.status() returns.
type pageStatus struct {
	seat.Status
	Peer           bool
	Hash, Obstacle string
	BusyMS         float64 `json:"busy_ms"`
	MemoryBytes    float64 `json:"memory_bytes"`
}

func newParty(t testing.TB, host ...string) *party {
	p := newEmptyParty(t)
	p.startLaptop(cluster.Spec{}, host...)
	return p
}

func newEmptyParty(t testing.TB) *party {
	p := &party{TB: t, lan: netlab.New(t).LAN()}
	p.machine = p.lan.Host()
	p.url = "http://" + p.machine.IP + ":8747"
	var err error
	p.net, err = cluster.New(cluster.Options{ChatEvery: -1, OnEvent: func(_ *cluster.Peer, e *cluster.Event) {
		switch e.Kind {
		case "confirmed":
			p.hashes.Store(e.Tick, e.Hash)
		case "ready":
			p.ownURL.Store(new(e.Web))
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.net.Close)
	return p
}

func (p *party) startLaptop(spec cluster.Spec, args ...string) {
	p.Helper()
	spec.Args, spec.Command = append(append([]string{"host"}, args...), "--web", p.machine.IP+":8747"), p.machine.Command
	var err error
	if p.laptop, err = p.net.Add(context.Background(), spec); err != nil {
		p.Fatal(err)
	}
}

func (p *party) unplug() {
	p.machine.Link().Down()
	p.laptop.Kill()
}

// newMachine has a default route, as a phone does. A browser offers only that interface to WebRTC.
func (p *party) newMachine() *netlab.Host {
	machine := p.lan.Host()
	if !p.noGateway {
		machine.Run("ip", "route", "add", "default", "dev", machine.Link().Name)
	}
	return machine
}

func (p *party) newPhones(count int) (phones []*phone) {
	for i := range count {
		f := &phone{name: []string{"Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"}[i], machine: p.newMachine()}
		f.rig = newBrowser(p.TB, append(slices.Clone(p.browser), runningOn(f.machine))...)
		f.overhear()
		f.leeway = phoneLeeway
		f.asPhone(360, 640)
		phones = append(phones, f)
	}
	return phones
}

// open takes a seat. Frames are drawn seldom, since all these browsers paint with one machine's processor.
func (p *party) open(f *phone) {
	f.do(chromedp.Navigate(p.url + "/?join=" + f.name + p.key))
	eval[bool](f.rig, `(window.requestAnimationFrame = (draw) => setTimeout(draw, 500), true)`)
}

// scanCode reads the guests' link off the laptop's own page.
func (p *party) scanCode() {
	screen := newBrowser(p.TB, runningOn(p.newMachine()))
	screen.do(chromedp.Navigate(*p.ownURL.Load()))
	screen.await(`text('qr').includes('#key=')`)
	p.key = strings.TrimPrefix(eval[string](screen, `text('qr')`), p.url+"/")
	_ = chromedp.Cancel(screen.ctx)
}

func (p *party) joinAsPeers(count int) []*phone {
	phones := p.newPhones(count)
	for _, f := range phones {
		p.open(f)
		f.until(`s.peer`)
	}
	all(phones, fmt.Sprintf(`s.peers.filter((p) => p.browser && p.voter && (p.self || p.path)).length === %d`, count))
	return phones
}

// until waits for a condition on the page's status, s.
func (f *phone) until(condition string) {
	f.Helper()
	f.await(`[understudy.status()].some((s) => s && (` + condition + `))`)
}

func all(phones []*phone, condition string) {
	for _, f := range phones {
		f.Helper()
		f.until(condition)
	}
}

func (f *phone) status() pageStatus { return eval[pageStatus](f.rig, `understudy.status()`) }

func (f *phone) command(name string, args string) {
	eval[bool](f.rig, fmt.Sprintf(`link.send(%q, %s)`, name, args))
}

// signal reaches every process of the phone's browser, which are all that its machine runs.
func (f *phone) signal(signal syscall.Signal) { signalAll(f.machine, signal) }

func signalAll(machine *netlab.Host, signal syscall.Signal) {
	for _, id := range machine.Processes() {
		_ = syscall.Kill(id, signal)
	}
}

func (f *phone) lock() {
	f.Cleanup(func() { f.signal(syscall.SIGCONT) })
	f.signal(syscall.SIGSTOP)
}

// say waits until a line is confirmed, and returns the condition that a page has it.
func (f *phone) say(text string) string {
	f.command("chat", fmt.Sprintf(`{text: %q}`, text))
	heard := fmt.Sprintf(`s.chat.some((line) => line.text === %q)`, text)
	f.until(heard)
	return heard
}

func (p *party) awaitLaptop(what string, wanted func(*node.Status) bool) {
	p.Helper()
	var status session.Status
	for start := time.Now(); time.Since(start) < cluster.Patience; <-time.After(50 * time.Millisecond) {
		if status, _ = p.laptop.Status(context.Background()); len(status.Peers) > 0 && wanted(&status.Status) {
			return
		}
	}
	p.Fatalf("the laptop never saw %s: %+v", what, status)
}

func (p *party) eventually(what string, met func() bool) {
	p.Helper()
	for start := time.Now(); !met(); <-time.After(50 * time.Millisecond) {
		if time.Since(start) > cluster.Patience+phoneLeeway {
			p.Fatal("never true:", what)
		}
	}
}

func coordinating(phones []*phone) int {
	return slices.IndexFunc(phones, func(f *phone) bool {
		return slices.ContainsFunc(f.status().Peers, func(p seat.Peer) bool { return p.Self && p.Role == "coordinator" })
	})
}

const (
	ledByAPhone = `!s.cut_off && s.peers.some((p) => p.role === 'coordinator' && p.browser)`
	noFork      = `!s.fork && s.chat.every((line) => !line.text.includes('fork'))`
)

func TestPartyPhonesPlayOnWithoutTheLaptopAndDrawItBack(t *testing.T) {
	p := newParty(t, "bomber", "--players", "5", "--set", "time=600", "--set", "rounds=1", "--password", "sesame")
	p.scanCode()
	phones := p.joinAsPeers(3)
	p.laptop.Send(`{"op":"READY"}`)
	for _, f := range phones {
		f.command("ready", "{}")
	}
	all(phones, `s.playing`)
	before := phones[0].say("before")
	p.unplug()
	all(phones, ledByAPhone+` && s.playing && s.peers.filter((p) => p.voter).length === 3 && `+before)
	phones[1].await(`text('news').includes('Keep this page open')`)

	// A bomber that stands on its own bomb is out.
	for _, f := range phones {
		f.await(`me && /^\d+:\d\d$/.test(play.view.status)`)
		f.press("Space")
	}
	all(phones, `!s.playing && s.outcome && !s.unrated && `+noFork)
	outcome := phones[0].status().Outcome
	all(phones, fmt.Sprintf(`s.outcome === %q`, outcome))

	first := coordinating(phones)
	phones[first].signal(syscall.SIGKILL)
	phones = slices.Delete(phones, first, first+1)
	after := phones[0].say("after")
	all(phones, after+` && s.peers.filter((p) => p.role !== 'away').length === 2`)
	for _, f := range phones {
		f.command("ready", "{}")
	}
	all(phones, `s.playing && s.match === 2 && `+noFork)

	p.machine.Link().Up()
	p.startLaptop(cluster.Spec{DataDir: p.laptop.DataDir, Number: 1}, "--resume")
	p.awaitLaptop("itself leading the phones' second match, in its seat", func(s *node.Status) bool {
		return s.Match == 2 && !s.Fork && s.Me().Seat == 0 && s.Peers[0].Self && s.Peers[0].Role == "coordinator"
	})
	all(phones, `s.peers[0].role === 'coordinator' && !s.peers[0].browser && `+noFork)
	p.laptop.Stop(os.Interrupt)
	if stored := storedOutcomes(t, p.laptop.DataDir); !slices.Contains(stored, outcome) {
		t.Errorf("the laptop has stored %q, and not %q", stored, outcome)
	}
}

func storedOutcomes(t *testing.T, dataDir string) (outcomes []string) {
	db, err := sql.Open("sqlite", filepath.Join(dataDir, "results.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var joined sql.NullString
	if err := db.QueryRow(`SELECT group_concat(outcome, '|') FROM matches`).Scan(&joined); err != nil {
		t.Fatal(err)
	}
	return strings.Split(joined.String, "|")
}

func TestPartyResumedRoomYieldsToPhonesThatCallLate(t *testing.T) {
	p := newParty(t, "bomber", "--players", "3", "--set", "time=600")
	phones := p.joinAsPeers(2)
	all(phones, `s.playing && s.tick > 100`)
	p.unplug()
	meanwhile := phones[0].say("meanwhile")
	all(phones, ledByAPhone+" && "+meanwhile)
	p.machine.FilterInput("tcp dport 8747 drop")
	p.machine.Link().Up()
	p.startLaptop(cluster.Spec{DataDir: p.laptop.DataDir, Number: 1}, "--resume")
	p.awaitLaptop("its save", func(s *node.Status) bool { return s.Playing && len(s.Peers) == 1 })
	p.machine.Nft("flush ruleset")
	p.awaitLaptop("the phones' room", func(s *node.Status) bool {
		return !s.Fork && s.Me().Seat == 0 && slices.ContainsFunc(s.Chat, func(line node.Chat) bool { return line.Text == "meanwhile" })
	})
}

func TestPartyLockedPhonesCostTheRoomNothing(t *testing.T) {
	p := newParty(t, "bomber", "--players", "6", "--set", "time=600")
	phones := p.joinAsPeers(4)
	awake, locked := phones[0], phones[1:]
	for _, f := range locked {
		f.lock()
	}
	awake.until(`s.waiting.includes('phones to wake') && !s.cut_off`)
	awake.command("chat", `{text: 'wake up'}`)
	<-time.After(35 * time.Second) // The sleep is what is being tested. A browser gives a link up after 30 s.
	woken := time.Now()
	for _, f := range locked {
		f.signal(syscall.SIGCONT)
	}
	seated := `s.peer && !s.cut_off && s.players.every((p) => !p.away && p.seat >= 0) && s.players.length === 5`
	all(phones, seated+` && s.chat.some((line) => line.text === 'wake up') && `+noFork)
	t.Logf("all were back %v after waking", time.Since(woken))

	ready := func() {
		p.laptop.Send(`{"op":"READY"}`)
		for _, f := range phones {
			f.command("ready", "{}")
		}
	}
	ready()
	all(phones, `s.playing && !s.unrated`)
	for _, f := range locked {
		f.lock()
	}
	awake.until(`s.fork`)
	for _, f := range locked {
		f.signal(syscall.SIGCONT)
	}
	all(phones, seated+` && s.peers.filter((p) => p.voter).length === 5`)
	all(phones, awake.say("together"))
	p.laptop.Send(`{"op":"END"}`)
	all(phones, `!s.playing`)
	ready()
	all(phones, `s.playing && s.match === 2 && !s.unrated`)
}

func TestPartyPhonesThatAreKeptApartPlayAsGuests(t *testing.T) {
	t.Parallel()
	p := newParty(t, "bomber", "--players", "4", "--set", "time=600")
	phones := p.newPhones(3)
	for _, f := range phones[:2] {
		f.machine.Link().Isolate()
	}
	phones[2].machine.FilterOutput("meta l4proto udp drop")
	for _, f := range phones {
		p.open(f)
	}
	for _, f := range phones {
		f.await(`text('warning').includes("depends on peer 1's peer")`)
	}
	all(phones, `!s.peer && s.playing && s.players.length === 4 && s.players.every((p) => !p.away) && s.peers.length === 1 && `+noFork)
	all(phones, phones[0].say("still here"))
}

// It mostly waits for a link to fail, and so runs beside the test above.
func TestPartyPhonesWithNoGatewaySayWhyTheyCannotLink(t *testing.T) {
	t.Parallel()
	p := newParty(t, "bomber", "--players", "4")
	p.noGateway = true
	phones := p.newPhones(2)
	for _, f := range phones {
		p.open(f)
	}
	for _, f := range phones {
		f.await(`text('news').includes('no gateway') && !link.peer`)
	}
}

func TestPartyAPhoneMovesToAnotherLaptopAndCanReload(t *testing.T) {
	p := newParty(t, "bomber", "--players", "4")
	second := p.lan.Host()
	if _, err := p.net.Add(t.Context(), cluster.Spec{Args: []string{"join", p.laptop.State().Addr, "--web", second.IP + ":8747"}, Command: second.Command}); err != nil {
		t.Fatal(err)
	}
	f := p.joinAsPeers(1)[0]
	f.until(`s.peers.filter((p) => p.voter && (p.self || p.path)).length === 3`)
	me := f.status().You
	p.unplug()
	seated := fmt.Sprintf(`location.hostname === %q && s.peer && s.you === %d`, second.IP, me)
	f.until(seated)
	f.do(chromedp.Reload())
	f.until(seated)
}

func TestPartyRemovedPhoneLosesItsPeerToo(t *testing.T) {
	p := newParty(t, "gomoku")
	f := p.joinAsPeers(1)[0]
	f.do(chromedp.Reload())
	f.until(`s.peer && s.players.length === 2 && s.peers.length === 2 && s.playing && !s.unrated`)
	epoch := f.status().Epoch
	p.laptop.Send(`{"op":"REMOVE","player":2}`)
	f.await(`text('news').includes('owner removed you') && !link.peer`)
	p.awaitLaptop("itself alone, in the same epoch", func(s *node.Status) bool { return len(s.Peers) == 1 && s.Epoch == epoch })
}

func buildModule(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "game.wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-ldflags=-X main.name=bomber", "-o", path, "../../module/wasm/testdata/builtin")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// Every peer compares its hash with the coordinator's on every tick, and a page's is compared here too.
func TestPartyHashesAgreeAcrossBrowsers(t *testing.T) {
	for _, host := range [][]string{
		{"gomoku"}, {"bomber", "--players", "4", "--bots", "4"}, {"relic", "--players", "2", "--bots", "2", "--set", "size=128", "--set", "objects=500"}, {"module", "--players", "2", "--bots", "2"},
	} {
		t.Run(host[0], func(t *testing.T) {
			if host[0] == "module" {
				host[0] = buildModule(t)
			}
			p := newParty(t, append(host, "--watch")...)
			chromium := p.newPhones(1)[0]
			p.open(chromium)
			firefox := p.openFirefox()
			if host[0] == "gomoku" {
				chromium.await(`play.view?.pick && understudy.status().peer`)
				chromium.command("pick", `{x: 7, y: 7}`)
			}
			p.compareHashes("Chromium", chromium.statusOrZero)
			p.compareHashes("Firefox", firefox)
		})
	}
}

func (f *phone) statusOrZero() pageStatus {
	return eval[pageStatus](f.rig, `understudy.status() ?? {}`)
}

func (p *party) compareHashes(browser string, status func() pageStatus) {
	compared := map[uint32]bool{}
	for start := time.Now(); len(compared) < 10; <-time.After(50 * time.Millisecond) {
		s := status()
		if time.Since(start) > cluster.Patience {
			p.Fatalf("%s has confirmed %d ticks of play as a peer (%s): %+v", browser, len(compared), s.Obstacle, s.Peers)
		}
		if want, known := p.hashes.Load(s.Tick); known && s.Peer && s.Playing {
			if compared[s.Tick] = true; want != s.Hash {
				p.Fatalf("at tick %d %s has hash %s, and the laptop %s", s.Tick, browser, s.Hash, want)
			}
		}
	}
}

func (p *party) openFirefox() (status func() pageStatus) {
	if _, err := exec.LookPath("firefox-esr"); err != nil && os.Getenv("CI") != "true" {
		p.Skip("needs firefox-esr on the PATH")
	}
	machine, home := p.newMachine(), p.TempDir()
	firefox := machine.Start("env", "HOME="+home, "sh", "-c", `exec firefox-esr --headless --no-remote --profile "$HOME" --remote-debugging-port 9222 2>&1`)
	p.Cleanup(func() { signalAll(machine, syscall.SIGKILL) })
	firefox.Await("WebDriver BiDi listening")
	follower := machine.Start(os.Args[0], "follow-firefox", p.url+"/?join=Fox")
	return func() (status pageStatus) {
		_ = json.Unmarshal([]byte(follower.Await("{")), &status) // It stays zero while the page loads.
		return status
	}
}
