package browser

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/session"
)

// The other three doors are in TestOneEveningIsToldAlikeThroughEveryDoor, of the C library.
func TestAPagesCoreTellsTheSameEvening(t *testing.T) {
	p := partyInPlay(t, 2)
	program, err := session.Open(p.now, p.laptop.carrier, setup.Catalog{}, session.Options{})
	p.must(err)
	program.TakeEvents(nil)
	p.phones[0].told = nil
	var told []byte
	for _, line := range []string{`{"op":"CHAT","text":"good luck"}`, `{"op":"END"}`, `{"op":"READY"}`, `{"op":"CHAT","text":"good night"}`} {
		c, err := session.Parse([]byte(line))
		p.must(err)
		_, err = program.Do(p.now, c)
		p.must(err)
		p.run(time.Second)
		for _, f := range p.phones {
			f.command(`{"op":"READY"}`)
		}
		for program.Due(p.now) {
			told = program.TakeEvents(told)
		}
	}
	evening := regexp.MustCompile(`(?m)^\{"event":"(chat|match_started|match_ended)".*`)
	want, got := evening.FindAllString(string(told), -1), evening.FindAllString(string(p.phones[0].told), -1)
	if len(want) != 4 || !slices.Equal(got, want) {
		t.Errorf("the page is told\n%s\nand a program\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
