package env

import (
	"encoding/json"
	"strconv"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/session"
)

func (s *server) describeSpec() []byte {
	spec := struct {
		Game     string        `json:"game"`
		Rules    int           `json:"rules"`
		Options  games.Options `json:"options"`
		Players  int           `json:"players"`
		Bots     int           `json:"bots"`
		RealTime bool          `json:"real_time"`
		*contestant.SpacesJSON
	}{Game: s.Type.Name, Rules: s.Type.Rules, Options: s.Options, Players: s.Players, Bots: s.Bots, RealTime: s.Type.RealTime}
	if s.percept != nil {
		spec.SpacesJSON = contestant.DescribeSpaces(s.spaces)
	}
	return session.AppendObject(nil, "spec", spec)
}

// describe writes the state event. It is by hand, since its speed is the speed of training.
func (s *server) describe(e *episode, arrays, stepped bool) []byte {
	line := strconv.AppendInt(append(s.answer[:0], `{"event":"state","tick":`...), int64(e.Tick), 10)
	line = strconv.AppendBool(append(line, `,"done":`...), e.Over())
	// bySeat adds a field that has a value for each of the caller's seats.
	bySeat := func(name string, value func(seat int) []byte) {
		line = append(append(append(line, `,"`...), name...), `":[`...)
		for seat := range e.seats {
			if seat > 0 {
				line = append(line, ',')
			}
			line = value(seat)
		}
		line = append(line, ']')
	}
	bySeat("observations", func(seat int) []byte { return contestant.AppendPackets(line, s.Type.Outputs, e.Observe(seat)) })
	bySeat("messages", func(seat int) []byte { return contestant.AppendPackets(line, s.Type.Outputs, e.messagesTo(seat)) })
	if r := e.Result; r != nil {
		result, _ := json.Marshal(map[string]any{"places": r.Places, "scores": r.Scores, "reason": r.Reason})
		line = append(append(line, `,"result":`...), result...)
	}
	if stepped {
		bySeat("rewards", func(seat int) []byte { return strconv.AppendInt(line, int64(e.seats[seat].reward), 10) })
		bySeat("terminated", func(seat int) []byte { return strconv.AppendBool(line, e.seats[seat].terminated) })
		bySeat("truncated", func(seat int) []byte { return strconv.AppendBool(line, e.seats[seat].truncated) })
	}
	if arrays {
		perceive := func(seat int) *games.Percept {
			e.Perceive(seat, s.percept)
			return s.percept
		}
		bySeat("arrays", func(seat int) []byte { return appendNumbers(line, perceive(seat).Array) })
		bySeat("masks", func(seat int) []byte { return appendNumbers(line, perceive(seat).Mask) })
	}
	s.answer = append(line, "}\n"...)
	return s.answer
}

func (e *episode) messagesTo(seat int) (packets []games.Packet) {
	for _, m := range e.Messages {
		if m.Seat == seat || m.Seat == games.Everyone {
			packets = append(packets, m.Packet)
		}
	}
	return packets
}

func appendNumbers(line, numbers []byte) []byte {
	line = append(line, '[')
	for i, n := range numbers {
		if i > 0 {
			line = append(line, ',')
		}
		line = strconv.AppendUint(line, uint64(n), 10)
	}
	return append(line, ']')
}
