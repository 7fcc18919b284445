package web

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

const guestToken = "a-guest-of-the-tests"

func serve(t testing.TB, password string) (*Server, *node.Room) {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{bomber.Type()}})
	if err != nil {
		t.Fatal(err)
	}
	s := New(Config{Node: n})
	t.Cleanup(func() { _, _ = s.Close(), n.Close() })
	r, err := n.Host(node.RoomConfig{Game: "bomber", Players: 2}, node.Player{Name: "ann", Password: password})
	if err == nil {
		err = s.Listen("127.0.0.1:0")
	}
	if err != nil {
		t.Fatal(err)
	}
	return s, r
}

type client struct {
	*testing.T
	ctx   context.Context
	conn  *websocket.Conn
	lines *[]byte // read, and not yet looked at
}

// told has the fields of the events that tests look at.
type told struct {
	session.Status
	Event, Code, Message string
	Ask                  int
}

func dial(t *testing.T, s *Server, hello any) client {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, s.guestsAt()+"/ws", nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	c := client{t, ctx, conn, new([]byte)}
	c.send(hello)
	return c
}

func (c client) send(v any) { _ = wsjson.Write(c.ctx, c.conn, v) }

func (c client) until(wanted func(told) bool) told {
	c.Helper()
	for {
		var line []byte
		var event told
		var err error
		if line, *c.lines, _ = bytes.Cut(*c.lines, []byte("\n")); len(line) == 0 {
			_, *c.lines, err = c.conn.Read(c.ctx)
			c.send(struct{}{})
		} else if _ = json.Unmarshal(line, &event); wanted(event) { // Other events use some of the names for other things.
			return event
		}
		if err != nil {
			c.Fatal(err)
		}
	}
}

func isLeft(e told) bool { return e.Event == "left" }

func (c client) end() string { return c.until(isLeft).Code }

func (c client) refusal(op, args string) string {
	command := map[string]any{"op": op, "ask": 1}
	_ = json.Unmarshal([]byte(args), &command)
	c.send(command)
	return c.until(func(e told) bool { return e.Ask == 1 }).Code
}

// admit opens the room as a page on another machine would.
func admit(r *node.Room, hello Hello) error {
	visit, err := r.Session(node.SessionOptions{Page: &hello})
	if err == nil {
		visit.Close()
	}
	return err
}

func TestHostAndOriginAreChecked(t *testing.T) {
	s, _ := serve(t, "")
	s.allow([]string{"http://127.0.0.1:2"})
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{"", "", 200}, {"localhost:1", "", 200}, {"", s.guestsAt(), 200}, {"", "http://127.0.0.1:2", 200},
		{"other.example", "", 403}, {"", "http://other.example", 403}, {"", "http://127.0.0.1:3", 403}, {"", "null", 403},
	} {
		req, _ := http.NewRequest("GET", s.guestsAt(), nil)
		req.Host = c.host
		req.Header.Set("Origin", c.origin)
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		_ = res.Body.Close()
		if res.StatusCode != c.want || !strings.HasPrefix(res.Header.Get("Content-Security-Policy"), policy+"; frame-src ") {
			t.Errorf("%+v: %s", c, res.Status)
		}
	}
}

func TestAPageActsOnlyAsItself(t *testing.T) {
	s, _ := serve(t, "")
	visitor, guest := dial(t, s, Hello{Source: "room"}), dial(t, s, Hello{Source: "room", Guest: guestToken, Name: "bo"})
	guest.status(anyStatus)
	got := []string{
		dial(t, s, Hello{Source: "room", Token: "stale"}).end(), dial(t, s, "nonsense").end(), dial(t, s, Hello{Source: "other"}).end(),
		visitor.refusal("chat", `{"text":"hi"}`), guest.refusal("invite", "{}"), guest.refusal("guests", "{}"),
		guest.refusal("choose", `{"game":"/a/file.wasm"}`), guest.refusal("chat", `{"text":"hi"}`),
		dial(t, s, Hello{Source: "room", Token: s.token}).refusal("invite", "{}"),
	}
	if want := []string{"token", "garbled", "source", "visitor", "command", "command", "game", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	guest.status(func(s *node.Status) bool {
		return slices.ContainsFunc(s.Chat, func(l node.Chat) bool { return l.Name == "bo" && l.Text == "hi" })
	})
	dial(t, s, Hello{Source: "room", Guest: guestToken})
	if code := guest.end(); code != "lost" {
		t.Errorf("the older page of a guest ended with %q", code)
	}
}

func TestAPasswordKeepsOutGuestsWithNoLink(t *testing.T) {
	s, r := serve(t, "sesame")
	_, key, _ := strings.Cut(s.GuestLink(), "#key=")
	if admit(r, Hello{}) == nil || admit(r, Hello{Key: "wrong", Guest: guestToken}) == nil || admit(r, Hello{Key: key}) != nil {
		t.Error("only the key of the guests' link should admit")
	}
}

func TestFloodingAndSilentPagesAreCutOff(t *testing.T) {
	t.Parallel()
	s, r := serve(t, "")
	flood := dial(t, s, Hello{Source: "room"})
	for range 4 * messageRate.Burst {
		flood.send(struct{}{})
	}
	if code := flood.end(); code != "flood" {
		t.Errorf("a flood ended with %q", code)
	}
	silent, sent := dial(t, s, Hello{Source: "room", Guest: guestToken}), 0
	for _, lines, err := silent.conn.Read(silent.ctx); err == nil; _, lines, err = silent.conn.Read(silent.ctx) {
		sent += min(len(lines), 1)
	}
	if sent > 1+maxUnread || silent.ctx.Err() != nil || !r.HasGuest(guestToken) {
		t.Errorf("a silent page got %d messages (%v); seat kept: %v", sent, silent.ctx.Err(), r.HasGuest(guestToken))
	}
}

func TestCallNeedsASeatAndASignedOffer(t *testing.T) {
	s, r := serve(t, "")
	dial(t, s, Hello{Source: "room", Guest: guestToken}).status(anyStatus)
	offer := channel.Seal(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), wire.Signal{SDP: "no description"})
	forged := bytes.Replace(offer, []byte("no"), []byte("my"), 1)
	here := session.RoomID(r.ID())
	for _, c := range []struct {
		code string
		call session.Call
	}{
		{"garbled", session.Call{Guest: guestToken, Room: here, Signal: forged}},
		{"garbled", session.Call{Guest: guestToken, Room: here, Signal: make([]byte, maxCallBytes)}},
		{"no_room", session.Call{Guest: guestToken, Room: "another", Signal: offer}},
		{"lost", session.Call{Guest: "a-stranger-to-this-room", Room: here, Signal: offer}},
		{"no_room", session.Call{Guest: "a-stranger-to-this-room", Room: here, Apart: true}},
		{"failed", session.Call{Guest: guestToken, Room: here, Signal: offer}},
		{"apart", session.Call{Guest: guestToken, Room: here, Apart: true}},
		{"apart", session.Call{Guest: guestToken, Room: here, Signal: offer}},
	} {
		body, _ := json.Marshal(c.call)
		answer := httptest.NewRecorder()
		s.serveCall(answer, httptest.NewRequest("POST", "/call", bytes.NewReader(body)))
		var reply session.Reply
		if err := json.Unmarshal(answer.Body.Bytes(), &reply); err != nil || reply.Error == nil || reply.Error.Code != c.code || reply.Pass != nil {
			t.Errorf("want %s, got %s", c.code, answer.Body)
		}
	}
	own := &games.Type{Name: "bomber", New: func(games.Setup) (games.Game, error) { return nil, nil }}
	if got := builtIn([]*games.Type{own, bomber.Type()}); len(got) != 1 {
		t.Errorf("the built-in games are %q", got)
	}
}
