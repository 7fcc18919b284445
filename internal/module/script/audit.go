package script

import (
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
)

// These let package gametest say what is wrong in the author's own terms.

// Unfit names a part of the state that could not be saved, or says why the view failed.
func (g *game) Unfit() string {
	var finding string
	err := g.viewError
	if err == nil {
		err = g.read(&finding, "audit")
	}
	if err != nil {
		return g.lines.explain(err).Error()
	}
	return plain.Text(finding)
}

// Explain names the first part of the state in which another copy differs, and any variable that has changed outside it.
func (g *game) Explain(copy games.Game) string {
	var found struct{ Path, Outside string }
	other, ok := copy.(*game)
	if !ok || other.save() != nil || g.read(&found, "compare", string(other.saved)) != nil {
		return "two copies of the game differ"
	}
	where := "in what they send or show"
	if found.Path != "" {
		where = "at " + found.Path
	}
	if found.Outside != "" {
		return plain.Text(fmt.Sprintf("the variable %s changes, and is not in the state, so a player who joins late differs %s; move it into the state", found.Outside, where))
	}
	return plain.Text(fmt.Sprintf("two copies of the game differ %s; look for something that is kept outside the state, or a view that changes it", where))
}
