package live

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
)

// The core's types that appear in this package's signatures.
type (
	Choice      = setup.Choice
	HostOptions = setup.HostOptions
	Modules     = setup.Modules
	Player      = setup.Player
	Progress    = setup.Progress

	ChatLine = seat.ChatLine
	Event    = seat.Event
	Kind     = seat.Kind
	Status   = seat.Status
)

// The core's constants for those types.
const (
	DefaultGrace = setup.DefaultGrace
	DefaultHold  = setup.DefaultHold
	NoHold       = setup.NoHold

	KindFrame     = seat.KindFrame
	KindConfirmed = seat.KindConfirmed
	KindGame      = seat.KindGame
	KindReset     = seat.KindReset
	KindError     = seat.KindError
)

// A Catalog is a setup.Catalog that draws its own seeds.
type Catalog struct{ setup.Catalog }

// NewCatalog returns the catalog of linked games and, unless nil, modules.
func NewCatalog(linked []*games.Type, modules Modules) Catalog {
	return Catalog{setup.Catalog{Linked: linked, Modules: modules}}
}

// Plan checks a choice, down to starting a match of it.
func (c Catalog) Plan(choice Choice) (room.Plan, error) { return c.Catalog.Plan(choice, random64()) }
