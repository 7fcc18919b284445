package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/session"

	"github.com/understudy/understudy/node"
)

type (
	lobbyState struct {
		Name  string      `json:"name"`
		Rooms []foundJSON `json:"rooms"`
		// Problem is why the last room ended.
		Problem  *node.Problem  `json:"problem,omitempty"`
		Fetching *node.Progress `json:"fetching,omitempty"`
	}
	foundJSON struct {
		node.Found
		ID string `json:"id"`
	}
)

func foundID(f node.Found) string { return strconv.FormatUint(f.ID, 36) }

// name returns the player's, after changing it to any that is given.
func (s *Server) name(given string) string {
	if given != "" && s.cfg.KeepName != nil {
		s.cfg.KeepName(given)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.playerName = cmp.Or(given, s.playerName)
	return s.playerName
}

func (src *roomSource) lobby() *lobbyState {
	n := src.server.cfg.Node
	state := &lobbyState{Name: src.server.name(""), Rooms: session.Each(n.Browse(), func(f node.Found) foundJSON { return foundJSON{f, foundID(f)} })}
	if progress := n.Fetching(); progress.Total > 0 {
		state.Fetching = &progress
	}
	src.mu.Lock()
	defer src.mu.Unlock()
	if _, problem := src.server.bench.report(""); problem != "" {
		state.Problem = &node.Problem{Code: "game", Message: problem}
	} else if src.ending != nil {
		state.Problem = new(session.Describe("failed", src.ending))
	}
	return state
}

func (src *roomSource) doInLobby(ctx context.Context, c session.Command) (_ any, err error) {
	var given struct {
		session.Choice
		Name, Room, Target, Password string
		Internet                     bool
	}
	if err := c.Decode(&given); err != nil {
		return nil, err
	}
	n, player, cfg := src.server.cfg.Node, src.server.cfg.Player, src.server.cfg.Host
	switch c.Op {
	case "HOST", "BOTS", "JOIN":
	case "DESCRIBE":
		return session.Rules(n.Catalog(), given.Game)
	case "KEY": // A release can come after the room has ended.
		return nil, nil
	default:
		return nil, errNoRoom
	}
	player.Name, player.Password = strings.TrimSpace(given.Name), cmp.Or(given.Password, player.Password)
	if err := player.Check(); err != nil {
		return nil, err
	}
	if player.Name = src.server.name(player.Name); player.Name == "" {
		return nil, session.Refusal("name", "first type the name that other players should see")
	}
	if c.Op == "JOIN" {
		return nil, join(ctx, n, given.Target, player)
	}
	if err := session.CheckListed(n.Catalog(), given.Game); err != nil {
		return nil, err
	}
	cfg.Game, cfg.Options, cfg.Players, cfg.Bots = given.Game, given.Set, given.Players, given.Bots
	if cfg.Name, cfg.Internet = cmp.Or(given.Room, cfg.Name), given.Internet; c.Op == "BOTS" {
		_, err = n.PlayBots(cfg, player)
	} else {
		_, err = n.Host(cfg, player)
	}
	return nil, err
}

func join(ctx context.Context, n *node.Node, target string, player node.Player) (err error) {
	rooms := n.Browse()
	if i := slices.IndexFunc(rooms, func(f node.Found) bool { return foundID(f) == target }); i >= 0 {
		_, err = n.JoinFound(ctx, rooms[i], player)
	} else {
		_, err = n.Join(ctx, target, player)
	}
	return err
}
