package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/understudy/understudy"
)

var (
	givenBinary = flag.String("binary", "", "the understudy binary to test (default: build it)")
	// scratch lasts as long as the tests.
	scratch string
)

// binary builds the program when the first test needs it.
var binary = sync.OnceValue(func() string {
	if *givenBinary != "" {
		return *givenBinary
	}
	path := filepath.Join(scratch, "understudy.exe")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, "../../../cmd/understudy").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s%v", out, err))
	}
	return path
})

func TestMain(m *testing.M) {
	// As a peer, the test binary is the command line with one more game.
	if len(os.Args) > 1 && (os.Args[1] == "host" || os.Args[1] == "join") {
		understudy.Main(driftType(os.Args))
	}
	// Real processes mostly wait for ticks, so one more than there are cores runs at a time.
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+1))
	flag.Parse()
	if err := runInScratch(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runInScratch(m *testing.M) error {
	dir, err := os.MkdirTemp("", "understudy-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch = dir
	if err := pinGoFolders(); err != nil {
		return err
	}
	// No test may touch the user's own data folder.
	for _, name := range []string{"HOME", "XDG_DATA_HOME", "AppData"} {
		if err := os.Setenv(name, dir); err != nil {
			return err
		}
	}
	if flag.Lookup("test.bench").Value.String() != "" {
		binary() // No benchmark is to time the build.
	}
	m.Run()
	return nil
}

// pinGoFolders keeps the go command's caches and settings, which would move with HOME.
func pinGoFolders() error {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV").Output()
	var folders map[string]string
	if err = errors.Join(err, json.Unmarshal(out, &folders)); err != nil {
		return err
	}
	for name, folder := range folders {
		err = errors.Join(err, os.Setenv(name, folder))
	}
	return err
}
