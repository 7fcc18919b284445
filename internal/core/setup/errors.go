package setup

import (
	"fmt"

	"github.com/understudy/understudy/internal/core/member"
)

// A SettingError refuses one setting. Its message suits any interface, and its
// parts let one that has flags or fields name the right one.
type SettingError struct {
	// Setting is a name such as "players".
	Setting string
	Problem string
	// Allowed says what would do, such as "from 2 to 4", or is "" if nothing would.
	Allowed string
}

func (e *SettingError) Error() string {
	if e.Allowed == "" {
		return e.Problem
	}
	return e.Problem + "; use " + e.Allowed
}

// Unwrap gives the error its code.
func (e *SettingError) Unwrap() error { return errorf("option", "%v", e) }

// Refuse returns a SettingError.
func Refuse(setting, allowed, format string, args ...any) error {
	return &SettingError{Setting: setting, Problem: fmt.Sprintf(format, args...), Allowed: allowed}
}

// Between words a range, for Refuse.
func Between[T any](least, most T) string { return fmt.Sprintf("from %v to %v", least, most) }

func errorf(code, format string, args ...any) error {
	return &member.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
