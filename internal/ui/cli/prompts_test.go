package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPromptsAsPeopleSaveThem(t *testing.T) {
	for saved, want := range map[string]string{
		"one\ndeux é\n": "one|deux é", "\ufeff\r\n one \r\n\r\ndeux é": "one|deux é", "one\rdeux é": "one|deux é",
		"\xff\xfeo\x00\n\x00\xe9\x00": "o|é", "one\ndeux \xe9": "line 2", " \n": "no prompts",
		strings.Repeat("x", 201): "over 200 bytes", strings.Repeat("x\n", maxPromptFile): "over 1 MB",
	} {
		path := filepath.Join(t.TempDir(), "prompts.txt")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		prompts, err := readPrompts(path)
		if strings.Join(prompts, "|") != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.20q gives %q and %v", saved, prompts, err)
		}
	}
}
