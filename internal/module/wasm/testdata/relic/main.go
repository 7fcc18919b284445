// Relic as a module.
package main

import (
	"github.com/understudy/understudy/games/module"
	"github.com/understudy/understudy/games/relic"
)

func init() { module.Register(relic.Type()) }

func main() {}
