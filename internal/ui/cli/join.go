package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/understudy/understudy/node"
)

func (a *app) joinCommand() *cobra.Command {
	var f peerFlags
	var game string
	cmd := &cobra.Command{
		Use:               "join [ROOM|INVITE|HOST:PORT]",
		Short:             "Join a room by way of any member",
		Long:              "Join a room by way of any member. With no argument: the one room on the LAN, or a choice.",
		Example:           "  understudy join\n  understudy join 192.168.1.20 --name Bo",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			// A room's name may have spaces, and so may an invite that a chat program has wrapped.
			ctx, target := cmd.Context(), strings.Join(args, " ")
			if game != "" && (target == "" || strings.ContainsAny(target, "/ ")) {
				return a.refused(&f, usagef("--game needs a server's address; write join HOST:PORT --game GAME"))
			} else if game != "" {
				target += "/" + game
			}
			return a.runPeer(ctx, &f, func(n *node.Node) (*node.Room, error) {
				room, err := n.Join(ctx, target, f.player)
				var many *node.ManyRooms
				if !errors.As(err, &many) {
					return room, err
				}
				if f.json || !a.hasTerminal() {
					return nil, err
				}
				chosen, err := a.chooseRoom(ctx, many.Rooms)
				if err != nil {
					return nil, err
				}
				return n.JoinFound(ctx, chosen, f.player)
			})
		},
	}
	f.add(cmd.Flags())
	f.addJSON(cmd.Flags())
	cmd.Flags().StringVar(&game, "game", "", "ask a server for a room of this `game`, as HOST:PORT/GAME does")
	return cmd
}

func (a *app) chooseRoom(ctx context.Context, rooms []node.Found) (node.Found, error) {
	if err := listRooms(a.stdout, rooms); err != nil {
		return node.Found{}, err
	}
	for {
		answer, err := a.ask(ctx, fmt.Sprintf("Join which (1 to %d)? ", len(rooms)))
		if errors.Is(err, io.EOF) {
			return node.Found{}, errors.New("no room was chosen; name one as understudy join ROOM")
		} else if err != nil {
			return node.Found{}, err
		}
		if n, _ := strconv.Atoi(answer); n >= 1 && n <= len(rooms) {
			return rooms[n-1], nil
		}
	}
}
