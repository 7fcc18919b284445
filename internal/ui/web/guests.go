package web

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/session"

	"github.com/skip2/go-qrcode"

	"github.com/understudy/understudy/internal/core/room"
)

const followEvery = 100 * time.Millisecond

// followRooms keeps the room told where this peer serves guests, and notes
// where the others do. Their pages arrive here after they have gone.
func (s *Server) followRooms() {
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	var toldAt time.Time
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		r := s.room()
		if r == nil {
			continue
		}
		doors := r.GuestDoors()
		s.allow(doors.Others)
		if at := s.guestsAt(); at != doors.Own && time.Since(toldAt) > time.Second {
			toldAt = time.Now()
			_ = r.ServeGuests(at) // It is tried again until it shows.
		}
	}
}

func (s *Server) allow(origins []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, origin := range origins {
		if session.IsOrigin(origin) && !slices.Contains(s.members, origin) {
			s.members = append(s.members[max(len(s.members)-2*room.MaxMembers, 0):], origin)
		}
	}
}

func (s *Server) GuestLink() string {
	if r := s.room(); r != nil {
		return session.GuestLink(s.guestsAt(), r.GuestDoors())
	}
	return s.guestsAt()
}

// serveQR draws the guests' link for a page that knows it already. A shared screen's makes phones controllers.
func (s *Server) serveQR(w http.ResponseWriter, r *http.Request) {
	link := r.URL.Query().Get("link")
	if own := s.GuestLink(); own == "" || !session.SameSecret(own, strings.TrimSuffix(strings.Replace(link, "/?controller", "/", 1), "/")) {
		http.NotFound(w, r)
		return
	}
	const pixelsToASquare = -8
	image, err := qrcode.Encode(link, qrcode.Medium, pixelsToASquare)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(image)
}
