package session

import (
	"crypto/subtle"
	"encoding/json"
	"net/netip"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/core/seat"
)

// MinGuestKey is the fewest bytes in the key that a page makes.
const MinGuestKey = 16

// Hello is a page's first message, with what only its driver can say of it.
type Hello struct {
	Source string `json:"source"`
	// Token is that of the server's URL. Read Owner instead.
	Token string `json:"token"`
	// Guest is the secret key that the page has made, which holds its seat.
	Guest string `json:"guest"`
	Name  string `json:"name"`
	// Device is the key that this browser keeps for all its tabs.
	Device string `json:"device"`
	// Claims is the id of an absent guest whose seat Guest asks for, or 0.
	Claims uint32 `json:"claims"`
	// Room is the id of the room in which Guest has been, or "" if it is new.
	Room string `json:"room"`
	// Key is from the guests' link.
	Key string `json:"key"`
	// Screen says that the page is a shared screen, which runs a game's client even as a visitor.
	Screen bool `json:"screen"`
	// Args are for other sources than a room, such as a replay's name.
	Args json.RawMessage `json:"args"`

	// Owner: the page has the token, and may control this peer.
	Owner bool `json:"-"`
	// Local: the browser is on this machine. Far: it is beyond this network.
	Local, Far bool `json:"-"`
	// Visits: it only looks on, whoever it is.
	Visits bool `json:"-"`
	// Address is the browser's IP address.
	Address string `json:"-"`
	// Origin is where a page that is a peer came from.
	Origin string `json:"-"`
}

// Admit keeps those without the guests' link out of a locked room, and out of any from another network.
func (h *Hello) Admit(c *seat.Carrier) error {
	switch doors := c.GuestDoors(); {
	case h.Owner, h.Local, !doors.Locked && (doors.Public || !h.Far):
	case doors.Key != "" && SameSecret(doors.Key, h.Key), c.HasGuest(h.Guest), c.HasGuest(h.Device):
	case c.Recall(h.Guest).Removed || c.Recall(h.Device).Removed:
		return seat.ErrRemoved
	case h.Key != "":
		return Refusal("password", "this link no longer opens the room; scan the QR code on a player's screen")
	case doors.Locked:
		return Refusal("password", "this room has a password or is private; scan the QR code on a player's screen")
	default:
		return Refusal("password", "this room is on another network; ask a player for the guests' link")
	}
	return nil
}

// SameSecret compares in constant time.
func SameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// RoomID is text, since a browser's numbers have only 53 bits.
func RoomID(id uint64) string { return strconv.FormatUint(id, 36) }

// serving returns the origins at which the members present take guests.
func serving(status *seat.Status) []string {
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
	// Member says that it is a peer already, and only mends its link.
	Member bool `json:"member"`
}

// A Reply answers a Call.
type Reply struct {
	Error *seat.Problem `json:"error,omitempty"`
	// Signal is the packet of the answer, and Pass what lets the caller's own key join.
	Signal []byte `json:"signal"`
	Pass   []byte `json:"pass"`
	// SeenAs is the caller's address.
	SeenAs netip.Addr `json:"seen_as"`
	// Games are the built-in games that the member has too.
	Games []string `json:"games"`
}
