package peer

import (
	"os"
	"path/filepath"

	"github.com/understudy/understudy/internal/net/identity"
)

// programFolder is this program's own, so that its players get their seats back after
// a crash and do not pass for the user of understudy. It is "" if it cannot be written.
func programFolder() string {
	dir, err := identity.UserFolder()
	program, programErr := os.Executable()
	if err != nil || programErr != nil {
		return ""
	}
	dir = filepath.Join(dir, "programs", filepath.Base(program))
	id, err := identity.Open(dir)
	if err != nil {
		return ""
	}
	_ = id.Close()
	return dir
}
