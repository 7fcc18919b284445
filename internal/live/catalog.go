package live

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// Modules keeps games that are loaded at run time, by the SHA-256 of their bytes.
type Modules interface {
	// Names lists the modules that can be hosted by name.
	Names() []string
	// Open readies a module, by one of Names or by a file's path. It may block.
	Open(nameOrPath string) (gameType *games.Type, digest string, err error)
	// Find returns a module that is ready, or nil. It never blocks.
	Find(digest string) *games.Type
	// Load readies a stored module, and reports whether there is one. It may block.
	Load(digest string) (bool, error)
	// Add checks, stores and readies a module that was fetched. It may block.
	Add(digest string, module []byte) error
	// Bytes returns a module that is ready, or nil.
	Bytes(digest string) []byte
}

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
}

// A Catalog is the games that this program can play.
type Catalog struct {
	Linked []*games.Type
	// Modules may be nil.
	Modules Modules
}

// Games lists the names that Choice.Game may have.
func (c Catalog) Games() []string {
	var names []string
	for _, t := range c.Linked {
		names = append(names, t.Name)
	}
	if c.Modules != nil {
		for _, name := range c.Modules.Names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Game returns a game by its name or its module's path. It may block to compile one.
func (c Catalog) Game(name string) (*games.Type, room.GameRef, error) {
	for _, t := range c.Linked {
		if strings.EqualFold(t.Name, name) {
			return t, room.GameRef{Name: t.Name, Rules: t.Rules}, nil
		}
	}
	modules := c.Modules
	if modules == nil || !strings.HasSuffix(strings.ToLower(name), ".wasm") && !slices.Contains(modules.Names(), strings.ToLower(name)) {
		return nil, room.GameRef{}, errorf("game", "unknown game %q; use %s or a .wasm file", name, strings.Join(c.Games(), ", "))
	}
	t, digest, err := modules.Open(name)
	if err != nil {
		return nil, room.GameRef{}, errorf("game", "%v", err)
	}
	return t, room.GameRef{Name: t.Name, Rules: t.Rules, Digest: digest}, nil
}

// Find is the room.Catalog. It never blocks, so a module must be ready.
func (c Catalog) Find(ref room.GameRef) (*games.Type, error) {
	name := plain.Text(ref.Name)
	if ref.Digest != "" {
		if c.Modules == nil {
			return nil, fmt.Errorf("the room plays the module %s, and this program loads no modules", name)
		}
		if t := c.Modules.Find(ref.Digest); t != nil {
			return t, nil
		}
		return nil, room.ErrNoModule
	}
	i := slices.IndexFunc(c.Linked, func(t *games.Type) bool { return t.Name == ref.Name })
	if i < 0 {
		return nil, fmt.Errorf("the room plays the unknown game %s; run the same program as its host", name)
	}
	if t := c.Linked[i]; t.Rules != ref.Rules {
		return nil, fmt.Errorf("the room plays version %d of %s's rules and this peer has version %d; run the same release", ref.Rules, name, t.Rules)
	}
	return c.Linked[i], nil
}

// Recorded finds the game of a replay or a saved match. It may block to compile a module.
func (c Catalog) Recorded(ref room.GameRef) (*games.Type, error) {
	name := plain.Text(ref.Name)
	if ref.Digest != "" && c.Modules != nil {
		if _, err := c.Modules.Load(ref.Digest); err != nil {
			return nil, err
		}
	}
	t, err := c.Find(ref)
	i := slices.IndexFunc(c.Linked, func(t *games.Type) bool { return t.Name == ref.Name })
	switch {
	case err == nil:
		return t, nil
	case ref.Digest != "":
		return nil, fmt.Errorf("it was played with a module of %s that is not in the data folder; use the --data-dir of a peer that played it", name)
	case i < 0:
		return nil, fmt.Errorf("it is of the unknown game %s; use the program that recorded it", name)
	}
	return nil, fmt.Errorf("it was played under version %d of %s's rules and this program has version %d; use the release that recorded it", ref.Rules, name, c.Linked[i].Rules)
}

// Plan checks a choice, down to starting a match of it.
func (c Catalog) Plan(choice Choice) (room.Plan, error) {
	t, ref, err := c.Game(choice.Game)
	if err != nil {
		return room.Plan{}, err
	}
	most := min(t.MaxSeats, room.MaxSeats)
	plan := room.Plan{
		Game: ref, Seed: random64(), MinSeats: max(t.MinSeats, 1), Seats: choice.Players, Bots: choice.Bots,
		DropIn: t.DropIn, AwaitAll: choice.Players != 0,
	}
	if plan.Seats == 0 {
		plan.Seats = most
	}
	switch {
	case plan.MinSeats == most && plan.Seats != most:
		return plan, errorf("option", "%s cannot have %d players; use --players %d", t.Name, choice.Players, most)
	case plan.Seats < plan.MinSeats || plan.Seats > most:
		return plan, errorf("option", "%s cannot have %d players; use --players from %d to %d", t.Name, choice.Players, plan.MinSeats, most)
	case choice.Bots < 0 || choice.Bots > plan.Seats:
		return plan, errorf("option", "%d bots do not fit; use --bots from 0 to %d", choice.Bots, plan.Seats)
	case choice.Bots > 0 && t.NewBot == nil:
		return plan, errorf("option", "%s has no built-in bot; leave out --bots", t.Name)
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
	_, err = t.New(games.Setup{Players: players, Options: plan.Options, Seed: plan.Seed})
	return err
}
