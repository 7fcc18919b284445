package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// writeOutput writes a file that the user named. It replaces one only with --force.
func writeOutput(path string, content []byte, force bool) error {
	mode := os.O_EXCL
	if force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; name another file, or add --force to replace it", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
