package page

import (
	"encoding/json"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/ui/opjson"
)

// This file serves a game's own client. The page's side is static/client in package web.

const (
	// chunkBytes of a package go in one answer.
	chunkBytes = 256 << 10
	maxBatch   = 16
	maxMail    = 1024
)

// MailKinds are the events that Mail wants. Only ResultKind is the same for everyone.
const (
	ResultKind = seat.KindMatchEnded
	MailKinds  = seat.KindMessage | ResultKind
)

// Clients remembers whether the latest game has a client of its own.
type Clients struct {
	digest string
	has    bool
}

// Has reports whether a game is a package, ready here, with a client.
func (c *Clients) Has(catalog setup.Catalog, digest string) bool {
	if digest != c.digest {
		data := packageOf(catalog, digest)
		if data == nil {
			return false
		}
		c.digest, c.has = digest, bundle.Client(data) != nil
	}
	return c.has
}

func packageOf(catalog setup.Catalog, digest string) []byte {
	if catalog.Modules == nil {
		return nil
	}
	return catalog.Modules.Bytes(digest)
}

// sceneJSON is what a client draws from, in place of a grid.
type sceneJSON struct {
	Digest   string            `json:"digest"`
	Seat     int               `json:"seat"`
	Step     int64             `json:"step"`
	Rate     rollback.Rate     `json:"rate"`
	Fraction float64           `json:"fraction"`
	State    []json.RawMessage `json:"state"`
}

func encodePacket(op *games.Op, data []byte) json.RawMessage {
	return append(opjson.Append([]byte{'{'}, op, data), '}')
}

// EncodeScene is EncodeView for a game with its own client. The page still shows the view's words.
func EncodeScene(s seat.Scene) []byte {
	own := sceneJSON{Digest: s.Digest, Seat: s.Seat, Step: s.Step, Rate: rollback.RateOf(s.Type), Fraction: s.Fraction, State: []json.RawMessage{}}
	if observer, ok := s.Game.(games.Observer); ok {
		for _, p := range observer.Observe(s.Seat) {
			if op := s.Type.Output(p.Op); op != nil {
				own.State = append(own.State, encodePacket(op, p.Data))
			}
		}
	}
	view := s.View()
	if s.Type.HasObjects {
		view.Status = "" // It only says that something else draws the game.
	}
	return encodeView(&games.View{Status: view.Status, Panel: view.Panel, Cues: view.Cues}, s.Match, &own)
}

// Mail holds a seat's confirmed messages and results until the page's next state.
type Mail struct{ events []seat.Event }

// Add keeps the newest events of MailKinds.
func (m *Mail) Add(e seat.Event) {
	if e.Kind&MailKinds != 0 {
		m.events = append(m.events[max(len(m.events)-maxMail+1, 0):], e)
	}
}

// A Letter is a message or a result.
type Letter struct {
	Message json.RawMessage `json:"message,omitempty"`
	Result  *resultJSON     `json:"result,omitempty"`
}

type resultJSON struct {
	Outcome string `json:"outcome"`
	Places  []int  `json:"places"`
	Scores  []int  `json:"scores"`
}

// Take empties the mail, and returns it if there is a client to read it.
func (m *Mail) Take(wanted bool) []Letter {
	events := m.events
	m.events = nil
	if !wanted {
		return nil
	}
	return Each(events, func(e seat.Event) Letter {
		if e.Kind == seat.KindMessage {
			return Letter{Message: encodePacket(e.Op, e.Data)}
		}
		result := &resultJSON{Outcome: e.Match.Outcome}
		if given := e.Match.Result; given != nil {
			result.Places, result.Scores = given.Places, given.Scores
		}
		return Letter{Result: result}
	})
}

type filesJSON struct {
	Files      []bundle.File `json:"files"`
	ChunkBytes int           `json:"chunk_bytes"`
	Analogue   []string      `json:"analogue"`
}

// ReadClient answers "files" with a client's list of them, and "chunk" with a numbered part of its zip.
func ReadClient(catalog setup.Catalog, command string, args Arguments) (any, error) {
	data := packageOf(catalog, args.Digest)
	switch {
	case !bundle.Is(data):
		return nil, Refusal("game", "this peer has no such package")
	case command == "chunk" && (args.Chunk < 0 || args.Chunk > len(data)/chunkBytes):
		return nil, ErrGarbled
	case command == "chunk":
		rest := data[args.Chunk*chunkBytes:]
		return rest[:min(len(rest), chunkBytes)], nil
	}
	answer := filesJSON{Files: bundle.Client(data), ChunkBytes: chunkBytes, Analogue: []string{}}
	for _, op := range catalog.Modules.Find(args.Digest).Inputs {
		if op.Analogue {
			answer.Analogue = append(answer.Analogue, op.Name)
		}
	}
	return answer, nil
}

// moveBatch sends a client's inputs. They can be only the game's, and never the room's commands.
func moveBatch(s Seat, inputs []json.RawMessage) error {
	if len(inputs) > maxBatch {
		return ErrGarbled
	}
	ops := slices.DeleteFunc(s.Ops(), func(op games.Op) bool { return op.Code < games.FirstOpcode })
	var mistake error
	var packets []games.Packet
	for _, input := range inputs {
		if p, err := opjson.Decode(ops, input); err == nil {
			packets = append(packets, p)
		} else {
			mistake = Refusal("input", "the game's client sent a bad input: "+err.Error())
		}
	}
	if err := move(s, packets); err != nil {
		return err
	}
	return mistake
}
