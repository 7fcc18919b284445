package room

import (
	"crypto/sha256"
	"fmt"

	"github.com/understudy/understudy/games"
)

// Identity is what games and their clients know a player by, in any room. It opens nothing.
func (x *Session) Identity() string { return x.entrant().identity() }

func (e Entrant) identity() string {
	if e.Kind == HouseBot {
		return e.Name
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(e.Owner)))
}

func (s *Play) tellIdentity(x *Session) {
	if x != nil && x.Seat >= 0 && !s.Match.Over && s.gameType.KnowsPlayers {
		s.tell(games.Input{Packet: games.Identity{ID: x.Identity(), Owner: x.ID == s.Runner, Bot: x.Bot}.Packet(), Seat: x.Seat})
	}
}
