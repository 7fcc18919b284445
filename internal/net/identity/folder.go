package identity

import (
	"os"
	"path/filepath"
	"runtime"
)

// UserFolder returns the per-user data folder, without touching it.
func UserFolder() (string, error) {
	base, err := os.UserConfigDir()
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" {
		if base, err = os.Getenv("XDG_DATA_HOME"), nil; !filepath.IsAbs(base) {
			base, err = os.UserHomeDir()
			base = filepath.Join(base, ".local", "share")
		}
	}
	return filepath.Join(base, "understudy"), err
}
