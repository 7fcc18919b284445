package seat

import (
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/secrets"
)

func TestTheOfferOfANewDealDisplacesNoneOfTheGamesChoices(t *testing.T) {
	view := games.View{Form: &games.Form{Groups: []games.Group{{Items: []games.Item{{Label: "Pass"}}}}}}
	tellStanding(&view, &secrets.Standing{MayDeal: true})
	if items := view.Form.Items(); len(items) != 2 || items[1].Send.Op != room.OpNewDeal {
		t.Errorf("the items are %+v", items)
	}
}
