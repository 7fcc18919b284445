package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFileOnAShare(t *testing.T) {
	share := os.Getenv("UNDERSTUDY_TEST_SHARE")
	if share == "" {
		t.Skip(`set UNDERSTUDY_TEST_SHARE to a folder such as \\server\share`)
	}
	source, err := ParseSource(filepath.Join(share, "results.db"))
	must(t, err)
	opened(t, source)
	_, err = os.Stat(filepath.Join(share, "results.db"))
	must(t, err)
}
