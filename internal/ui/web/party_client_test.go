//go:build lab && linux

package web_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/node"
)

const phaserGame = `<script src="lib/phaser.min.js"></script><div id="phaser" hidden></div><script>
new Phaser.Game({ type: Phaser.CANVAS, parent: 'phaser', width: 8, height: 8, banner: false, scene: {
	preload() {
		this.load.image('tile', 'art/tile.png');
		this.load.audio('beep', 'art/beep.wav');
	},
	create() {
		top.postMessage([this.add.image(0, 0, 'tile').width, this.sound.add('beep').duration.toFixed(2)].join(), '*');
		this.game.destroy(true);
	},
} });
</script>`

// phaserLoaded is the width of the picture and the length of the sound.
const phaserLoaded = `heard.includes('7,0.25')`

func hockeyWithPhaser(t *testing.T) string {
	phaser, err := os.ReadFile("../../../node_modules/phaser/dist/phaser.min.js")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs Phaser; run npm ci")
	} else if err != nil {
		t.Fatal(err)
	}
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 7, 7)))
	const rate, samples, monoPCM, bytePerSample = 8000, 2000, 1<<16 | 1, 8<<16 | 1
	words := func(values ...uint32) string {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		return string(data)
	}
	sound := "RIFF" + words(36+samples) + "WAVEfmt " + words(16, monoPCM, rate, rate, bytePerSample) + "data" + words(samples) + strings.Repeat("\x60\xa0", samples/2)
	return hockeyWith(t, map[string]string{"index.html": hockeyAnd(t, drawSeldom+phaserGame), "lib/phaser.min.js": string(phaser), "art/tile.png": picture.String(), "art/beep.wav": sound})
}

func TestPartyPhonesPlayAPackageAndStartPhaserWithoutTheLaptop(t *testing.T) {
	p := newParty(t, hockeyWithPhaser(t), "--players", "3", "--set", "goals=0")
	phones := p.joinAsPeers(2)
	all(phones, `s.playing && `+phaserLoaded)
	p.unplug()
	all(phones, ledByAPhone)
	phones[0].do(chromedp.EmulateViewport(1000, 700))
	phones[0].steer(1, true)
	phones[1].await(mallet(1) + `?.y > 150`)

	owner := phones[0]
	owner.until(`s.may.end`)
	owner.command("end", "{}")
	owner.command("choose", "{game: 'gomoku'}")
	all(phones, `s.game === 'gomoku' && !document.querySelector('#client') && (heard = [])`)
	owner.command("choose", "{game: 'hockey'}")
	all(phones, phaserLoaded)
}

func (f *phone) answers() bool {
	ctx, cancel := context.WithTimeout(f.ctx, 500*time.Millisecond)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("true"))
	return err == nil
}

// The phones are the majority, so nothing is confirmed unless their cores go on.
func TestPartyClientsThatHangCostOnlyTheirPages(t *testing.T) {
	const client = `<script>top.postMessage('running', '*'); onmessage = () => setTimeout(() => { console.error('hanging'); for (;;); })</script>`
	p := newParty(t, save(t, t.TempDir(), map[string]string{"index.html": client}), "--players", "3")
	p.browser = withoutIsolation
	phones := p.joinAsPeers(2)
	all(phones, `s.playing && s.game === 'state' && s.players.every((p) => !p.away)`)
	for _, f := range phones {
		f.await(`heard.length && !document.getElementById('client').hidden`)
		_, err := chromedp.Run(f.ctx, chromedp.Evaluate[bool](`!frames[0].postMessage(0, '*')`))
		f.must(err)
	}
	p.awaitLaptop("both clients hang", func(*node.Status) bool {
		return !slices.ContainsFunc(phones, func(f *phone) bool { return !f.logged("hanging") })
	})
	from := p.laptop.State().Tick
	p.laptop.Send(`{"op":"CHAT","text":"still here"}`)
	p.awaitLaptop("its room go on", func(s *node.Status) bool {
		return !s.Fork && s.Playing && s.Tick > from+50 && slices.ContainsFunc(s.Chat, func(line node.Chat) bool { return line.Text == "still here" })
	})
	if slices.ContainsFunc(phones, (*phone).answers) {
		t.Error("a page still answers, so its client has a process of its own")
	}
}

func (f *phone) logged(text string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.console, text)
}
