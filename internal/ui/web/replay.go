package web

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/record/replay"
)

// ShowReplay makes a replay the server's front page. Each viewer has controls of its own.
func (s *Server) ShowReplay(recorded *replay.Replay, game *games.Type) {
	s.Handle("GET /{$}", StaticPage("replay.html"))
	s.AddSource("replay", func(context.Context, Hello) (Source, error) {
		player, err := recorded.Play(game)
		if err != nil {
			return nil, refusal("replay", "the replay "+err.Error())
		}
		return &replaySource{deck: replay.NewDeck(player)}, nil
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
		return nil, refusal("replay", "the replay "+src.err.Error())
	}
	d := src.deck
	return map[string]any{
		"title": d.Game + " in " + d.Room + ", " + d.Date.Local().Format("2006-01-02 15:04"), "ending": d.Ending(),
		"first": d.FirstTick, "tick": d.Tick(), "last": d.LastTick, "clock": replay.Clock(d.Tick()) + " / " + replay.Clock(d.LastTick),
		"paused": d.Paused, "speed": d.Speed, "viewpoint": d.Viewpoint(),
	}, nil
}

func (src *replaySource) Do(_ context.Context, command string, args json.RawMessage) (any, error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	var to struct{ Tick int }
	if command != "seek" {
		src.deck.Do(command)
	} else if json.Unmarshal(args, &to) == nil {
		src.deck.Jump(to.Tick)
	}
	return nil, nil
}

func (src *replaySource) Close() {}
