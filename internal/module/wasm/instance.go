package wasm

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/abi"
)

const (
	maxAnswer  = 48 << 20
	keptOutput = 2048
)

// An instance is one running copy of a module.
type instance struct {
	machine
	name      string
	request   games.Writer
	at, space uint32 // of the module's request buffer
	output    *output
}

// output keeps the start of what a module prints during a call, since a Go
// module explains its panic there.
type output struct{ text []byte }

func (o *output) Write(b []byte) (int, error) {
	o.text = append(o.text, b[:min(len(b), keptOutput-len(o.text))]...)
	return len(b), nil
}

func (m *module) instantiate() (*instance, error) {
	in := &instance{name: m.name, output: &output{}}
	var err error
	if in.machine, err = m.program.start(in.output, m.anyDepth); err != nil {
		return nil, err
	}
	runtime.AddCleanup(in, machine.close, in.machine)
	if in.has(exportInitialize) {
		if _, err := in.call(exportInitialize, 0, 0); err != nil {
			return nil, err
		}
	}
	version, err := in.call(exportABI, 0, 0)
	switch v := uint32(version); {
	case err != nil:
	case v < 1 || v > abi.Version:
		err = fmt.Errorf("it uses version %d of the module ABI, and this program knows versions 1 to %d", v, abi.Version)
	case (v == 2) != m.version2:
		err = fmt.Errorf("it uses version %d of the module ABI; export %s in version 2, and only then", v, abi.Version2Export)
	}
	return in, err
}

// call runs an export, and explains its failure.
func (in *instance) call(f export, a, b uint32) (uint64, error) {
	in.output.text = in.output.text[:0]
	result, err := in.run(f, arguments{a, b})
	if err == nil {
		return result, nil
	}
	said := string(in.output.text)
	switch {
	case errors.Is(err, errTooLong):
		return 0, fmt.Errorf("it ran for over %v in one call, perhaps in an endless loop", callPatience)
	case errors.Is(err, errTooDeep):
		return 0, err
	case strings.Contains(said, "out of memory"), in.memoryBytes() > MaxMemory-MaxMemory/16:
		return 0, fmt.Errorf("it ran out of memory; the limit is %d MB", MaxMemory>>20)
	case said != "":
		return 0, fmt.Errorf("it trapped, saying %s%s", firstLine(said), panicPlace(said))
	}
	return 0, fmt.Errorf("it trapped: %s", firstLine(err.Error()))
}

// panicPlace finds where a Go module panicked, in what it printed. A traceback has each function, and then its file and line.
func panicPlace(said string) string {
	function := ""
	for line := range strings.Lines(said) {
		isOwn := !strings.HasPrefix(function, "panic(") && !strings.HasPrefix(function, "runtime.")
		if isOwn && strings.HasPrefix(line, "\t") && strings.Contains(line, ".go:") {
			place, _, _ := strings.Cut(line, " +0x")
			return ", at " + firstLine(place)
		}
		function = line
	}
	return ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return plain.Cut(plain.Text(line), 200)
}

// begin returns the writer for the next request.
func (in *instance) begin() *games.Writer {
	in.request.Data = in.request.Data[:0]
	return &in.request
}

// ask sends the request, and returns an answer that is valid until the next.
func (in *instance) ask(call abi.Call) ([]byte, error) {
	request := in.request.Data
	if size := uint32(len(request)); size > in.space {
		at, err := in.call(exportBuffer, size+size/4, 0)
		if err != nil {
			return nil, err
		}
		in.at, in.space = uint32(at), size+size/4
	}
	if !in.write(in.at, request) {
		return nil, errors.New("its buffer lies outside its memory")
	}
	return in.answerOf(exportCall, uint32(call), uint32(len(request)))
}

// answerOf runs an export that returns the place of its answer.
func (in *instance) answerOf(f export, a, b uint32) ([]byte, error) {
	place, err := in.call(f, a, b)
	if err != nil {
		return nil, err
	}
	answer, ok := in.read(uint32(place>>32), uint32(place))
	if !ok || len(answer) > maxAnswer {
		return nil, fmt.Errorf("its answer lies outside its memory, or is over %d MB", maxAnswer>>20)
	}
	return answer, nil
}

// exchange is ask with the answer read to its end.
func (in *instance) exchange(call abi.Call, read func(*games.Reader)) error {
	answer, err := in.ask(call)
	if err != nil {
		return err
	}
	r := games.Reader{Data: answer}
	if read != nil {
		read(&r)
	}
	if r.End() != nil {
		return fmt.Errorf("its answer to call %d is malformed, or past a limit", call)
	}
	return nil
}

// must panics as a linked game would. The room contains that, and leaves.
func (in *instance) must(err error) {
	if err != nil {
		panic(fmt.Errorf("module %s: %w", in.name, err))
	}
}
