package contestant

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/core/opjson"
)

// MaxInputs is the most inputs in one answer.
const MaxInputs = 16

// jsonBot gets an observation on a line, and answers on a line.
type jsonBot struct {
	spec    Spec
	process *subprocess.Process
	game    *games.Type
	spaces  games.Spaces
	started bool
	line    []byte
}

func startJSON(spec Spec, process subprocess.Spec, game *games.Type, seating Seating) (Player, error) {
	b := &jsonBot{spec: spec, game: game}
	seating.Seed %= 1 << 53 // JSON readers may hold numbers as doubles.
	begin := struct {
		Event string `json:"event"`
		Seating
		*SpacesJSON
	}{Event: "begin", Seating: seating}
	if game.Spaces != nil {
		b.spaces = game.Spaces(seating.Options, seating.Seats)
		begin.SpacesJSON = DescribeSpaces(b.spaces)
	}
	var err error
	if b.process, err = subprocess.Start(process); err != nil {
		return nil, err
	}
	line, _ := json.Marshal(begin)
	b.process.Send(time.Now().Add(spec.Start), "\n", string(line))
	return b, nil
}

// AppendPackets adds packets as a JSON list.
func AppendPackets(dst []byte, ops []games.Op, packets []games.Packet) []byte {
	dst = append(dst, '[')
	for i, p := range packets {
		if i > 0 {
			dst = append(dst, ',')
		}
		op := &games.Op{Name: "0x" + strconv.FormatUint(uint64(p.Op), 16)}
		for j := range ops {
			if ops[j].Code == p.Op {
				op = &ops[j]
			}
		}
		dst = append(opjson.Append(append(dst, '{'), op, p.Data), '}')
	}
	return append(dst, ']')
}

// ParseInputs reads a list of inputs, or one alone.
func ParseInputs(ops []games.Op, text []byte) (packets []games.Packet, err error) {
	items := []json.RawMessage{text}
	if len(text) == 0 || text[0] != '{' {
		if items = nil; json.Unmarshal(text, &items) != nil || len(items) > MaxInputs {
			return nil, fmt.Errorf("%.40q is not a JSON list of up to %d inputs", text, MaxInputs)
		}
	}
	for _, item := range items {
		p, err := opjson.Decode(ops, item)
		if err != nil {
			return nil, err
		}
		if len(p.Data) > games.MaxInputBytes {
			return nil, fmt.Errorf("an input is over %d bytes", games.MaxInputBytes)
		}
		packets = append(packets, p)
	}
	return packets, nil
}

func (b *jsonBot) Act(ctx context.Context, r Request) (Answer, error) {
	began, deadline := time.Now(), r.deadline(b.spec.Tolerance)
	if !b.started {
		deadline = deadline.Add(b.spec.Start) // It has no other way to say that it is ready.
	}
	b.line = fmt.Appendf(b.line[:0], `{"event":"observe","tick":%d,"time_left_ms":%d,"packets":`, r.Tick, r.Turn.Milliseconds())
	b.line = AppendPackets(b.line, b.game.Outputs, r.Observation)
	if r.Percept != nil {
		b.line = appendPercept(b.line, r.Percept)
	}
	b.process.Send(deadline, "\n", string(b.line)+"}")
	line, err := b.process.Read(ctx, deadline)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Took: time.Since(began)}
	if !b.started {
		b.started, answer.Took = true, min(answer.Took, r.Turn)
	}
	if answer.Inputs, err = b.parseAnswer(line); err != nil {
		return answer, fmt.Errorf("gave a bad answer: %w", err)
	}
	return answer, nil
}

func (b *jsonBot) Close(last []games.Packet) {
	b.process.Send(time.Now().Add(100*time.Millisecond), "\n", string(AppendPackets([]byte(`{"event":"end","packets":`), b.game.Outputs, last))+"}")
	b.process.Close()
}
