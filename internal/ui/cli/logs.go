package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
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
	// levels is by component, with "" for the rest.
	levels map[string]zerolog.Level
	// onScreen is set while a screen has the terminal, and hid once that has cost a line.
	onScreen, hid atomic.Bool
	lines         chan []byte // nil ends them
	drained       chan struct{}
}

func (l *logs) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&l.level, "log-level", "warn", "least `level` to log: debug, info, warn, error or off; for one component, as in warn,pool=info")
	flags.StringVar(&l.file, "log-file", "", "append logs to this `file`, as JSON lines (default: stderr, unless a screen is up)")
}

var (
	logLevels = map[string]zerolog.Level{
		"debug": zerolog.DebugLevel, "info": zerolog.InfoLevel, "warn": zerolog.WarnLevel, "error": zerolog.ErrorLevel, "off": zerolog.Disabled,
	}
	logComponents = []string{"library", "pool", "room", "store", "transport"}
)

func (l *logs) parseLevels() error {
	l.levels = map[string]zerolog.Level{"": zerolog.WarnLevel}
	for _, part := range strings.Split(strings.ToLower(strings.ReplaceAll(l.level, " ", "")), ",") {
		component, name, scoped := strings.Cut(part, "=")
		if !scoped {
			component, name = "", part
		} else if !slices.Contains(logComponents, component) {
			return usagef("unknown component %q in --log-level; use %s", component, strings.Join(logComponents, ", "))
		}
		level, known := logLevels[name]
		if !known {
			return usagef("unknown log level %q; use --log-level debug, info, warn, error or off", name)
		}
		l.levels[component] = level
	}
	return nil
}

func (l *logs) open(stderr io.Writer) error {
	if err := l.parseLevels(); err != nil {
		return err
	}
	level := slices.Min(slices.Collect(maps.Values(l.levels)))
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
	l.Logger = zerolog.New(l).Level(level).With().Timestamp().Logger()
	return nil
}

// WriteLevel drops what is below its component's level.
func (l *logs) WriteLevel(level zerolog.Level, line []byte) (int, error) {
	_, component, _ := bytes.Cut(line, []byte(`"component":"`))
	component, _, _ = bytes.Cut(component, []byte(`"`))
	least, set := l.levels[string(component)]
	if !set {
		least = l.levels[""]
	}
	if level < least {
		return len(line), nil
	}
	return l.Write(line)
}

func (l *logs) Write(line []byte) (int, error) {
	if l.file == "" && l.onScreen.Load() {
		l.hid.Store(true)
		return len(line), nil
	}
	select {
	case l.lines <- slices.Clone(line):
	default:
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
