// Package vite builds web projects for tests, with the packages that "npm ci" has installed.
package vite

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Build returns the folder into which it has built a project of this repository, given by its path from the top.
func Build(t testing.TB, project string) (dist string) {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	top := filepath.Join(source, "../../../..")
	vite := filepath.Join(top, "node_modules/vite/bin/vite.js")
	if _, err := os.Stat(vite); err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs Node, and npm ci")
	}
	dist = filepath.Join(t.TempDir(), "dist")
	if out, err := exec.Command("node", vite, "build", filepath.Join(top, project), "--outDir", dist).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dist
}
