package web

import (
	"encoding/json"
	"net/http"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// A menuRequest is from a leader whose page is a peer. Its own core knows only the built-in
// games and those that it has played, so it asks the laptop to describe or choose the others.
type menuRequest struct {
	session.Choice
	Guest, Op string
}

func (s *Server) serveMenu(w http.ResponseWriter, r *http.Request) {
	var asked menuRequest
	var reply struct {
		Answer any           `json:"answer"`
		Error  *node.Problem `json:"error,omitempty"`
	}
	err := session.ErrGarbled
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&asked) == nil {
		reply.Answer, err = s.orderFromMenu(asked)
	}
	if err != nil {
		reply.Error = new(session.Describe("failed", err))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // The page says that it had no answer.
}

func (s *Server) orderFromMenu(asked menuRequest) (any, error) {
	room := s.room()
	if room == nil || !room.IsLedBy(asked.Guest) || !room.Status().May.Choose {
		return nil, session.Refusal("game", "only the room's leader can pick one of this laptop's own games, between matches")
	}
	catalog := s.cfg.Node.Catalog()
	rules, err := session.Rules(catalog, asked.Game)
	if err != nil || asked.Op != "choose" {
		return rules, err
	}
	return nil, room.Choose(node.Choice{Game: asked.Game, Options: asked.Set, Players: asked.Players, Bots: asked.Bots})
}
