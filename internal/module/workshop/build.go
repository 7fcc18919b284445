package workshop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/plain"
)

const maxComplaints = 24

// viteDrawing matches an error with its picture of the source, which no line of chat could hold.
var viteDrawing = regexp.MustCompile(`\[[^\]\n]*\] (.*)\s+╭─\[ (.+) \][^╯]*╯`)

func buildModule(ctx context.Context, dir string) error {
	// Without -trimpath, every player would get the names of the author's folders.
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", bundle.ModuleFile, ".")
	return run(build, dir, "the rules do not build", "GOOS=wasip1", "GOARCH=wasm")
}

func buildProject(ctx context.Context, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		return errors.New("the project has no node_modules; run npm install in it")
	}
	// The Vite plugin then keeps the client's lines, for errors to name.
	return run(exec.CommandContext(ctx, "npm", "run", "--silent", "build"), dir, "the game does not build", "BUILDING_FOR_DEV=1", "NO_COLOR=1")
}

// run words a failure with all that the tool says of the author's code, and nothing of its own.
func run(build *exec.Cmd, dir, failure string, env ...string) error {
	build.Dir = dir
	build.Env = append(build.Environ(), env...)
	var stderr, stdout strings.Builder
	build.Stderr, build.Stdout = &stderr, &stdout
	err := build.Run()
	if err == nil {
		return nil
	}
	said := stderr.String()
	if strings.TrimSpace(said) == "" {
		said = stdout.String() // tsc complains there.
	}
	whole, _ := filepath.Abs(dir)
	said = ansi.Strip(strings.ReplaceAll(said, whole+string(filepath.Separator), ""))
	var complaints []string
	for line := range strings.Lines(viteDrawing.ReplaceAllString(said, "$2: $1")) {
		if line = plain.Cut(plain.Text(strings.TrimSpace(line)), 300); !isNoise(line) && !slices.Contains(complaints, line) {
			complaints = append(complaints, line)
		}
	}
	if len(complaints) == 0 {
		return fmt.Errorf("%s: %w", failure, err)
	}
	return fmt.Errorf("%s: %s", failure, strings.Join(complaints[:min(len(complaints), maxComplaints)], "\n"))
}

func isNoise(line string) bool {
	starts := []string{"#", "at ", "error during build", "✗", "Build failed", "Error: Build failed", "[plugin understudy]", "errors: [", "code: ", "plugin: ", "hook: "}
	return line == "" || line == "}" || slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) })
}
