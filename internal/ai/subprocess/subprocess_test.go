package subprocess

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "deaf" {
		time.Sleep(time.Hour)
	}
	m.Run()
}

func TestProgramInThisFolderThatStopsReading(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(self))
	t.Setenv("PATH", "."+string(filepath.ListSeparator)+os.Getenv("PATH")) // Windows looks here unasked.
	p, err := Start(Spec{Args: []string{filepath.Base(self), "deaf"}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	deadline := time.Now().Add(50 * time.Millisecond)
	p.Send(deadline, "\n", strings.Repeat("more than a pipe holds ", 100_000))
	if _, err := p.Read(t.Context(), deadline); !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
}
