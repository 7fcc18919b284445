package web

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/understudy/understudy/internal/ui/page"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/understudy/understudy/internal/live"
)

const maxFollowedMessage = 8 << 20

// Follow looks on at another server's room, as a visitor's page does, until
// ctx ends or the stream fails. Either of what see gets may be nil.
func Follow(ctx context.Context, url string, see func(view json.RawMessage, status *live.Status)) error {
	origin, _, _ := strings.Cut(url, "/#")
	conn, _, err := websocket.Dial(ctx, origin+"/ws", nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxFollowedMessage)
	for err = wsjson.Write(ctx, conn, Hello{Source: "room"}); err == nil; {
		var state roomState
		m := page.Message{State: &state}
		if err = wsjson.Read(ctx, conn, &m); err == nil {
			see(m.View, state.Status)
			err = wsjson.Write(ctx, conn, struct{}{})
		}
	}
	return err
}
