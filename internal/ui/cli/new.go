package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/internal/ui/scaffold"
)

func (a *app) newCommand() *cobra.Command {
	var withClient, inTypeScript bool
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Start a game of your own in the folder NAME",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("new takes one name, as in understudy new mygame")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if inTypeScript {
				return a.newInTypeScript(args[0])
			}
			name, err := scaffold.Write(args[0], a.sdk)
			if errors.Is(err, scaffold.ErrName) {
				return usageError{err}
			} else if err != nil {
				return err
			}
			if withClient {
				return a.addClient(args[0])
			}
			_, err = fmt.Fprintf(a.stdout, `%[1]s has a small game, its bot and a test. In that folder:

  go test ./...
  GOOS=wasip1 GOARCH=wasm go build -trimpath -buildmode=c-shared -o %[2]s.wasm .
  understudy host ./%[2]s.wasm --players 3 --bots 2
`, args[0], name)
			return err
		},
	}
	cmd.Flags().BoolVar(&withClient, "web", false, "give it a web client of its own")
	cmd.Flags().BoolVar(&inTypeScript, "ts", false, "write it in TypeScript, with Node and no Go")
	return cmd
}

func (a *app) newInTypeScript(dir string) error {
	if err := scaffold.WriteTypeScript(dir, a.sdk); errors.Is(err, scaffold.ErrName) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.stdout, `%s has a small game: its rules and bot in src/rules.ts, its client and a test. In that folder:

  npm install
  npm test
  understudy host . --dev --players 2 --bots 1 --web 0.0.0.0:8747

--dev builds it whenever you save a file. npm run build leaves a package in dist.
`, dir)
	return err
}

func (a *app) addClient(dir string) error {
	if err := scaffold.AddClient(dir); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.stdout, `%s has a small game, its web client, its bot and a test. In that folder:

  go test ./...
  understudy host . --dev --players 3 --bots 2 --web 127.0.0.1:8747

--dev builds the rules as game.wasm, and starts afresh whenever you save a file.
`, dir)
	return err
}
