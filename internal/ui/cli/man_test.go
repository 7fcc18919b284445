package cli

import (
	"io"
	"strings"
	"testing"
)

func TestManPageHasCommandsAndNoHiddenFlags(t *testing.T) {
	var page strings.Builder
	a := &app{stdout: &page, stderr: io.Discard}
	if status := a.run(t.Context(), []string{"man"}); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	for text, wanted := range map[string]bool{".TH UNDERSTUDY 6": true, "doctor": true, "--failover": true, "flag-ticks": false, "`": false} {
		if strings.Contains(page.String(), text) != wanted {
			t.Errorf("has %q: %v", text, !wanted)
		}
	}
}
