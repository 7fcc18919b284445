package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
)

// A Replay is a recorded match.
type Replay struct {
	Header
	// State is the game at FirstTick, or nil if Setup makes that.
	State []byte
	// Steps has the ticks that had inputs, in order.
	Steps []Step
	// LastTick is how many ticks have been played at the end.
	LastTick int
	// End is nil if the file stops short.
	End *End
	// Damage, unless nil, says where a file stops making sense. What comes before is good.
	Damage error
	// Void: it was played in a fork that has yielded.
	Void bool

	seams    []seam
	checks   []check
	arrivals []arrival
	inputs   inputCoder
}

// A Step is the inputs that bring a game to Tick.
type Step struct {
	Tick   int
	Inputs []games.Input
}

type check struct {
	tick int
	hash uint64
}

var errCut = errors.New("cut short")

// Open reads a file. One that is cut short or damaged past its header is no error: see End and Damage.
func Open(path string) (*Replay, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	r, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	r.Void = strings.HasSuffix(path, VoidExtension)
	return r, nil
}

// OpenHeader reads only the start of a file. The header is empty if that is damaged.
func OpenHeader(path string) (header Header, err error) {
	file, err := os.Open(path)
	if err != nil {
		return header, err
	}
	defer file.Close()
	for start, body := []byte(nil), []byte(nil); len(start) < maxFileBytes; {
		more, err := io.ReadAll(io.LimitReader(file, int64(len(start)+4096)))
		if len(more) == 0 || err != nil {
			return header, err
		}
		start = append(start, more...)
		_, rest, _ := bytes.Cut(start, []byte("\n"))
		if body, err = (&blocks{rest: rest}).next(); !errors.Is(err, errCut) {
			_ = json.Unmarshal(bytes.TrimPrefix(body, []byte{kindHeader}), &header)
			break
		}
	}
	return header, nil
}

// Parse is Open for bytes, which the replay keeps. Its errors follow a file's name.
func Parse(data []byte) (*Replay, error) {
	rest, isReplay := bytes.CutPrefix(data, []byte(magic))
	number, rest, _ := bytes.Cut(rest, []byte("\n"))
	version, _ := strconv.Atoi(string(number))
	switch {
	case !isReplay:
		return nil, errors.New("is not a replay; they are in replays/ in the data folder")
	case len(data) > maxFileBytes:
		return nil, fmt.Errorf("is over the limit of %d MB for a replay", maxFileBytes>>20)
	case version > steppedVersion:
		return nil, fmt.Errorf("is in version %d of the replay format, and this program reads %d; upgrade it", version, steppedVersion)
	case version < plainVersion || string(number) != strconv.Itoa(version):
		return nil, errors.New("is damaged in its first line; use another peer's copy")
	}
	r, blocks := &Replay{inputs: newInputCoder(version == steppedVersion)}, blocks{rest: rest}
	for first := true; first || len(blocks.rest) > 0; first = false {
		at := len(data) - len(blocks.rest)
		body, err := blocks.next()
		if err == nil {
			err = r.add(body, first)
		}
		if errors.Is(err, errCut) && r.End == nil {
			if len(body) > 0 && body[0] == kindTicks && len(r.checks) > 0 {
				r.addRuns(&games.Reader{Data: body[1:]})
			}
			break
		}
		if err != nil {
			r.Damage = fmt.Errorf("is damaged at byte %d, after tick %d; use another peer's copy", at, r.LastTick)
			break
		}
	}
	switch {
	case len(r.checks) > 0:
		return r, nil
	case r.Damage != nil:
		return nil, r.Damage
	}
	return nil, errors.New("is cut short before its first tick; use another peer's copy")
}

type blocks struct {
	rest []byte
	sum  uint32
}

// next returns a body or, with errCut, as much of it as there is.
func (b *blocks) next() ([]byte, error) {
	// After a power cut, some file systems leave zeros where the last writes were.
	if len(b.rest) < blockLead || len(bytes.TrimLeft(b.rest, "\x00")) == 0 {
		return nil, errCut
	}
	size, rest := int64(binary.LittleEndian.Uint32(b.rest)), b.rest[blockLead:]
	if size == 0 || crc32.Checksum(b.rest[:4], castagnoli) != binary.LittleEndian.Uint32(b.rest[4:]) {
		return nil, games.ErrMalformed
	}
	if int64(len(rest)) < size+blockTail {
		return rest[:min(size, int64(len(rest)))], errCut
	}
	if b.sum = crc32.Update(b.sum, castagnoli, rest[:size]); b.sum != binary.LittleEndian.Uint32(rest[size:]) {
		return nil, games.ErrMalformed
	}
	b.rest = rest[size+blockTail:]
	return rest[:size], nil
}

func (r *Replay) add(body []byte, first bool) error {
	switch kind, data := body[0], body[1:]; {
	case first != (kind == kindHeader) || r.End != nil:
	case kind == kindHeader:
		if json.Unmarshal(data, &r.Header) == nil && r.headerIsSound() {
			r.LastTick = r.FirstTick
			return nil
		}
	case kind == kindState && len(r.checks) == 0:
		r.State = data
		return nil
	case kind == kindTicks:
		runs := games.Reader{Data: data}
		if r.addRuns(&runs); runs.Err() == nil && len(runs.Data) == 8 {
			r.checks = append(r.checks, check{r.LastTick, binary.LittleEndian.Uint64(runs.Data)})
			return nil
		}
	case kind == kindEnd:
		if end := new(End); json.Unmarshal(data, end) == nil {
			r.End = end
			return nil
		}
	}
	return games.ErrMalformed
}

func (r *Replay) headerIsSound() bool {
	fitsVersion := r.inputs.stepped == (r.Rate != 0)
	return fitsVersion && len(r.Players) <= maxSeats && r.FirstTick >= 0 && r.FirstTick <= maxFirstTick
}

// addRuns takes every whole run.
func (r *Replay) addRuns(runs *games.Reader) {
	for left := uint64(idleTicks); ; {
		ticks := runs.Uint64()
		if ticks == 0 {
			return
		}
		inputs := make([]games.Input, runs.Count(maxInputs))
		for i := range inputs {
			inputs[i] = r.inputs.get(runs, len(r.Players))
		}
		if runs.Err() != nil || ticks > left {
			runs.Fail()
			return
		}
		left, r.LastTick = left-ticks, r.LastTick+int(ticks)
		if len(inputs) > 0 {
			r.Steps = append(r.Steps, Step{r.LastTick, inputs})
			r.noteArrivals(r.Steps[len(r.Steps)-1])
		}
	}
}
