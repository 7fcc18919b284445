// Package bridge lets this module's own packages pass between package node and
// package live, without either type appearing in node's exported API. Package
// node sets these when it is imported. They use any, since node imports this package.
package bridge

import "github.com/understudy/understudy/internal/live"

var (
	// WrapNode returns a *node.Node for a node that is already open.
	WrapNode func(n *live.Node) any
	// WrapRoom returns a *node.Room, with a queue of events of its own. frames is node.Config.Frames.
	WrapRoom func(r *live.Room, frames bool) any
	// UnwrapNode returns what is behind a *node.Node.
	UnwrapNode func(n any) *live.Node
)
