//go:build lab

package workshop

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSavingRebuildsOrReloads(t *testing.T) {
	dir := t.TempDir()
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	built := func(text string) bool {
		module, _ := os.ReadFile(filepath.Join(dir, "game.wasm"))
		return bytes.Contains(module, []byte(text))
	}
	const program = "package main\nfunc init() { println(%s) }\nfunc main() {}\n"
	save("go.mod", "module example.com/game\n")
	save("main.go", fmt.Sprintf(program, `"the first rules"`))
	f, err := Open(t.Context(), dir)
	if err != nil || !built("the first rules") {
		t.Fatalf("it was not built on opening: %v", err)
	}
	if built(dir) {
		t.Error("players would learn the path of the folder")
	}
	save(".main.go.swp", "an editor's")
	f.changed()
	if f.changed() {
		t.Error("the module or a hidden file counts as a change")
	}
	for _, step := range []struct{ name, text, failure, module string }{
		{"main.go", fmt.Sprintf(program, "oops"), "main.go:2:23: undefined: oops", "the first rules"},
		{"index.html", "a page", "main.go:2:23: undefined: oops", "the first rules"},
		{"main.go", fmt.Sprintf(program, `"the second rules"`), "<nil>", "the second rules"},
	} {
		save(step.name, step.text)
		if f.changed() || !f.changed() {
			t.Fatalf("%s should count as changed at the second look", step.name)
		}
		if err := f.update(t.Context()); !strings.Contains(fmt.Sprint(err), step.failure) || !built(step.module) {
			t.Errorf("after %q: %v; want %s, and a module with %s", step.text, err, step.failure, step.module)
		}
	}
}
