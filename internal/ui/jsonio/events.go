package jsonio

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ui/opjson"
	"github.com/understudy/understudy/node"
)

// Roles is the fields of a roles event.
type Roles struct {
	Epoch       uint32     `json:"epoch"`
	Coordinator string     `json:"coordinator"`
	Backup      string     `json:"backup"`
	Members     []string   `json:"members"`
	Voters      []string   `json:"voters"`
	Groups      [][]string `json:"groups"`
	Fork        bool       `json:"fork"`
}

// AppendEvent adds an event's line, if it has one.
func AppendEvent(dst []byte, event node.Event) []byte {
	switch e := event.(type) {
	case node.Roles:
		return AppendObject(dst, "roles", Roles{e.Epoch, e.Coordinator, e.Backup, e.Members, e.Voters, e.Groups, e.Fork})
	case node.Knock:
		return AppendObject(dst, "knock", e)
	case node.Problem:
		return appendError(dst, e.Code, e.Message)
	case node.Frame:
		dst = opjson.AppendString(append(appendTick(dst, "frame", e.Tick), `,"from":`...), e.From)
	case node.Reset:
		dst = appendTick(dst, "reset", e.Tick)
	case node.Message:
		dst = appendMessage(append(dst, `{"event":"game",`...), e)
	case node.Confirmed:
		dst = fmt.Appendf(appendTick(dst, "confirmed", e.Tick), `,"hash":"%016x","inputs":[`, e.Hash)
		for i, in := range e.Inputs {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = opjson.AppendString(append(dst, `{"peer":`...), in.Peer)
			dst = appendMessage(append(dst, ','), in.Message)
			dst = append(strconv.AppendInt(append(dst, `,"from_seat":`...), int64(in.Seat), 10), '}')
		}
		dst = append(dst, ']')
	default:
		return dst
	}
	return append(dst, "}\n"...)
}

func appendMessage(dst []byte, m node.Message) []byte {
	return opjson.Append(dst, &games.Op{Name: m.Name, Fields: m.Fields}, m.Data)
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
	if errors.Is(err, errLongLine) {
		code = node.CodeTooLarge
	}
	return appendError(dst, cmp.Or(node.Code(err), code), err.Error())
}

func appendError(dst []byte, code, message string) []byte {
	dst = opjson.AppendString(append(dst, `{"event":"error","code":`...), code)
	return append(opjson.AppendString(append(dst, `,"message":`...), message), "}\n"...)
}
