package live

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
)

// What the terminal and the browser both need.

// soloSeats is the size of a match against bots.
const soloSeats = 4

// PlayBots opens a room in which bots fill the other seats, so that its match starts at once.
func (n *Node) PlayBots(game string, options HostOptions, player Player) (*Room, error) {
	t, _, err := n.Game(game)
	if err != nil {
		return nil, err
	}
	if t.NewBot == nil {
		return nil, errorf("game", "%s has no built-in bot; host a room for it", t.Name)
	}
	seats := max(min(t.MaxSeats, soloSeats), t.MinSeats)
	options.Choice, player.Watch = Choice{Game: game, Players: seats, Bots: seats - 1}, false
	return n.Host(options, player)
}

// Summary describes one of Games in a line, without compiling a module.
func (n *Node) Summary(game string) string {
	for _, t := range n.cfg.Games {
		if t.Name == game {
			return t.Summary
		}
	}
	return "A game module"
}

// Me returns the asking seat's entry, or that of a watcher if it has lost its place.
func (s *Status) Me() PlayerStatus {
	if i := slices.IndexFunc(s.Players, func(p PlayerStatus) bool { return p.ID == s.You }); i >= 0 {
		return s.Players[i]
	}
	return PlayerStatus{Seat: -1}
}

// Refusal returns what to tell a player whose input was refused or dropped, or "".
func (e *Event) Refusal() string {
	switch {
	case e.Kind == KindError && e.Code != "lagged":
		return plain.Text(e.Message)
	case e.Kind == KindGame && e.Op != nil && e.Op.Name == "MSG_ILLEGAL":
		r := games.Reader{Data: e.Data}
		if len(e.Op.Fields) > 0 && e.Op.Fields[0].Kind == games.Text {
			return "Refused: " + plain.Text(r.Text(len(e.Data)))
		}
		return "That move is not allowed"
	}
	return ""
}

// Entered reports whether the peer has got into the room, rather than still asking.
func (r *Room) Entered() bool {
	select {
	case <-r.entered:
		return true
	default:
		return false
	}
}
