// Package module makes a Go game loadable at run time. Call [Register] from an
// init function of package main, and build with:
//
//	GOOS=wasip1 GOARCH=wasm go build -trimpath -buildmode=c-shared -o NAME.wasm .
package module

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/module/abi"
)

var guest abi.Guest

// Register names the module's game. In other builds it has no effect.
func Register(t *games.Type) { guest.Type = t }
