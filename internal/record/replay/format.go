// Package replay writes, reads and plays recorded matches. A replay holds a
// game's inputs, not the protocol's frames, so it outlives protocol versions.
//
// A file is the line "understudy-replay 1", or 2 for a game of over 25 steps a
// second, whose inputs differ (see inputs.go). Then come blocks:
//
//	length of the body   4 bytes, little-endian
//	CRC-32C of those     4 bytes
//	body                 a kind, then its data
//	CRC-32C of all the bodies so far
//
//	'H'  the Header, as JSON; first
//	'S'  the game's saved state, if the match was under way
//	'T'  runs of (ticks, inputs of the last of them), a 0, then the game's 8-byte hash
//	'E'  the End, as JSON; last
package replay

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
)

// Extension ends the name of a replay, and VoidExtension that of one from a fork that has yielded.
const Extension, VoidExtension = ".replay", ".void.replay"

const (
	magic = "understudy-replay "

	plainVersion, steppedVersion = 1, 2

	kindHeader, kindState, kindTicks, kindEnd = 'H', 'S', 'T', 'E'

	blockLead, blockTail = 8, 4
	// A block closes after idleTicks, or busyTicks if it has inputs. That is what a crash can lose.
	busyTicks, idleTicks = 10, 50

	maxFileBytes = 128 << 20
	maxSeats     = 256
	maxInputs    = 4096 // in a tick
	maxFirstTick = 1 << 30
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header is what a match starts from.
type Header struct {
	Game  string `json:"game"`
	Rules int    `json:"rules"`
	// Digest is the SHA-256 of the game's module, or empty for a game that is linked in.
	Digest  string        `json:"digest,omitempty"`
	Players []string      `json:"players"`
	Options games.Options `json:"options"`
	Seed    uint64        `json:"seed,string"`
	// Rate is left out of a file of version 1, and is then 0.
	Rate rollback.Rate `json:"rate,omitempty"`
	// PlainDealer says that the match's secrets came from Seed, as in the arena.
	PlainDealer bool `json:"plain_dealer,omitempty"`
	// Earlier is games.Setup.Match.
	Earlier int `json:"earlier_matches"`

	// Match is its id in the results.
	Match string    `json:"match"`
	Room  string    `json:"room"`
	Fork  bool      `json:"fork"`
	Date  time.Time `json:"date"`
	// FirstTick is how many ticks had been played when recording began.
	FirstTick int `json:"first_tick"`
	// Seated has each seat's latest player by then, if that is not Players.
	Seated []string `json:"seated,omitempty"`
}

// Setup returns what makes the game.
func (h *Header) Setup() games.Setup {
	return games.Setup{Players: append([]string{}, h.Players...), Options: h.Options, Seed: h.Seed, Match: h.Earlier}
}

// End says why a recording stops. Places is nil unless the game gave a result.
type End struct {
	Outcome string `json:"outcome"`
	Places  []int  `json:"places,omitempty"`
	Scores  []int  `json:"scores,omitempty"`
}

// A Recorder makes a file's bytes. It does no I/O.
type Recorder struct {
	done []byte
	sum  uint32

	open        games.Writer // the runs of the block in hand
	ticks, idle int          // in that block, and since its last run
	hash        uint64
	inputs      inputCoder
}

// NewRecorder starts a file. state is nil for a match that has taken no step,
// and hash is the game's as it stands.
func NewRecorder(header Header, state []byte, hash uint64) *Recorder {
	version := steppedVersion
	if header.Rate <= rollback.OneStepATick {
		version, header.Rate = plainVersion, 0
	}
	r := &Recorder{done: fmt.Appendf(nil, "%s%d\n", magic, version), hash: hash, inputs: newInputCoder(version == steppedVersion)}
	r.jsonBlock(kindHeader, header)
	if state != nil {
		r.block(kindState, state)
	}
	r.seal()
	return r
}

// Step adds a tick, and the game's hash after it.
func (r *Recorder) Step(inputs []games.Input, hash uint64) {
	r.ticks, r.idle, r.hash = r.ticks+1, r.idle+1, hash
	if len(inputs) > 0 {
		r.run(inputs)
	}
	if r.ticks >= idleTicks || r.ticks >= busyTicks && len(r.open.Data) > 0 {
		r.seal()
	}
}

// Flush closes the block in hand early.
func (r *Recorder) Flush() {
	if r.ticks > 0 {
		r.seal()
	}
}

// Finish ends the file.
func (r *Recorder) Finish(end End) {
	r.Flush()
	r.jsonBlock(kindEnd, end)
}

// Take returns the bytes to append to the file, if there are any.
func (r *Recorder) Take() []byte {
	done := r.done
	r.done = nil
	return done
}

func (r *Recorder) run(inputs []games.Input) {
	w := &r.open
	w.Count(r.idle)
	w.Count(len(inputs))
	for _, in := range inputs {
		r.inputs.put(w, in)
	}
	r.idle = 0
}

func (r *Recorder) seal() {
	if r.idle > 0 {
		r.run(nil)
	}
	r.open.Byte(0)
	r.block(kindTicks, binary.LittleEndian.AppendUint64(r.open.Data, r.hash))
	r.open.Data, r.ticks = r.open.Data[:0], 0
}

func (r *Recorder) jsonBlock(kind byte, value any) {
	data, _ := json.Marshal(value) // It holds nothing that JSON lacks.
	r.block(kind, data)
}

func (r *Recorder) block(kind byte, data []byte) {
	b := binary.LittleEndian.AppendUint32(r.done, uint32(1+len(data)))
	b = binary.LittleEndian.AppendUint32(b, crc32.Checksum(b[len(b)-4:], castagnoli))
	body := len(b)
	b = append(append(b, kind), data...)
	r.sum = crc32.Update(r.sum, castagnoli, b[body:])
	r.done = binary.LittleEndian.AppendUint32(b, r.sum)
}
