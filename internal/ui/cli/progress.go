package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

// showFetching shows a module or a room's state arriving, until it is stopped.
func showFetching(w io.Writer, n *node.Node) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var showing sync.WaitGroup
	showing.Go(func() {
		var shown node.Progress
		for ctx.Err() == nil {
			select {
			case <-time.After(50 * time.Millisecond):
			case <-ctx.Done():
			}
			if p := n.Fetching(); p.Total > 0 && p != shown {
				shown = p
				fmt.Fprintf(w, "\rfetching %s %s %d kB", plain.Text(p.Game), progressBar(p.Have, p.Total), p.Have>>10)
			}
		}
		if shown.Total > 0 {
			fmt.Fprintln(w)
		}
	})
	return func() {
		cancel()
		showing.Wait()
	}
}

func progressBar(done, total int) string {
	const width = 30
	filled := int(min(int64(done)*width/int64(max(total, 1)), width))
	return "[" + strings.Repeat("#", filled) + strings.Repeat(" ", width-filled) + "]"
}
