//go:build lab

package sim

import "testing"

func TestLongSoakOfWorlds(t *testing.T) {
	t.Parallel()
	soakRealms(t, 4, 20)
}
