// Package understudy is the whole command line as one call, so that a program
// can link in games of its own. To host and join rooms from Go, see package node.
package understudy

import (
	"embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/builtin"
	"github.com/understudy/understudy/internal/ui/cli"
)

// sdk is what "understudy new" copies beside a game, so that it builds with nothing fetched.
//
//go:embed LICENSE games/*.go games/module games/dealer games/gametest games/world games/contest games/fixed internal/module/abi
//go:embed sdk/js/*.js sdk/js/package.json sdk/js/types
var sdk embed.FS

// Main runs the command line on os.Args, with the built-in games and the extra
// ones, and then exits. An extra game replaces a built-in one of the same name.
func Main(extra ...*games.Type) {
	args := os.Args[1:]
	// Piskvork passes no arguments, and knows an engine by this prefix.
	if len(args) == 0 && strings.HasPrefix(strings.ToLower(filepath.Base(os.Args[0])), "pbrain-") {
		args = []string{"brain"}
	}
	os.Exit(cli.Run(args, append(builtin.Games(), extra...), sdk))
}
