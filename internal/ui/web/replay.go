package web

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/session"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/replay"
)

// ShowReplay makes a replay the server's front page. Each viewer has controls of its own.
func (s *Server) ShowReplay(recorded *replay.Replay, game *games.Type) {
	s.Handle("GET /{$}", StaticPage("replay.html"))
	s.playReplays(func(Hello, string) (*replay.Replay, *games.Type, error) { return recorded, game, nil })
}

// LinkReplays lets the page of results lead to the replays in a data folder.
func (s *Server) LinkReplays(dataDir string, catalog setup.Catalog) {
	s.replayDir = dataDir
	s.Handle("GET /replay", StaticPage("replay.html"))
	s.playReplays(func(hello Hello, match string) (*replay.Replay, *games.Type, error) {
		if sees := s.matchesFor(hello); sees == nil || !sees(match) {
			return nil, nil, session.Refusal("replay", "only this peer's own player, or a guest of the room that played it, can watch that match")
		}
		recorded, err := archive.ListReplays(dataDir).Open(match)
		if err != nil {
			return nil, nil, session.Refusal("replay", "this peer has no replay of that match")
		}
		game, err := catalog.Recorded(room.GameRef{Name: recorded.Game, Rules: recorded.Rules, Digest: recorded.Digest})
		return recorded, game, err
	})
}

func (s *Server) playReplays(find func(hello Hello, match string) (*replay.Replay, *games.Type, error)) {
	s.AddSource("replay", func(_ context.Context, hello Hello) (Source, error) {
		var args struct {
			Match string
			// Position is where a page was when it lost its connection.
			Position *replay.Position
		}
		if len(hello.Args) > 0 && json.Unmarshal(hello.Args, &args) != nil {
			return nil, session.ErrGarbled
		}
		recorded, game, err := find(hello, args.Match)
		if err != nil {
			return nil, err
		}
		player, err := recorded.Play(game)
		if err != nil {
			return nil, session.Refusal("replay", "the replay "+err.Error())
		}
		deck := replay.NewDeck(player)
		if args.Position != nil {
			deck.Restore(*args.Position)
		}
		return Watch(&replaySource{deck: deck}), nil
	})
}

type replaySource struct {
	mu   sync.Mutex
	deck *replay.Deck
	err  error
}

func (src *replaySource) Frame(shown int64) (Frame, bool) {
	src.mu.Lock()
	defer src.mu.Unlock()
	d := src.deck
	if src.err = d.Advance(time.Now()); src.err != nil || int64(d.Tick()) == shown {
		return Frame{}, false
	}
	view, err := d.View(d.Seat)
	return Frame{View: view, Tick: int64(d.Tick()), Run: d.Jumps}, err == nil
}

func (src *replaySource) State() (any, error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.err != nil {
		return nil, session.Refusal("replay", "the replay "+src.err.Error())
	}
	d := src.deck
	return map[string]any{
		"title": d.Game + " in " + d.Room + ", " + d.Date.Local().Format("2006-01-02 15:04"), "ending": d.Ending(),
		"first": d.FirstTick, "last": d.LastTick, "clock": replay.Clock(d.Tick()) + " / " + replay.Clock(d.LastTick),
		"position": d.Position(), "viewpoint": d.Viewpoint(),
	}, nil
}

func (src *replaySource) Do(_ context.Context, c session.Command) (any, error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	var to struct{ Tick int }
	if c.Op != "SEEK" {
		src.deck.Do(strings.ToLower(c.Op))
	} else if c.Decode(&to) == nil {
		src.deck.Jump(to.Tick)
	}
	return nil, nil
}

func (src *replaySource) Close() {}
