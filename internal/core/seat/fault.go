package seat

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/understudy/understudy/internal/core/plain"
)

// A Fault is a game's panic, as the error that ends the room at this peer.
type Fault struct {
	message string
	// Stack is that of the goroutine when it panicked.
	Stack []byte
}

// NewFault must be called by the deferred function that recovered the value.
func NewFault(recovered any) *Fault {
	what := plain.Cut(plain.Text(fmt.Sprint(recovered)), 300)
	return &Fault{message: "the game failed, so this peer left the room: " + what + panicSite(), Stack: debug.Stack()}
}

func (f *Fault) Error() string { return f.message }

// Unwrap gives the error its code.
func (f *Fault) Unwrap() error { return errorf("game", "%s", f.message) }

// panicSite names the first line below the panic that is not the runtime's.
func panicSite() string {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for belowPanic, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")
		if belowPanic && !inRuntime {
			return fmt.Sprintf(" (%s:%d)", frame.File[strings.LastIndex(frame.File, "/")+1:], frame.Line)
		}
		belowPanic = belowPanic || frame.Function == "runtime.gopanic"
	}
	return ""
}
