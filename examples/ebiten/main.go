// Ebiten is a game with a window of its own: a lobby, and bomber drawn at 60
// frames a second. Run it twice, host in one, join from the other, and kill the first.
package main

import (
	"flag"
	"log"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/node"
)

const width, height = 480, 400

// A screen is the lobby or a room. update returns the screen to show next.
type screen interface {
	update() screen
	draw(*ebiten.Image)
}

// window is the ebiten.Game.
type window struct{ screen }

func (w *window) Update() error {
	w.screen = w.update()
	return nil
}

func (w *window) Draw(image *ebiten.Image)   { w.draw(image) }
func (w *window) Layout(_, _ int) (int, int) { return width, height }

func main() {
	name := flag.String("name", "player", "the player's name")
	listen := flag.String("listen", "", "the UDP address, as IP:PORT")
	flag.Parse()
	if err := run(*name, *listen); err != nil {
		log.Fatal(err)
	}
}

func run(name, listen string) error {
	n, err := node.New(node.Config{Games: []*games.Type{bomber.Type()}, Listen: listen})
	if err != nil {
		return err
	}
	defer n.Close() // Closing the window hands over the room.
	ebiten.SetWindowTitle("Bomber: " + name)
	ebiten.SetWindowSize(width, height)
	return ebiten.RunGame(&window{&lobby{node: n, player: node.Player{Name: name}}})
}
