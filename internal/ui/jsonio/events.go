package jsonio

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/ui/opjson"
)

// AppendEvent adds an event's line.
func AppendEvent(dst []byte, e *live.Event) []byte {
	switch e.Kind {
	case live.KindRoles:
		return AppendObject(dst, "roles", e.Roles)
	case live.KindError:
		return appendError(dst, e.Code, e.Message)
	case live.KindFrame:
		dst = opjson.AppendString(append(appendTick(dst, "frame", e.Tick), `,"from":`...), e.From)
	case live.KindReset:
		dst = appendTick(dst, "reset", e.Tick)
	case live.KindGame:
		dst = opjson.Append(append(dst, `{"event":"game",`...), e.Op, e.Data)
	case live.KindConfirmed:
		dst = fmt.Appendf(appendTick(dst, "confirmed", e.Tick), `,"hash":"%016x","inputs":[`, e.Hash)
		for i, in := range e.Inputs {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = opjson.AppendString(append(dst, `{"peer":`...), in.Peer)
			dst = opjson.Append(append(dst, ','), in.Op, in.Data)
			dst = append(strconv.AppendInt(append(dst, `,"from_seat":`...), int64(in.Seat), 10), '}')
		}
		dst = append(dst, ']')
	default:
		return dst
	}
	return append(dst, "}\n"...)
}

func appendTick(dst []byte, event string, tick uint32) []byte {
	dst = append(append(append(dst, `{"event":"`...), event...), `","tick":`...)
	return strconv.AppendUint(dst, uint64(tick), 10)
}

// AppendObject adds the line of an event whose fields are those of a struct.
func AppendObject(dst []byte, event string, fields any) []byte {
	object, err := json.Marshal(fields)
	if err != nil {
		return appendError(dst, "failed", err.Error())
	}
	dst = opjson.AppendString(append(dst, `{"event":`...), event)
	if len(object) > len("{}") {
		dst = append(dst, ',')
	}
	return append(append(dst, object[1:]...), '\n')
}

// AppendError adds the line of an error event. code is for an error that has none.
func AppendError(dst []byte, code string, err error) []byte {
	if coded := (*live.Error)(nil); errors.As(err, &coded) {
		code = coded.Code
	}
	return appendError(dst, code, err.Error())
}

func appendError(dst []byte, code, message string) []byte {
	dst = opjson.AppendString(append(dst, `{"event":"error","code":`...), code)
	return append(opjson.AppendString(append(dst, `,"message":`...), message), "}\n"...)
}
