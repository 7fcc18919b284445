package setup

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

// Choice is what a room should play.
type Choice struct {
	// Game is a name, or the path of a module.
	Game string
	// Options are the game's, and "seed".
	Options map[string]string
	// Players is the number of seats. Default: the game's most.
	Players int
	// Bots is how many seats the built-in AI takes.
	Bots int
	// Regions, unless "", makes it a world of COLUMNSxROWS regions, each with so many Players.
	Regions string
}

// Plan checks a choice, down to starting a match of it. seed is for a choice
// that names none.
func (c Catalog) Plan(choice Choice, seed uint64) (room.Plan, error) {
	t, ref, err := c.Game(choice.Game)
	if err != nil {
		return room.Plan{}, err
	}
	if err := t.CheckPlay(); err != nil {
		return room.Plan{}, errorf("game", "%s cannot be played: %v", t.Name, err)
	}
	most := min(t.MaxSeats, room.MaxSeats)
	plan := room.Plan{
		Game: ref, Seed: seed, MinSeats: max(t.MinSeats, 1), Seats: choice.Players, Bots: choice.Bots,
		Teams: t.Teams, DropIn: t.DropIn, AwaitAll: choice.Players != 0,
		NoLobby: t.HasObjects && ref.Digest == "",
	}
	if choice.Regions != "" {
		if err := planWorld(t, choice.Regions, &plan); err != nil {
			return plan, err
		}
	}
	if plan.Seats == 0 {
		plan.Seats = most
	}
	switch {
	case plan.MinSeats == most && plan.Seats != most:
		return plan, Refuse("players", strconv.Itoa(most), "%s cannot have %d players", t.Name, choice.Players)
	case plan.Seats < plan.MinSeats || plan.Seats > most:
		return plan, Refuse("players", Between(plan.MinSeats, most), "%s cannot have %d players", t.Name, choice.Players)
	case choice.Bots < 0 || choice.Bots > plan.Seats:
		return plan, Refuse("bots", Between(0, plan.Seats), "%d bots do not fit", choice.Bots)
	case choice.Bots > 0 && t.NewBot == nil:
		return plan, Refuse("bots", "", "%s has no built-in bot", t.Name)
	case len(t.Options) > room.MaxOptions:
		return plan, errorf("game", "%s has more than %d options", t.Name, room.MaxOptions)
	}
	given := map[string]string{}
	for name, value := range choice.Options {
		if !strings.EqualFold(strings.TrimSpace(name), "seed") {
			given[name] = value
		} else if plan.Seed, err = strconv.ParseUint(strings.TrimSpace(value), 10, 64); err != nil {
			return plan, errorf("option", "option seed cannot be %q; use a whole number from 0", value)
		}
	}
	if plan.Options, err = t.Resolve(given); err == nil {
		err = tryMatch(t, plan)
	}
	if err != nil {
		return plan, errorf("option", "%v", err)
	}
	return plan, nil
}

// RegionSeats is how many players a region holds, unless its host says.
const RegionSeats = 64

func planWorld(t *games.Type, regions string, plan *room.Plan) error {
	shape, err := games.ParseRegions(regions)
	switch {
	case err != nil:
		return errorf("option", "%v", err)
	case !t.Regional || !t.RealTime || !t.DropIn || !t.KnowsPlayers || t.HasSecrets:
		return errorf("game", "%s cannot be played as a world of regions; leave them out, or play relic", t.Name)
	case plan.Seats == 0:
		plan.Seats = min(t.MaxSeats, RegionSeats)
	}
	plan.Game.Regions = shape.String()
	return nil
}

func tryMatch(t *games.Type, plan room.Plan) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s failed to start: %v", t.Name, fault)
		}
	}()
	players := make([]string, plan.Seats)
	for i := range plan.MinSeats {
		players[i] = "player"
	}
	options := maps.Clone(plan.Options)
	if plan.Game.Regions != "" {
		clear(players)
		options[games.RegionsOption] = plan.Game.Regions
	}
	_, err = t.New(games.Setup{Players: players, Options: options, Seed: plan.Seed})
	return err
}

// soloSeats is the size of a match against bots.
const soloSeats = 4

// AgainstBots returns the choice in which bots fill every seat but one, so that
// the match starts at once.
func (c Catalog) AgainstBots(game string) (Choice, error) {
	t, _, err := c.Game(game)
	if err != nil {
		return Choice{}, err
	}
	if t.NewBot == nil {
		return Choice{}, errorf("game", "%s has no built-in bot; host a room for it", t.Name)
	}
	seats := max(min(t.MaxSeats, soloSeats), t.MinSeats)
	return Choice{Game: game, Players: seats, Bots: seats - 1}, nil
}

// SavedPlan adds what a save leaves to its game.
func (c Catalog) SavedPlan(plan room.Plan) (room.Plan, error) {
	t, err := c.Recorded(plan.Game)
	if err != nil {
		return plan, err
	}
	plan.Teams = t.Teams
	if stored, ok := c.Modules.(storedModules); ok && plan.Game.Digest != "" {
		plan.Game.Digest, err = stored.Resend(plan.Game.Digest)
	}
	return plan, err
}
