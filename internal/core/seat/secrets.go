package seat

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/secrets"
)

// standingIn returns nil for a game with no secrets.
func standingIn(game games.Game, place int) *secrets.Standing {
	d := secrets.Of(game)
	if d == nil {
		return nil
	}
	standing := d.Standing(place)
	standing.Promise, standing.Waiting = plain.Text(standing.Promise), plain.Text(standing.Waiting)
	for i, asker := range standing.Asking {
		standing.Asking[i].Name = plain.Text(asker.Name)
	}
	return &standing
}

// tellStanding adds to a view which promise holds, what the deal waits for, and what the player can do about that.
func tellStanding(view *games.View, standing *secrets.Standing) {
	if standing == nil {
		return
	}
	form := games.Form{}
	if view.Form != nil {
		form = *view.Form
	}
	var buttons []games.Item
	for _, asker := range standing.Asking {
		buttons = append(buttons, games.Item{Label: "Yes, that is " + asker.Name, Send: games.NewPacket(room.OpVouch, asker.Seat)})
	}
	if standing.MayDeal {
		buttons = append(buttons, games.Item{Label: "Deal again", Note: "if most agree", Send: games.Packet{Op: room.OpNewDeal}})
	}
	if standing.Waiting != "" {
		form.Lines = slices.Concat([]games.Line{{Text: standing.Waiting, Colour: games.Orange}}, form.Lines)
	}
	if len(buttons) > 0 { // They come last, so as not to appear under a finger that was meant for the game.
		form.Groups = append(slices.Clip(form.Groups), games.Group{Items: buttons})
	}
	if view.Form != nil || len(form.Lines)+len(form.Groups) > 0 {
		view.Form = &form
	}
	if standing.Promise != "" {
		view.Panel = append(slices.Clip(view.Panel), games.Line{Text: standing.Promise, Colour: games.Dim})
	}
}

// private is what a feed has been told of the packets that only its own device can make.
type private struct {
	packets []games.Packet
	read    int // the member's count of secrets, then
}

// tellPrivate sends those that are new, whenever the game or the seat's knowledge may have changed.
func (f *Feed) tellPrivate(state *room.State, t *games.Type, applied *room.Applied) {
	read := f.seat.carrier.peer.SecretsRead()
	if applied.Started {
		f.private = private{}
	}
	if !applied.Stepped || !t.HasSecrets || t.RealTime || len(applied.GameInputs)+len(applied.Messages) == 0 && read == f.private.read {
		return
	}
	told := f.private.packets
	f.private = private{privateOf(t, state.Timeline().Confirmed().(games.Observer).Observe(f.place)), read}
	for _, p := range f.private.packets {
		if !slices.ContainsFunc(told, func(old games.Packet) bool { return old.Op == p.Op && slices.Equal(old.Data, p.Data) }) {
			f.pushPacket(KindMessage, t, p)
		}
	}
}

func privateOf(t *games.Type, observation []games.Packet) []games.Packet {
	return slices.DeleteFunc(slices.Clone(observation), func(p games.Packet) bool { return t.Output(p.Op) == nil || !t.Output(p.Op).Private })
}
