package web_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// followFirefox opens a page in the Firefox on this machine, by WebDriver BiDi,
// and prints its status until that ends. The test binary runs it in Firefox's namespace.
func followFirefox(url string) error {
	ctx := context.Background()
	conn, _, err := websocket.Dial(ctx, "ws://127.0.0.1:9222/session", nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return err
	}
	type object = map[string]any
	var reply struct {
		Message string
		Result  struct {
			Contexts []struct{ Context string }
			Result   struct{ Value any }
		}
	}
	call := func(method string, params object) {
		if err == nil {
			err = errors.Join(wsjson.Write(ctx, conn, object{"id": 1, "method": method, "params": params}), wsjson.Read(ctx, conn, &reply))
		}
		if reply.Message != "" {
			err = errors.New(reply.Message)
		}
	}
	call("session.new", object{"capabilities": object{}})
	if call("browsingContext.getTree", object{}); err != nil {
		return err
	}
	tab := reply.Result.Contexts[0].Context
	call("browsingContext.navigate", object{"context": tab, "url": url, "wait": "complete"})
	for ; err == nil; <-time.After(100 * time.Millisecond) {
		const expression = `(window.requestAnimationFrame = () => 0, JSON.stringify(understudy.status() ?? {}))`
		call("script.evaluate", object{"expression": expression, "target": object{"context": tab}, "awaitPromise": false})
		fmt.Println(reply.Result.Result.Value)
	}
	return err
}
