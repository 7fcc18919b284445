package gametest

import (
	"fmt"
	"runtime"
	"strings"
)

// panicPlace names the lines of the game that led to the panic being recovered,
// innermost first. Call it from the deferred function.
func panicPlace() string {
	const mostLines = 4
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	var lines []string
	for len(lines) < mostLines {
		frame, more := frames.Next()
		// A module's trap has said where it was; these lines would only be the sandbox's.
		inSandbox := strings.Contains(frame.Function, "/internal/module/wasm.")
		backInCheck := strings.Contains(frame.Function, "/gametest.(*match).")
		if !more || inSandbox || backInCheck {
			break
		}
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/runtime/") {
			lines = append(lines, fmt.Sprintf("%s:%d", frame.File, frame.Line))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return ", at " + strings.Join(lines, ", called from ")
}
