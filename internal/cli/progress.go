package cli

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/plain"
)

// fetchBar shows a module arriving, until the screen takes over.
type fetchBar struct {
	w    io.Writer
	done atomic.Bool
}

func (b *fetchBar) show(p live.Progress) {
	const width = 30
	if b.done.Load() {
		return
	}
	filled, end := int(min(int64(p.Have)*width/int64(p.Total), width)), ""
	if filled == width {
		end = ", compiling\n"
	}
	fmt.Fprintf(b.w, "\rfetching %s [%s%s] %d kB%s", plain.Text(p.Game), strings.Repeat("#", filled), strings.Repeat(" ", width-filled), p.Have>>10, end)
}
