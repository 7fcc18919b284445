package main

import (
	"context"
	"fmt"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/understudy/understudy/node"
)

// lobby lists the rooms on the LAN.
type lobby struct {
	node   *node.Node
	player node.Player
	rooms  []node.Found
	// entering is nil unless a room is being hosted or joined.
	entering chan entry
	problem  error
}

type entry struct {
	room *node.Room
	err  error
}

func (l *lobby) update() screen {
	if l.entering != nil {
		return l.awaitEntry()
	}
	rooms := l.node.Browse()
	rooms = rooms[:min(len(rooms), 9)] // One for each digit.
	if len(rooms) != len(l.rooms) {
		log.Printf("rooms on the LAN: %d", len(rooms))
	}
	l.rooms = rooms
	if inpututil.IsKeyJustPressed(ebiten.KeyH) {
		l.enter(func() (*node.Room, error) { return l.node.Host(node.RoomConfig{Game: "bomber", Bots: 2}, l.player) })
		return l
	}
	for i, found := range l.rooms {
		if inpututil.IsKeyJustPressed(ebiten.KeyDigit1 + ebiten.Key(i)) {
			l.enter(func() (*node.Room, error) { return l.node.JoinFound(context.Background(), found, l.player) })
			break
		}
	}
	return l
}

// enter keeps the window alive, since hosting and joining may block.
func (l *lobby) enter(open func() (*node.Room, error)) {
	done := make(chan entry, 1)
	l.entering = done
	go func() {
		room, err := open()
		done <- entry{room, err}
	}()
}

func (l *lobby) awaitEntry() screen {
	select {
	case e := <-l.entering:
		l.entering, l.problem = nil, e.err
		if e.err == nil {
			log.Print("in the room")
			return &roomScreen{lobby: l, room: e.room}
		}
	default:
	}
	return l
}

func (l *lobby) draw(image *ebiten.Image) {
	text := "Rooms on this network\n\n"
	for i, r := range l.rooms {
		text += fmt.Sprintf("%d  %-16.16s %s, %d of %d seats\n", i+1, r.Name, r.Game, r.Seated, r.Seats)
	}
	text += "\nA number joins a room. H hosts one.\n\n"
	if l.entering != nil {
		text += "Entering..."
	} else if l.problem != nil {
		text += l.problem.Error()
	}
	ebitenutil.DebugPrintAt(image, text, 16, 16)
}
