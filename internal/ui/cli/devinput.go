package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// roomInput is stdin for the life of one room, so that its reader takes nothing that is meant for the next.
type roomInput struct {
	lines <-chan []byte
	over  <-chan struct{}
	rest  []byte
}

func linesOf(in io.Reader) <-chan []byte {
	lines := make(chan []byte)
	go func() {
		defer close(lines)
		for buffered := bufio.NewReader(in); ; {
			line, err := buffered.ReadSlice('\n')
			if len(line) > 0 {
				lines <- bytes.Clone(line)
			}
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return
			}
		}
	}()
	return lines
}

func (in *roomInput) Read(p []byte) (int, error) {
	if len(in.rest) == 0 {
		select {
		case in.rest = <-in.lines:
		case <-in.over:
		}
	}
	if len(in.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	return n, nil
}
