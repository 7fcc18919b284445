package relic

import (
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
)

func TestTiesShareTheirNumberInThePanel(t *testing.T) {
	options, _ := Type().Resolve(map[string]string{"objects": "10"})
	g, err := Type().New(games.Setup{Players: []string{"a", "b", "c"}, Options: options})
	if err != nil {
		t.Fatal(err)
	}
	g.(*game).players[0].score, g.(*game).players[2].score = 5, 5
	var places []string
	for _, line := range g.View(0).Panel {
		places = append(places, line.Text[:1])
	}
	if got := strings.Join(places, ""); got != "113" {
		t.Errorf("the places are %s", got)
	}
}
