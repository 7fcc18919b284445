package peer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/understudy/understudy/node"
)

// The codes that the library adds to node's.
const (
	CodeABI      = "abi"
	CodeArgument = "argument"
	CodeBusy     = "busy"
	CodeFailed   = "failed"
	CodeHandle   = "handle"
	CodeInput    = "input"
)

type coded struct{ code, message string }

func (e coded) Error() string { return e.message }

// Errorf returns an error with a code.
func Errorf(code, format string, args ...any) error { return coded{code, fmt.Sprintf(format, args...)} }

// Code returns an error's code. Every error has one.
func Code(err error) string {
	var own coded
	errors.As(err, &own)
	return cmp.Or(own.code, node.Code(err), CodeFailed)
}

// Decode reads one JSON value, with its numbers exact. what names the text in an error.
func Decode(what, text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\uFEFF")))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	err := decoder.Decode(into)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return Errorf(CodeInput, "cannot read %s: %s cannot be a JSON %s", what, cmp.Or(field, "the whole"), wrong.Value)
	}
	if err != nil {
		return Errorf(CodeInput, "cannot read %s as JSON: %s", what, strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Errorf(CodeInput, "cannot read %s: more follows the JSON value", what)
	}
	return nil
}

func decodeOptions(text string, into any) error {
	return Decode("the options", cmp.Or(text, "{}"), into)
}
