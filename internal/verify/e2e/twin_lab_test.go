//go:build lab

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/understudy/understudy/internal/verify/cluster"
)

// copyOf is a peer's keys, as on a second machine.
func (r *rig) copyOf(p *peer) string {
	dir := r.t.TempDir()
	r.must(os.CopyFS(filepath.Join(dir, "keys"), os.DirFS(filepath.Join(p.DataDir, "keys"))))
	return dir
}

func (r *rig) tookANewKey(twin, original *peer, members int) {
	r.t.Helper()
	r.saw(twin, `"code":"new_key"`)
	if r.settle(members); twin.State().ID == original.State().ID {
		r.t.Error("both have one key")
	}
}

func TestACopiedDataFolderTakesANewKey(t *testing.T) {
	t.Parallel()
	r := emptyRig(t)
	host := r.add(hostBomber()...)
	other := r.add("join", host.State().Addr, "--bot")
	members := 2
	for _, original := range []*peer{host, other} {
		for _, target := range []string{host.State().Addr, host.State().Invite} {
			members++
			r.tookANewKey(r.ready(r.launch(cluster.Spec{Args: []string{"join", target, "--bot"}, DataDir: r.copyOf(original)})), original, members)
		}
	}
	r.pass()
}

func TestACopiedDataFolderTakesANewKeyOnTheLAN(t *testing.T) {
	lab, r := newLab(t)
	lan := lab.LAN()
	host := r.addOn(lan.Host(), hostBomber()...)
	r.tookANewKey(r.ready(r.launch(cluster.Spec{Args: []string{"join"}, DataDir: r.copyOf(host), Command: lan.Host().Command})), host, 2)
}
