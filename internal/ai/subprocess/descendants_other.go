//go:build unix && !linux

package subprocess

import "os"

// Elsewhere than Linux only the process group is killed, and memory is not measured.

func selfPath() (string, error) { return os.Executable() }
func adoptOrphans()             {}
func descendantsMemory() int64  { return 0 }
func killDescendants()          {}
