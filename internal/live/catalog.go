package live

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/plain"
	"github.com/understudy/understudy/internal/room"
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

// Games lists the names that Choice.Game may have.
func (n *Node) Games() []string {
	var names []string
	for _, t := range n.cfg.Games {
		names = append(names, t.Name)
	}
	if n.cfg.Modules != nil {
		names = append(names, n.cfg.Modules.Names()...)
	}
	return names
}

// Game returns a game by its name or its module's path. It may block to compile one.
func (n *Node) Game(name string) (*games.Type, room.GameRef, error) {
	for _, t := range n.cfg.Games {
		if strings.EqualFold(t.Name, name) {
			return t, room.GameRef{Name: t.Name, Rules: t.Rules}, nil
		}
	}
	modules := n.cfg.Modules
	if modules == nil || !strings.HasSuffix(strings.ToLower(name), ".wasm") && !slices.Contains(modules.Names(), name) {
		return nil, room.GameRef{}, errorf("game", "unknown game %q; use %s or a .wasm file", name, strings.Join(n.Games(), ", "))
	}
	t, digest, err := modules.Open(name)
	if err != nil {
		return nil, room.GameRef{}, err
	}
	return t, room.GameRef{Name: t.Name, Rules: t.Rules, Digest: digest}, nil
}

// find is the room.Catalog.
func (n *Node) find(ref room.GameRef) (*games.Type, error) {
	name := plain.Text(ref.Name)
	if ref.Digest != "" {
		if n.cfg.Modules == nil {
			return nil, fmt.Errorf("the room plays the module %s, and this program loads no modules", name)
		}
		if t := n.cfg.Modules.Find(ref.Digest); t != nil {
			return t, nil
		}
		return nil, room.ErrNoModule
	}
	i := slices.IndexFunc(n.cfg.Games, func(t *games.Type) bool { return t.Name == ref.Name })
	if i < 0 {
		return nil, fmt.Errorf("the room plays the unknown game %s; run the same program as its host", name)
	}
	if t := n.cfg.Games[i]; t.Rules != ref.Rules {
		return nil, fmt.Errorf("the room plays version %d of %s's rules and this peer has version %d; run the same release", ref.Rules, name, t.Rules)
	}
	return n.cfg.Games[i], nil
}

// plan checks a choice, down to starting a match of it.
func (n *Node) plan(c Choice) (room.Plan, error) {
	t, ref, err := n.Game(c.Game)
	if err != nil {
		return room.Plan{}, err
	}
	most := min(t.MaxSeats, room.MaxSeats)
	plan := room.Plan{
		Game: ref, Seed: random64(), MinSeats: max(t.MinSeats, 1), Seats: c.Players, Bots: c.Bots,
		DropIn: t.DropIn, AwaitAll: c.Players != 0,
	}
	if plan.Seats == 0 {
		plan.Seats = most
	}
	switch {
	case plan.Seats < plan.MinSeats || plan.Seats > most:
		return plan, errorf("option", "%s cannot have %d players; use --players from %d to %d", t.Name, c.Players, plan.MinSeats, most)
	case c.Bots < 0 || c.Bots > plan.Seats:
		return plan, errorf("option", "%d bots do not fit; use --bots from 0 to %d", c.Bots, plan.Seats)
	case c.Bots > 0 && t.NewBot == nil:
		return plan, errorf("option", "%s has no built-in bot; leave out --bots", t.Name)
	case len(t.Options) > room.MaxOptions:
		return plan, errorf("game", "%s has more than %d options", t.Name, room.MaxOptions)
	}
	given := map[string]string{}
	for name, value := range c.Options {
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
