package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/understudy/understudy/node"
)

func TestAPersonIsAskedForANameOnceAndAProgramNever(t *testing.T) {
	t.Setenv("USER", "login")
	t.Setenv("USERNAME", "login")
	dataDir := filepath.Join(t.TempDir(), "not made yet")
	for i, c := range []struct {
		flags       peerFlags
		terminal    bool
		typed, want string
	}{
		{peerFlags{webAddr: "the page asks"}, false, "", ""},
		{peerFlags{}, true, " Zoë Lee \n", "Zoë Lee"},
		{peerFlags{player: node.Player{Name: "Once"}}, true, "", "Once"},
		{peerFlags{}, true, "", "Zoë Lee"},
		{peerFlags{webAddr: "a page"}, false, "", "Zoë Lee"},
		{peerFlags{}, false, "", ""},
		{peerFlags{json: true}, true, "", ""},
		{peerFlags{player: node.Player{Bot: true}}, true, "", ""},
	} {
		var out strings.Builder
		a := &app{dataDir: dataDir, stdin: strings.NewReader(c.typed), stdout: &out}
		if name, err := a.playerName(t.Context(), &c.flags, c.terminal); name != c.want || err != nil || (out.Len() > 0) != (c.typed != "") {
			t.Errorf("case %d: asked %q, and got %q, %v", i, &out, name, err)
		}
	}
}
