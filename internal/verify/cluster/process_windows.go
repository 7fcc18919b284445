package cluster

import (
	"errors"
	"os"
	"syscall"
)

// ownGroup keeps the console's Ctrl-C from a peer.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func suspend(*os.Process, bool) error {
	return errors.New("this system cannot pause a process; kill it instead")
}
