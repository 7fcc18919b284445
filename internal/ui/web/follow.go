package web

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/understudy/understudy/node"
)

const maxFollowedMessage = 8 << 20

// Follow visits another server's room, as a page does, until ctx ends or the
// stream fails. see gets either a screen's line or a status.
func Follow(ctx context.Context, url string, see func(screen []byte, status *node.Status)) error {
	origin, _, _ := strings.Cut(url, "/#")
	conn, _, err := websocket.Dial(ctx, origin+"/ws", nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxFollowedMessage)
	for err = wsjson.Write(ctx, conn, Hello{Source: "room"}); err == nil; {
		var lines []byte
		if _, lines, err = conn.Read(ctx); err != nil {
			break
		}
		for line := range bytes.Lines(lines) {
			var status node.Status
			if bytes.HasPrefix(line, []byte(`{"event":"screen"`)) {
				see(line, nil)
			} else if bytes.HasPrefix(line, []byte(`{"event":"status"`)) && json.Unmarshal(line, &status) == nil {
				see(nil, &status)
			}
		}
		err = wsjson.Write(ctx, conn, struct{}{})
	}
	return err
}
