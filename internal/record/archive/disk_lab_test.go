//go:build lab

package archive

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestDiskTroubleGivesOneWarningAndLosesNothing(t *testing.T) {
	mount := func(r *rig, args ...string) {
		if out, err := exec.Command("mount", append(args, r.cfg.Dir)...).CombinedOutput(); err != nil && os.Getenv("CI") != "true" {
			r.Skipf("it needs root, to mount a small disk: %s", out)
		} else {
			r.must(err)
		}
	}
	disk := func(r *rig, options string) {
		mount(r, "-t", "tmpfs", "-o", options, "tmpfs")
		r.Cleanup(func() { _ = exec.Command("umount", "-l", r.cfg.Dir).Run() })
	}
	for name, spoil := range map[string]func(*rig) (mend func()){
		"full disk": func(r *rig) func() {
			disk(r, "size=1m")
			filler := filepath.Join(r.cfg.Dir, "filler")
			_ = os.WriteFile(filler, make([]byte, 2<<20), 0o600)
			return func() { r.must(os.Remove(filler)) }
		},
		"read-only folder": func(r *rig) func() {
			disk(r, "ro")
			return func() { mount(r, "-o", "remount,rw") }
		},
	} {
		t.Run(name, func(t *testing.T) { troubleLosesNothing(t, spoil) })
	}
}
