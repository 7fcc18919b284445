package cli

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/live"
)

// fetchBar shows a module or a room's state arriving, until the screen takes over.
type fetchBar struct {
	w    io.Writer
	done atomic.Bool
}

func (b *fetchBar) show(p live.Progress) {
	if b.done.Load() {
		return
	}
	fmt.Fprintf(b.w, "\rfetching %s %s %d kB", plain.Text(p.Game), progressBar(p.Have, p.Total), p.Have>>10)
	if p.Have >= p.Total {
		fmt.Fprintln(b.w, ", loading")
	}
}

func progressBar(done, total int) string {
	const width = 30
	filled := int(min(int64(done)*width/int64(max(total, 1)), width))
	return "[" + strings.Repeat("#", filled) + strings.Repeat(" ", width-filled) + "]"
}
