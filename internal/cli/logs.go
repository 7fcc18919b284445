package cli

import (
	"bytes"
	"fmt"
	"io"
	stdlog "log"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"
)

const (
	queuedLogLines = 4096
	logDrainTime   = 300 * time.Millisecond
)

// logs writes off the caller's goroutine, and drops lines rather than delay a tick.
type logs struct {
	zerolog.Logger
	level, file string
	// onScreen is set while a screen has the terminal.
	onScreen atomic.Bool
	lines    chan []byte // nil ends them
	drained  chan struct{}
}

func (l *logs) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&l.level, "log-level", "warn", "least `level` to log: debug, info, warn, error or off")
	flags.StringVar(&l.file, "log-file", "", "append logs to this `file`, as JSON lines (default: stderr, unless a screen is up)")
}

func (l *logs) open(stderr io.Writer) error {
	level, known := map[string]zerolog.Level{
		"debug": zerolog.DebugLevel, "info": zerolog.InfoLevel, "warn": zerolog.WarnLevel, "error": zerolog.ErrorLevel, "off": zerolog.Disabled,
	}[strings.ToLower(l.level)]
	if !known {
		return usagef("unknown log level %q; use --log-level debug, info, warn, error or off", l.level)
	}
	var out io.WriteCloser = zerolog.ConsoleWriter{Out: struct{ io.Writer }{stderr}, NoColor: true, TimeFormat: "15:04:05.000"}
	if l.file != "" {
		file, err := os.OpenFile(l.file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return fmt.Errorf("cannot write the log (%w); choose another --log-file", err)
		}
		out = file
	}
	l.lines, l.drained = make(chan []byte, queuedLogLines), make(chan struct{})
	go func() {
		defer close(l.drained)
		defer out.Close()
		for line := <-l.lines; line != nil; line = <-l.lines {
			_, _ = out.Write(line)
		}
	}()
	zerolog.TimeFieldFormat = time.RFC3339Nano
	l.Logger = zerolog.New(l).Level(level).With().Timestamp().Logger()
	stdlog.SetFlags(0)
	stdlog.SetOutput(libraryLog{&l.Logger})
	return nil
}

func (l *logs) Write(line []byte) (int, error) {
	if l.file != "" || !l.onScreen.Load() {
		select {
		case l.lines <- slices.Clone(line):
		default:
		}
	}
	return len(line), nil
}

func (l *logs) close() {
	select {
	case l.lines <- nil:
	default:
		return
	}
	select {
	case <-l.drained:
	case <-time.After(logDrainTime):
	}
}

// libraryLog takes what dependencies print through the standard logger.
type libraryLog struct{ log *zerolog.Logger }

func (w libraryLog) Write(line []byte) (int, error) {
	w.log.Debug().Str("component", "library").Msg(string(bytes.TrimSpace(line)))
	return len(line), nil
}
