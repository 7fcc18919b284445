package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/ui/page"

	"github.com/understudy/understudy/internal/live"
)

type (
	lobbyState struct {
		Name  string      `json:"name"`
		Rooms []foundJSON `json:"rooms"`
		// Problem is why the last room ended.
		Problem  *page.Problem  `json:"problem,omitempty"`
		Fetching *live.Progress `json:"fetching,omitempty"`
	}
	foundJSON struct {
		live.Found
		ID string `json:"id"`
	}
)

func foundID(f live.Found) string { return strconv.FormatUint(f.ID, 36) }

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

func (src *seatSource) lobby() *lobbyState {
	cfg := &src.server.cfg
	src.mu.Lock()
	ending := src.ending
	src.mu.Unlock()
	return &lobbyState{
		Problem: page.Describe(ending),
		Name:    src.server.name(""), Fetching: src.progress.Load(),
		Rooms: page.Each(cfg.Node.Browse(), func(f live.Found) foundJSON { return foundJSON{f, foundID(f)} }),
	}
}

func (src *seatSource) doInLobby(ctx context.Context, command string, args page.Arguments) (err error) {
	node, player, options := src.server.cfg.Node, src.server.cfg.Player, src.server.cfg.Host
	player.Name, player.Password = strings.TrimSpace(args.Name), cmp.Or(args.Password, player.Password)
	if err := player.Check(); err != nil {
		return err
	}
	if command == "host" || command == "bots" || command == "join" {
		if player.Name = src.server.name(player.Name); player.Name == "" {
			return page.Refusal("name", "first type the name that other players should see")
		}
	}
	player.OnProgress = func(p live.Progress) { src.progress.Store(&p) }
	defer src.progress.Store(nil)
	switch command {
	case "host", "bots":
		options.Room, options.Internet = cmp.Or(args.Room, options.Room), args.Internet
		if options.Choice, err = page.Choice(src.hands.Catalog, args); err != nil {
			return err
		}
		if command == "bots" {
			_, err = node.PlayBots(args.Game, options, player)
		} else {
			_, err = node.Host(options, player)
		}
	case "join":
		rooms := node.Browse()
		if i := slices.IndexFunc(rooms, func(f live.Found) bool { return foundID(f) == args.Target }); i >= 0 {
			_, err = node.JoinFound(ctx, rooms[i], player)
		} else {
			_, err = node.Join(ctx, args.Target, player)
		}
	case "key": // A release can come after the room has ended.
	default:
		err = page.Refusal("no_room", "this peer is in no room")
	}
	return err
}
