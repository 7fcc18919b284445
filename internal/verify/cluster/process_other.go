//go:build !unix

package cluster

import (
	"errors"
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return nil }

func suspend(*os.Process, bool) error {
	return errors.New("this system cannot pause a process; kill it instead")
}
