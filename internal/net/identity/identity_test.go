package identity

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func open(t *testing.T, dir string) *Identity {
	t.Helper()
	id, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = id.Close() })
	return id
}

func TestKeysAreExclusiveAndLast(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	if first.key.Equal(second.key) || open(t, "").key.Equal(open(t, "").key) {
		t.Fatal("two peers share a key")
	}
	_ = first.Close()
	if !open(t, dir).key.Equal(first.key) {
		t.Error("a restart changed the key")
	}
}

func TestEditedFiles(t *testing.T) {
	dir := t.TempDir()
	id := open(t, dir)
	_ = id.Close()
	path := filepath.Join(dir, "keys", "1.key")
	saved, _ := os.ReadFile(path)
	text := string(saved)
	for edited, wantErr := range map[string]string{
		"\uFEFF" + strings.ReplaceAll(strings.ToUpper(text), "\n", " \r\n\r\n"): "",

		"":                                   "damaged",
		text[:40]:                            "damaged",
		strings.Replace(text, " 1", " 2", 1): "another version",
	} {
		if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Open(dir)
		if err == nil {
			_ = got.Close()
		}
		if err == nil && (wantErr != "" || !got.key.Equal(id.key)) || err != nil && (wantErr == "" || !strings.Contains(err.Error(), wantErr)) {
			t.Errorf("%q: error %v, want %q", edited, err, wantErr)
		}
		if now, _ := os.ReadFile(path); string(now) != edited {
			t.Errorf("%q was overwritten", edited)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("understudy-key 1\n" + strings.Repeat("ab", 32))
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := parse(text); (err == nil) != (len(key) == 64) {
			t.Fatalf("a key of %d bytes, and %v", len(key), err)
		}
	})
}
