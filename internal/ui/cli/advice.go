package cli

import (
	"errors"
	"strings"

	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/node"
)

// advised is an error in the command line's words.
type advised struct {
	error
	text string
}

func (e advised) Error() string { return e.text }
func (e advised) Unwrap() error { return e.error }

// withFlags names the flag that mends an error. The packages below cannot,
// since forms and libraries get the same errors.
func withFlags(err error) error {
	var refused *setup.SettingError
	switch {
	case errors.As(err, &refused):
		advice := "; leave out --" + refused.Setting
		if refused.Allowed != "" {
			advice = "; use --" + refused.Setting + " " + refused.Allowed
		}
		return advised{err, strings.Replace(err.Error(), refused.Error(), refused.Problem+advice, 1)}
	case node.Code(err) == node.CodePassword:
		return advised{err, err.Error() + "; give it with --password"}
	}
	return err
}
