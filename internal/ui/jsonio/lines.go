package jsonio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/understudy/understudy/internal/session"
)

// MaxLine is the longest input line, in bytes. The largest object fits, in base64.
const MaxLine = 96 << 10

// EachLine hands over each line that is not blank, trimmed, until the input
// ends. One that is too long is skipped, with one call of refuse.
func EachLine(in io.Reader, take func(line []byte), refuse func(error)) {
	EachLineUpTo(MaxLine, in, take, refuse)
}

// EachLineUpTo is EachLine with another limit.
func EachLineUpTo(limit int, in io.Reader, take func(line []byte), refuse func(error)) {
	lines := bufio.NewReaderSize(in, limit+len("\r\n"))
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			refuse(session.Refusal("too_large", fmt.Sprintf("an input line was skipped: it is over %d bytes", limit)))
			for line = nil; errors.Is(err, bufio.ErrBufferFull); {
				_, err = lines.ReadSlice('\n')
			}
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			take(line)
		}
		if err != nil {
			return
		}
	}
}
