package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/seat"
)

type fields = map[string]any

// AppendEvent adds an event's line, if it has one.
func AppendEvent(dst []byte, event seat.Event) []byte {
	switch e := event.(type) {
	case seat.Roles:
		return AppendObject(dst, "roles", e)
	case seat.Chat:
		return AppendObject(dst, "chat", e)
	case seat.Crossed:
		return AppendObject(dst, "region", e)
	case seat.Knock:
		return AppendObject(dst, "knock", e)
	case seat.Reset:
		return AppendObject(dst, "reset", e)
	case seat.Problem:
		return AppendObject(dst, "error", e)
	case seat.CutOff:
		return AppendObject(dst, "cut_off", fields{"fork_in_ms": e.ForkIn.Milliseconds()})
	case seat.Reconnected:
		return AppendObject(dst, "reconnected", e)
	case seat.MatchStarted:
		return AppendObject(dst, "match_started", e)
	case seat.MatchEnded:
		result := cmp.Or(e.Result, &games.Result{})
		return AppendObject(dst, "match_ended", fields{
			"match": e.Match, "outcome": e.Outcome, "unrated": e.Unrated, "places": list(result.Places), "scores": list(result.Scores),
		})
	// The rest come on every tick, and so are written by hand.
	case seat.Frame:
		dst = opjson.AppendString(append(appendTick(dst, "frame", e.Tick), `,"from":`...), e.From)
	case seat.Message:
		dst = appendMessage(append(dst, `{"event":"game",`...), e)
	case seat.Confirmed:
		dst = appendConfirmed(dst, e)
	default:
		return dst
	}
	return append(dst, "}\n"...)
}

func appendConfirmed(dst []byte, e seat.Confirmed) []byte {
	dst = fmt.Appendf(appendTick(dst, "confirmed", e.Tick), `,"hash":"%016x","inputs":[`, e.Hash)
	for i, in := range e.Inputs {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = opjson.AppendString(append(dst, `{"peer":`...), in.Peer)
		dst = appendMessage(append(dst, ','), in.Message)
		dst = append(strconv.AppendInt(append(dst, `,"from_seat":`...), int64(in.Seat), 10), '}')
	}
	return append(dst, ']')
}

func appendMessage(dst []byte, m seat.Message) []byte {
	return opjson.Append(dst, &games.Op{Name: m.Name, Fields: m.Fields}, m.Data)
}

// encodePacket returns one of ops as an object, or nil for no packet.
func encodePacket(ops []games.Op, p games.Packet) json.RawMessage {
	if p.Op == 0 {
		return nil
	}
	return append(appendMessage([]byte("{"), seat.Describe(ops, p)), '}')
}

func appendTick(dst []byte, event string, tick uint32) []byte {
	dst = append(append(append(dst, `{"event":"`...), event...), `","tick":`...)
	return strconv.AppendUint(dst, uint64(tick), 10)
}

// AppendObject adds the line of an event whose fields are those of a struct or a map.
func AppendObject(dst []byte, event string, fields any) []byte {
	object, err := json.Marshal(fields)
	if err != nil {
		return AppendError(dst, "failed", err)
	}
	dst = opjson.AppendString(append(dst, `{"event":`...), event)
	if fields == nil || len(object) == len("{}") {
		return append(dst, "}\n"...)
	}
	return append(append(append(dst, ','), object[1:]...), '\n')
}

// AppendError adds the line of an error event. code is for an error that has none.
func AppendError(dst []byte, code string, err error) []byte {
	return AppendObject(dst, "error", Describe(code, err))
}

// AppendLeft adds a session's last line. why is nil or io.EOF if the player chose to leave.
func AppendLeft(dst []byte, why error) []byte {
	if why == nil || errors.Is(why, io.EOF) {
		return AppendObject(dst, "left", seat.Problem{Message: "you left the room"})
	}
	return AppendObject(dst, "left", Describe("failed", why))
}

// Describe returns an error as it is told. code is for one that has none.
func Describe(code string, err error) seat.Problem {
	if coded := (*member.Error)(nil); errors.As(err, &coded) {
		code = coded.Code
	}
	return seat.Problem{Code: code, Message: err.Error()}
}

// Refusal returns an error with a code that programs can test.
func Refusal(code, message string) error { return &member.Error{Code: code, Message: message} }

// Each converts a list. It never returns nil, which would be null in JSON.
func Each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func list[T any](items []T) []T { return append([]T{}, items...) }
