package peer

import (
	"net"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, name := range []string{"XDG_DATA_HOME", "HOME", "AppData"} {
		_ = os.Setenv(name, home)
	}
	m.Run()
}

func TestAnIdentityIsKeptUnlessTheFolderIsEmptyText(t *testing.T) {
	id := func(config string) string {
		p, err := Open(`{"listen":"127.0.0.1:0"` + config + `}`)
		must(t, err)
		<-p.Close()
		must(t, p.openErr)
		return p.node.ID()
	}
	if first := id(""); first != id("") || first == id(`,"data_dir":""`) {
		t.Error("the default must keep one key, and an empty data_dir none")
	}
	for _, name := range []string{"XDG_DATA_HOME", "HOME", "AppData"} {
		t.Setenv(name, os.DevNull)
	}
	id("") // With nowhere to keep one, it still plays.
}

func open(t *testing.T, listen string) *Peer {
	p, err := Open(`{"listen":"` + listen + `"}`)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { <-p.Close() })
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, p *Peer, event string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		switch line := string(p.Event()); {
		case strings.HasPrefix(line, `{"event":"`+event+`"`):
			return line
		case line == "":
			time.Sleep(time.Millisecond)
		}
	}
	t.Fatalf("no %s event came", event)
	return ""
}

// silentAddr is a port that is taken, and never answers.
func silentAddr(t *testing.T) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket.LocalAddr().String()
}

func TestLeavingGivesUpAJoin(t *testing.T) {
	p := open(t, "127.0.0.1:0")
	must(t, p.Join(silentAddr(t), ""))
	if news, err := p.Poll(); err != nil || news.Complete || p.State() != Entering {
		t.Fatalf("while entering: %+v, %v, state %d", news, err, p.State())
	}
	p.Leave()
	if left := await(t, p, "left"); !strings.Contains(left, `"code":""`) || p.Event() != nil || p.State() != Outside {
		t.Fatalf("%s, in state %d", left, p.State())
	}
}

func TestWhatFailsInTheBackgroundIsTold(t *testing.T) {
	p := open(t, "nonsense")
	must(t, p.Host(""))
	left := await(t, p, "left")
	if _, err := p.Query("rooms"); err == nil || !strings.Contains(left, "nonsense") {
		t.Fatalf("a bad address gave %s and %v", left, err)
	}

	p = open(t, "127.0.0.1:0")
	must(t, p.Host(`{"game":"gomoku"}`))
	await(t, p, "ready")
	must(t, p.Input(`{"op":"CHOOSE","game":"chess"}`))
	if refusal := await(t, p, "error"); !strings.Contains(refusal, "chess") {
		t.Fatal(refusal)
	}
}

func TestBadOptionsAreRefusedInWords(t *testing.T) {
	for options, want := range map[string]string{
		`{"plyers":4}`: `unknown field "plyers"`,
		`{"name":4}`:   ": name cannot be a JSON number",
		`[]`:           "the whole cannot be a JSON array",
		`{} {}`:        "more follows",
		`{`:            "as JSON",
	} {
		if err := new(Peer).Host(options); err == nil || Code(err) != CodeInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", options, err, want)
		}
	}
}
