//go:build lab

package web_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// showsProblem waits for words on the stage, and in the chat that terminals show.
func (r *rig) showsProblem(words string) {
	r.Helper()
	r.await(fmt.Sprintf(`text('client-problem').includes(%q) && text('chat').includes(%[1]q)`, words))
}

func TestDevNamesAClientsFaultsAndKeepsTheMatch(t *testing.T) {
	r := newRig(t, withoutIsolation...)
	const page = "<!doctype html>\n<script type=\"module\" src=\"main.js\"></script>"
	says := func(word string) string {
		return "import { onFrame } from 'understudy';\nonFrame(() => top.postMessage('" + word + "', '*'))"
	}
	dir := save(t, t.TempDir(), map[string]string{"index.html": page, "main.js": says("first")})
	_, own, _ := r.peer("host", dir, "--dev", "--players", "1")
	r.overhear()
	r.do(chromedp.Navigate(own))
	r.await(`heard.includes('first') && understudy.status().game === 'state'`)
	for _, step := range [][3]string{
		{"main.js", "\nlet a = ;", "main.js:2: SyntaxError"},
		{"main.js", "\n\nsetTimeout(() => null.x)", "main.js:3: TypeError"},
		{"main.js", "\nimport './lib/gone.js'", "main.js:2: the package has no lib/gone.js"},
		{"index.html", strings.Replace(page, "main", "mian", 1), "index.html:2: the package has no mian.js"},
	} {
		save(t, dir, map[string]string{step[0]: step[1]})
		r.showsProblem(step[2])
	}
	save(t, dir, map[string]string{"index.html": page, "main.js": "import { onFrame, send } from 'understudy'; onFrame(() => { for (let i = 0; i < 3000; i++) send({ op: 'ANY' }); })"})
	r.await(`text('client').includes('sent too much')`)

	save(t, dir, map[string]string{"main.go": "not Go"})
	r.showsProblem("the rules do not build")
	r.must(os.Remove(filepath.Join(dir, "main.go")))
	save(t, dir, map[string]string{"main.js": says("last")})
	r.await(`heard.includes('last') && text('chat').includes('mended') && !text('client-problem')`)
	if !eval[bool](r, `understudy.status().playing && understudy.status().match === 1`) {
		t.Error("a change of the client ended the match")
	}
}

func TestDevPlaysTheNextSaveAfterRulesThatPanic(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, each peer takes long to compile the module")
	}
	r := newRig(t)
	dir := filepath.Join(t.TempDir(), "paint")
	if out, err := exec.Command("go", "run", "../../../cmd/understudy", "new", dir, "--web").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	rules, err := os.ReadFile(filepath.Join(dir, "game.go"))
	r.must(err)
	save(t, dir, map[string]string{"game.go": strings.Replace(string(rules), "g.tick++", "g.tick++; _ = dx[g.tick/25]", 1)})
	own := r.plainly(exec.Command, "host", dir, "--dev", "--players", "1", "--web", "127.0.0.1:0", "--listen", "127.0.0.1:0")
	r.do(chromedp.Navigate(own))
	r.await(`/index out of range.*game.go:\d+/.test(text('lobby-problem'))`)
	save(t, dir, map[string]string{"game.go": string(rules)})
	r.await(`understudy.status()?.playing && text('chat').includes('mended') && document.querySelector('iframe#client')`)
}
