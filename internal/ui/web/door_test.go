package web

import (
	"bytes"
	"encoding/json"
	"errors"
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
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// serveLobby returns a server whose node is in no room.
func serveLobby(t *testing.T, cfg Config) *Server {
	var err error
	if cfg.Node, err = node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{gomoku.Type()}}); err != nil {
		t.Fatal(err)
	}
	s := New(cfg)
	t.Cleanup(func() { _, _ = s.Close(), cfg.Node.Close() })
	must(t, s.Listen("127.0.0.1:0"))
	return s
}

func serveGomoku(t *testing.T, options node.RoomConfig) (*Server, *node.Room) {
	s := serveLobby(t, Config{})
	options.Game = "gomoku"
	r, err := s.cfg.Node.Host(options, node.Player{Name: "ann"})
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
func (c client) status(wanted func(*node.Status) bool) session.Status {
	c.Helper()
	return c.until(func(e told) bool { return e.Event == "status" && wanted(&e.Status.Status) }).Status
}

func anyStatus(*node.Status) bool { return true }

func playing(s *node.Status) bool { return s.Playing }

func linkKey(s *Server) string {
	_, key, _ := strings.Cut(s.GuestLink(), "#key=")
	return key
}

func TestHistoryIsForTheTokenAndARoomsMatchesForItsGuests(t *testing.T) {
	s, r := serveGomoku(t, node.RoomConfig{})
	guest := dial(t, s, Hello{Source: "room", Guest: guestToken})
	guest.status(playing)
	must(t, r.Send(games.Packet{Op: room.OpEnd}))
	guest.status(func(s *node.Status) bool { return !s.Playing })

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
	s.LinkReplays(t.TempDir(), s.cfg.Node.Catalog())

	for want, hello := range map[string]Hello{"": {Key: linkKey(s), Guest: "a-stranger-to-this-room"}, "Tonight": {Guest: guestToken}, "Yesterday Tonight": {Token: s.token}} {
		body, _ := json.Marshal(hello)
		answer := httptest.NewRecorder()
		s.mux.ServeHTTP(answer, httptest.NewRequest("POST", "/stats", bytes.NewReader(body)))
		for _, match := range []store.Result{earlier, here} {
			winner := match.Players[0].Name
			hello.Source, hello.Args = "replay", fmt.Appendf(nil, `{"match":%q}`, match.ID)
			// The folder has no replay, which only those who may see the match are told.
			why := dial(t, s, hello).until(isLeft).Message
			if may := strings.Contains(want, winner); strings.Contains(answer.Body.String(), winner) != may || strings.Contains(why, "has no replay") != may {
				t.Errorf("one who should see %q asks for %s, and gets %q and\n%s", want, winner, why, answer.Body)
			}
		}
	}
	answer := httptest.NewRecorder()
	if s.mux.ServeHTTP(answer, httptest.NewRequest("GET", "/stats", nil)); strings.Contains(answer.Body.String(), "Tonight") {
		t.Errorf("anyone gets\n%s", answer.Body)
	}
}

func TestVisitorsGetNoChat(t *testing.T) {
	s, r := serveGomoku(t, node.RoomConfig{})
	must(t, r.Chat("between us"))
	dial(t, s, Hello{Source: "room", Guest: guestToken}).status(func(s *node.Status) bool {
		return slices.ContainsFunc(s.Chat, func(line node.Chat) bool { return line.Text == "between us" })
	})
	for _, hello := range []Hello{{Source: "room"}, {Source: "room", Screen: true}, {Source: "room", Device: guestToken}, {Source: "topology"}} {
		visitor := dial(t, s, hello)
		chat := visitor.status(playing).Chat
		must(t, errors.Join(r.Chat("and this"), r.Pause()))
		heard := visitor.until(func(e told) bool { return e.Event == "chat" || e.Paused })
		if len(chat) > 0 || !heard.Paused {
			t.Errorf("%+v reads %v, and then %+v", hello, chat, heard)
		}
		must(t, r.Resume())
		visitor.status(func(s *node.Status) bool { return !s.Paused })
	}
}

func TestAnotherNetworkNeedsTheLinkUnlessTheRoomIsPublic(t *testing.T) {
	const proxy = "127.0.0.1:1"
	for _, public := range []bool{false, true} {
		s, r := serveGomoku(t, node.RoomConfig{Public: public})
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
	s, r := serveGomoku(t, node.RoomConfig{Private: true})
	old := linkKey(s)
	// Loopback needs no link, so this page is opened as from another machine.
	visitor, err := s.openRoom(t.Context(), Hello{Key: old})
	must(t, err)
	defer visitor.Close()
	_, err = visitor.Next(t.Context())
	must(t, err)
	guest := dial(t, s, Hello{Source: "room", Guest: guestToken})
	must(t, r.Send(games.NewPacket(room.OpRemove, int(guest.status(playing).You))))
	if code := guest.end(); code != "removed" {
		t.Errorf("the guest ended with %q", code)
	}
	must(t, r.Await(guest.ctx, func() bool { return linkKey(s) != "" }))
	if admit(r, Hello{Key: old, Guest: "a-new-key-of-the-same-phone"}) == nil || admit(r, Hello{Key: linkKey(s)}) != nil {
		t.Error("only the new link should admit")
	}
	if lines, err := visitor.Next(t.Context()); err == nil {
		t.Errorf("a page that has the old link is told %s", lines)
	}
}

func TestANewDeviceWaitsAsAVisitor(t *testing.T) {
	s, r := serveGomoku(t, node.RoomConfig{})
	first := dial(t, s, Hello{Source: "room", Guest: guestToken, Name: "Gil"})
	id := first.status(playing).You
	_ = first.conn.CloseNow()
	must(t, r.Await(first.ctx, func() bool { return r.Status().Players[1].Away }))
	for _, answer := range []games.Opcode{room.OpTurnAway, room.OpLetIn} {
		second := dial(t, s, Hello{Source: "room", Guest: fmt.Sprint("the key of another phone: ", answer), Claims: id})
		if status := second.status(playing); !status.Page.Knocking || len(status.Chat) > 0 || second.refusal("pick", "{}") != "visitor" {
			t.Fatalf("before the owner answers, the page has %+v", status)
		}
		must(t, r.Send(games.NewPacket(answer, int(r.Status().Knocks[0].ID))))
		if answer == room.OpLetIn {
			second.status(func(s *node.Status) bool { return s.You == id })
		} else if end := second.end(); end != "turned_away" {
			t.Errorf("the wait ended with %q", end)
		}
	}
}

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
