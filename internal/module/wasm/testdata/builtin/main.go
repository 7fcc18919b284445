// A built-in game as a module, chosen with -ldflags "-X main.name=NAME".
package main

import (
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/eights"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/module"
)

var name string

func init() {
	if module.Register(bomber.Type()); name == "gomoku" {
		module.Register(gomoku.Type())
	} else if name == "eights" {
		module.Register(eights.Type())
	}
}

func main() {}
