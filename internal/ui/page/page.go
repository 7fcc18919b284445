// Package page is what the browser client is told, and what it may ask for. It
// is pure, so it serves alike behind a WebSocket and in the page's own core.
package page

import (
	"encoding/json"
	"errors"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/seat"
)

// StateEvery is how often a page is told all but the view.
const StateEvery = 125 * time.Millisecond

// A Request is a command from the page. It has an ID if it wants an answer.
type Request struct {
	ID   int             `json:"id"`
	Do   string          `json:"do"`
	Args json.RawMessage `json:"args"`
}

// A Message goes to the page.
type Message struct {
	Pages []Link          `json:"pages,omitempty"`
	View  json.RawMessage `json:"view,omitempty"`
	State any             `json:"state,omitempty"`
	// Re is the request that Answer or Error is for.
	Re     int      `json:"re,omitempty"`
	Answer any      `json:"answer,omitempty"`
	Error  *Problem `json:"error,omitempty"`
	// End is why no more will come.
	End *Problem `json:"end,omitempty"`
}

// A Link names another page of the server's.
type Link struct {
	Title string `json:"title"`
	Path  string `json:"path"`
}

// A Problem is an error as the page sees it.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Describe returns nil for no error.
func Describe(err error) *Problem {
	if refused := (*member.Error)(nil); errors.As(err, &refused) {
		return &Problem{refused.Code, refused.Message}
	} else if err != nil {
		return &Problem{"failed", err.Error()}
	}
	return nil
}

// Refusal returns an error with a code that the page can test.
func Refusal(code, message string) error { return &member.Error{Code: code, Message: message} }

// Refusals that the page knows by their codes.
var (
	ErrGarbled    = Refusal("garbled", "this page's message was not understood; reload it")
	ErrLost       = Refusal("lost", "your seat is open on another page, or has lapsed")
	ErrLinkedGame = Refusal("game", "this game is part of its host's program, and cannot run in a browser")
	ErrCommand    = Refusal("command", "this page may not do that")
)

// LostAfter is how long a guest may be without its place, as it is while its peer rejoins.
const LostAfter = 3 * time.Second

// Room is the state of a page that plays or looks on.
type Room struct {
	Role   string       `json:"role"`
	Status *seat.Status `json:"status,omitempty"`
	RoomID string       `json:"room_id,omitempty"`
	Notice string       `json:"notice,omitempty"`
	Games  []Game       `json:"games"`
	// Serving lists the origins at which members take guests.
	Serving   []string `json:"serving"`
	GuestLink string   `json:"guest_link"`
	// Client is the digest of the game's package, if that has a client, and Mail is for it.
	Client string   `json:"client,omitempty"`
	Mail   []Letter `json:"mail,omitempty"`
}

// RoomID is text, since a browser's numbers have only 53 bits.
func RoomID(id uint64) string { return strconv.FormatUint(id, 36) }

// Serving returns the origins at which the members present take guests.
func Serving(status *seat.Status) []string {
	origins := []string{}
	for _, p := range status.Peers {
		if IsOrigin(p.GuestURL) && p.Role != "away" {
			origins = append(origins, p.GuestURL)
		}
	}
	return origins
}

// IsOrigin accepts only http://IP:PORT, so that no member sends guests to a site by name.
func IsOrigin(url string) bool {
	addr, ok := strings.CutPrefix(url, "http://")
	parsed, err := netip.ParseAddrPort(addr)
	return ok && err == nil && parsed.Addr().Zone() == ""
}

// GuestLink returns the address for guests.
func GuestLink(origin string, doors seat.GuestDoors) string {
	if origin == "" || doors.Key == "" || doors.Public && !doors.Locked {
		return origin
	}
	return origin + "/#key=" + doors.Key
}

// A Call is what a page's core posts to the member that served the page, to be linked to it.
type Call struct {
	// Guest is the page's guest's key, and Room the RoomID in which that holds a place.
	Guest string `json:"guest"`
	Room  string `json:"room"`
	// Signal is the packet of an offer.
	Signal []byte `json:"signal"`
	// Apart replaces Signal. It says that this page cannot reach the others.
	Apart bool `json:"apart"`
}

// A Reply answers a Call.
type Reply struct {
	Error *Problem `json:"error,omitempty"`
	// Signal is the packet of the answer, and Pass what lets the caller's own key join.
	Signal []byte `json:"signal"`
	Pass   []byte `json:"pass"`
	// SeenAs is the caller's address.
	SeenAs netip.Addr `json:"seen_as"`
	// Games are the built-in games that the member has too.
	Games []string `json:"games"`
}
