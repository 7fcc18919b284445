package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/ui/page"
)

// serveLobby returns a server whose node is in no room.
func serveLobby(t *testing.T, cfg Config) *Server {
	var err error
	if cfg.Node, err = live.Open(live.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type()}}); err != nil {
		t.Fatal(err)
	}
	s := New(cfg)
	t.Cleanup(func() { _, _ = s.Close(), cfg.Node.Close() })
	must(t, s.Listen("127.0.0.1:0"))
	return s
}

func serveGomoku(t *testing.T, options live.HostOptions) (*Server, *live.Room) {
	s := serveLobby(t, Config{})
	options.Game = "gomoku"
	r, err := s.cfg.Node.Host(options, live.Player{Name: "ann"})
	must(t, err)
	return s, r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// status reads until the room's status passes a test, and returns that state.
func (c client) status(wanted func(*live.Status) bool) (last roomState) {
	c.Helper()
	c.until(func(_ page.Message, state roomState) bool {
		last = state
		return state.Status != nil && wanted(state.Status)
	})
	return last
}

func playing(s *live.Status) bool { return s.Playing }

func linkKey(s *Server) string {
	_, key, _ := strings.Cut(s.GuestLink(), "#key=")
	return key
}

func TestHistoryIsForTheTokenAndARoomsMatchesForItsGuests(t *testing.T) {
	s, r := serveGomoku(t, live.HostOptions{})
	guest := dial(t, s, Hello{Source: "room", Guest: guestToken})
	guest.status(playing)
	must(t, r.Send(games.Packet{Op: room.OpEnd}))
	guest.status(func(s *live.Status) bool { return !s.Playing })

	source := store.File(filepath.Join(t.TempDir(), "results.db"))
	results, err := store.Open(t.Context(), source)
	must(t, err)
	defer results.Close()
	result := func(match uint64, winner string) store.Result {
		return store.Result{ID: store.MatchID(match, 0), Game: "gomoku", Rated: true, Players: []store.Player{{ID: winner, Name: winner, Place: 1}, {Seat: 1, ID: "b", Place: 2}}}
	}
	earlier, here := result(7, "Yesterday"), result(r.Matches()[0], "Tonight")
	must(t, results.Add(t.Context(), earlier, here))
	s.ShowStats(source, "")
	s.LinkReplays(t.TempDir(), s.cfg.Node.Catalog)

	for want, hello := range map[string]Hello{"": {Key: linkKey(s), Guest: "a-stranger-to-this-room"}, "Tonight": {Guest: guestToken}, "Yesterday Tonight": {Token: s.token}} {
		body, _ := json.Marshal(hello)
		answer := httptest.NewRecorder()
		s.mux.ServeHTTP(answer, httptest.NewRequest("POST", "/stats", bytes.NewReader(body)))
		for _, match := range []store.Result{earlier, here} {
			winner := match.Players[0].Name
			hello.Source, hello.Args = "replay", fmt.Appendf(nil, `{"match":%q}`, match.ID)
			// The folder has no replay, which only those who may see the match are told.
			told := dial(t, s, hello).until(func(m page.Message, _ roomState) bool { return m.End != nil }).End.Message
			if may := strings.Contains(want, winner); strings.Contains(answer.Body.String(), winner) != may || strings.Contains(told, "has no replay") != may {
				t.Errorf("one who should see %q asks for %s, and gets %q and\n%s", want, winner, told, answer.Body)
			}
		}
	}
	answer := httptest.NewRecorder()
	if s.mux.ServeHTTP(answer, httptest.NewRequest("GET", "/stats", nil)); strings.Contains(answer.Body.String(), "Tonight") {
		t.Errorf("anyone gets\n%s", answer.Body)
	}
}

func TestVisitorsGetNoChat(t *testing.T) {
	s, r := serveGomoku(t, live.HostOptions{})
	must(t, r.Chat("between us"))
	dial(t, s, Hello{Source: "room", Guest: guestToken}).status(func(s *live.Status) bool {
		return slices.ContainsFunc(s.Chat, func(line live.ChatLine) bool { return line.Text == "between us" })
	})
	for _, hello := range []Hello{{Source: "room"}, {Source: "room", Screen: true}, {Source: "room", Device: guestToken}, {Source: "topology"}} {
		if chat := dial(t, s, hello).status(playing).Status.Chat; len(chat) > 0 {
			t.Errorf("%+v reads %v", hello, chat)
		}
	}
}

func TestAnotherNetworkNeedsTheLinkUnlessTheRoomIsPublic(t *testing.T) {
	const proxy = "127.0.0.1:1"
	for _, public := range []bool{false, true} {
		s, r := serveGomoku(t, live.HostOptions{Public: public})
		for from, isNear := range map[string]bool{"192.168.1.9:1": true, "[fe80::1]:1": true, "203.0.113.9:1": false, "[2001:db8::9]:1": false, proxy: false} {
			var bare Hello
			request := &http.Request{RemoteAddr: from, Header: http.Header{}}
			if from == proxy {
				request.Header.Set("X-Forwarded-For", "203.0.113.9")
			}
			s.identify(&bare, request)
			linked := bare
			if linked.Key = linkKey(s); (admit(r, bare) == nil) != (isNear || public) || admit(r, linked) != nil {
				t.Errorf("public %v, from %s: %v; with the link: %v", public, from, admit(r, bare), admit(r, linked))
			}
		}
	}
}

func TestRemovalChangesTheGuestsLink(t *testing.T) {
	s, r := serveGomoku(t, live.HostOptions{Private: true})
	old := linkKey(s)
	// Loopback needs no link, so this page is opened as from another machine.
	onlooker, err := s.openRoom(t.Context(), Hello{Key: old})
	must(t, err)
	defer onlooker.Close()
	_, err = onlooker.State()
	must(t, err)
	guest := dial(t, s, Hello{Source: "room", Guest: guestToken})
	must(t, r.Send(games.NewPacket(room.OpRemove, int(guest.status(playing).Status.You))))
	if code := guest.end(); code != "removed" {
		t.Errorf("the guest ended with %q", code)
	}
	must(t, r.Await(guest.ctx, func() bool { return linkKey(s) != "" }))
	if admit(r, Hello{Key: old, Guest: "a-new-key-of-the-same-phone"}) == nil || admit(r, Hello{Key: linkKey(s)}) != nil {
		t.Error("only the new link should admit")
	}
	if state, err := onlooker.State(); err == nil {
		t.Errorf("a page that has the old link is told %+v", state)
	}
}

func TestANewDeviceWaitsAsAVisitor(t *testing.T) {
	s, r := serveGomoku(t, live.HostOptions{})
	first := dial(t, s, Hello{Source: "room", Guest: guestToken, Name: "Gil"})
	id := first.status(playing).Status.You
	_ = first.conn.CloseNow()
	must(t, r.Await(first.ctx, func() bool { return r.Status().Players[1].Away }))
	for _, c := range []struct {
		answer games.Opcode
		end    string
	}{{room.OpTurnAway, "turned_away"}, {room.OpLetIn, "again"}} {
		hello := Hello{Source: "room", Guest: "the key of another phone: " + c.end, Claims: id}
		second := dial(t, s, hello)
		if state := second.status(playing); !state.Knocking || len(state.Status.Chat) > 0 || second.refusal("pick", "{}") != "visitor" {
			t.Fatalf("before the owner answers, the page has %+v", state)
		}
		must(t, r.Send(games.NewPacket(c.answer, int(r.Status().Knocks[0].ID))))
		if end := second.end(); end != c.end || end == "again" && dial(t, s, hello).status(playing).Status.You != id {
			t.Errorf("the wait ended with %q, or led to another seat", end)
		}
	}
}

func TestADoubleClickIsOneMove(t *testing.T) {
	s, r := serveGomoku(t, live.HostOptions{Choice: live.Choice{Options: map[string]string{"foul": "lose"}}})
	dial(t, s, Hello{Source: "room", Guest: guestToken}).status(playing)
	own := &stillSeat{Seat: r.Seat, at: r.Summary()}
	var hands page.Hands
	for _, x := range []int{7, 7, 8} {
		must(t, hands.Do(own, "pick", page.Arguments{X: x}))
	}
	if len(own.sent) != 2 {
		t.Errorf("three clicks on two points sent %v", own.sent)
	}
}

// stillSeat is a player whose opponent answers at once, so that it is always its turn.
type stillSeat struct {
	*live.Seat
	at   seat.Summary
	sent []games.Packet
}

func (s *stillSeat) Summary() seat.Summary     { return s.at }
func (s *stillSeat) Send(p games.Packet) error { s.sent = append(s.sent, p); return nil }

func TestTheLobbyAsksForANameOnce(t *testing.T) {
	kept := make(chan string, 4)
	s := serveLobby(t, Config{KeepName: func(name string) { kept <- name }})
	own := dial(t, s, Hello{Source: "room", Token: s.token})
	got := []string{
		own.refusal("host", `{"game":"gomoku"}`), own.refusal("host", `{"game":"gomoku","name":" Zoë "}`),
		own.refusal("leave", "{}"), own.refusal("host", `{"game":"gomoku"}`),
	}
	if !slices.Equal(got, []string{"name", "", "", ""}) || len(kept) != 1 || <-kept != "Zoë" || s.room().Status().Room != "Zoë" {
		t.Errorf("the lobby answered %q", got)
	}
}
