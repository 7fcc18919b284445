//go:build lab

package transport

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

func TestTheBootstrapListIsKubos(t *testing.T) {
	path, err := exec.LookPath("ipfs")
	if err != nil && os.Getenv("CI") != "true" || testing.Short() {
		t.Skip("it reads kubo's program")
	}
	program, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var kubos []string
	for _, start := range []string{`/dnsaddr/[a-z0-9.]+`, `/ip4/[0-9.]+/(tcp/4001|udp/4001/quic-v1)`} {
		for _, found := range regexp.MustCompile(start+`/p2p/(Qm\w{44}|12D3\w{48})`).FindAll(program, -1) {
			kubos = append(kubos, string(found))
		}
	}
	slices.Sort(kubos)
	if ours := slices.Sorted(slices.Values(usualBootstrap)); !slices.Equal(ours, slices.Compact(kubos)) {
		t.Errorf("ours are\n%q\nand kubo's\n%q", ours, slices.Compact(kubos))
	}
}
