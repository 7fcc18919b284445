package abi

import (
	"cmp"

	"github.com/understudy/understudy/games"
)

// A Guest answers the host's calls for one instance of a Go module, which holds
// one match or one bot.
type Guest struct {
	Type   *games.Type
	setup  games.Setup
	game   games.Game
	fault  error // of the last Step or Save
	bot    games.Bot
	out    games.Output
	answer games.Writer
}

// Answer returns bytes that are valid until the next call.
func (g *Guest) Answer(call Call, request []byte) []byte {
	r, w := &games.Reader{Data: request}, &g.answer
	*w = games.Writer{Data: w.Data[:0]}
	switch call {
	case Describe:
		PutType(w, g.Type)
	case New:
		var err error
		g.setup = GetSetup(&games.Reader{Data: request}) // The game may change its own copy.
		g.game, err = g.Type.New(GetSetup(r))
		_, observes := g.game.(games.Observer)
		_, rewinds := g.game.(games.Rewinder)
		putError(w, err)
		w.Byte(bit(observes, Observes) | bit(rewinds, Rewinds) | Audits)
	case Step:
		g.out = games.Output{Messages: g.out.Messages[:0]}
		g.game.Step(GetInputs(r), &g.out)
		PutOutput(w, &g.out)
		g.fault = w.Err()
	case View:
		view := g.game.View(r.Int())
		PutView(w, &view)
	case Save:
		g.game.Save(w)
		g.fault = cmp.Or(w.Err(), g.fault)
	case Load:
		r.Data = append([]byte(nil), request...) // A game may keep what it reads.
		putError(w, g.game.Load(r))
		g.fault = nil
	case Observe:
		PutPackets(w, g.game.(games.Observer).Observe(r.Int()))
	case Mark:
		g.game.(games.Rewinder).Mark()
	case Rewind:
		g.game.(games.Rewinder).Rewind()
	case Hash:
		w.Uint64(g.game.(games.Rewinder).Hash())
	case NewBot:
		g.bot = g.Type.NewBot(r.Int(), r.Uint64())
	case Act:
		PutPackets(w, g.bot.Act(GetPackets(r)))
	case Spaces:
		setup := GetSetup(r)
		PutSpaces(w, g.Type.Spaces(setup.Options, len(setup.Players)))
	case Perceive:
		seat := r.Int()
		p := games.Percept{Array: make([]byte, r.Int()), Mask: make([]byte, r.Int())}
		g.game.(games.Perceiver).Perceive(seat, &p)
		PutPercept(w, &p)
	case Orders:
		PutOrders(w, g.game.(games.Keeper).TakeOrders())
	case Know:
		g.game.(games.Keeper).Know(GetKnown(r))
	case Fault:
		putError(w, g.fault)
	case Audit:
		field := Unsaved(g.Type, g.setup, g.game)
		w.Text(field[:min(len(field), maxName)])
	default:
		g.answerForRegion(call, r, w)
	}
	return w.Data
}

// Sections answers SectionsExport, with bytes that are valid until the next call.
func (g *Guest) Sections() []byte {
	g.answer.Data = g.answer.Data[:0]
	PutSections(&g.answer, g.Type)
	return g.answer.Data
}

func putError(w *games.Writer, err error) {
	if err == nil {
		w.Text("")
	} else {
		w.Text(cmp.Or(err.Error(), "failed"))
	}
}

// GetError reads the text that starts the answers to New, Load, Fault and Audit: empty for success.
func GetError(r *games.Reader) string { return r.Text(maxText) }
