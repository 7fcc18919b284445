package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/core/room"
)

const version1 = `{"version":1,"name":"Zoë"}` + "\n"

func TestAFileThatCannotBeReadIsNamedAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		version1: "Zoë", "\uFEFF" + version1 + "\r\n": "Zoë",
		`{"version":2}`: "later version", version1[:20]: "damaged", "{\"version\":1,\"name\":\"Zo\xeb\"}": "UTF-8",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		name, err := Name(dir)
		if name != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q reads as %q, %v", text, name, err)
		}
		_ = Keep(dir, "Bo")
		after, _ := os.ReadFile(filepath.Join(dir, fileName))
		if replaced := string(after) == `{"version":1,"name":"Bo"}`+"\n"; replaced != (err == nil) {
			t.Errorf("%q became %q", text, after)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(version1))
	f.Fuzz(func(t *testing.T, data []byte) {
		if name, _ := parse(data); len(name) > room.MaxNameBytes || !utf8.ValidString(name) {
			t.Errorf("no room would take %q", name)
		}
	})
}
