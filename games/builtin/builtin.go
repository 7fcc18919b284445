// Package builtin lists the games that every program and every page has.
package builtin

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/eights"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/punchline"
	"github.com/understudy/understudy/games/relic"
)

// Games returns them in the order of menus.
func Games() []*games.Type {
	return []*games.Type{gomoku.Type(), bomber.Type(), relic.Type(), eights.Type(), punchline.Type()}
}
