package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/live"
)

type (
	lobbyState struct {
		Name  string      `json:"name"`
		Rooms []foundJSON `json:"rooms"`
		// Problem is why the last room ended.
		Problem  *problem       `json:"problem,omitempty"`
		Fetching *live.Progress `json:"fetching,omitempty"`
	}
	foundJSON struct {
		live.Found
		ID string `json:"id"`
	}
	gameJSON struct {
		Name    string `json:"name"`
		Summary string `json:"summary"`
	}
	optionJSON struct {
		Name    string   `json:"name"`
		Help    string   `json:"help"`
		Default string   `json:"default"`
		Choices []string `json:"choices"`
		Min     int      `json:"min"`
		Max     int      `json:"max"`
	}
	rulesJSON struct {
		MinSeats int          `json:"min_seats"`
		MaxSeats int          `json:"max_seats"`
		Options  []optionJSON `json:"options"`
	}
)

func foundID(f live.Found) string { return strconv.FormatUint(f.ID, 36) }

func (src *seatSource) lobby() *lobbyState {
	cfg := &src.server.cfg
	src.mu.Lock()
	ending := src.ending
	src.mu.Unlock()
	return &lobbyState{
		Problem: describe(ending),
		Name:    cfg.Player.Name, Fetching: src.progress.Load(),
		Rooms: each(cfg.Node.Browse(), func(f live.Found) foundJSON { return foundJSON{f, foundID(f)} }),
	}
}

func (s *Server) games() []gameJSON {
	return each(s.cfg.Node.Games(), func(name string) gameJSON { return gameJSON{name, s.cfg.Node.Summary(name)} })
}

// choice takes only listed games: a page must not name files on this machine.
func (s *Server) choice(args arguments) (live.Choice, error) {
	if names := s.cfg.Node.Games(); !slices.Contains(names, args.Game) {
		return live.Choice{}, refusal("game", "unknown game; use "+strings.Join(names, ", "))
	}
	return live.Choice{Game: args.Game, Options: args.Options, Players: args.Seats, Bots: args.Bots}, nil
}

func (s *Server) describeGame(name string) (any, error) {
	if _, err := s.choice(arguments{Game: name}); err != nil {
		return nil, err
	}
	t, _, err := s.cfg.Node.Game(name)
	if err != nil {
		return nil, err
	}
	return rulesJSON{t.MinSeats, t.MaxSeats, each(t.Options, func(o games.Option) optionJSON { return optionJSON(o) })}, nil
}

func (src *seatSource) doInLobby(ctx context.Context, command string, args arguments) (err error) {
	node, player, options := src.server.cfg.Node, src.server.cfg.Player, src.server.cfg.Host
	player.Name, player.Password = cmp.Or(strings.TrimSpace(args.Name), player.Name), cmp.Or(args.Password, player.Password)
	player.OnProgress = func(p live.Progress) { src.progress.Store(&p) }
	defer src.progress.Store(nil)
	switch command {
	case "host", "bots":
		options.Room, options.Internet = cmp.Or(args.Room, options.Room), args.Internet
		if options.Choice, err = src.server.choice(args); err != nil {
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
		err = refusal("no_room", "this peer is in no room")
	}
	return err
}
