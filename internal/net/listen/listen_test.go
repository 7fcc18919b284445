package listen

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/net/netlab"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "listen" {
		listener, err := TCP(os.Args[2])
		if err != nil {
			panic(err)
		}
		fmt.Println(listener.Addr())
		return
	}
	os.Exit(m.Run())
}

func TestAnIPv4AddressMeansIPv4(t *testing.T) {
	machine := netlab.New(t).LAN().Host()
	for addr, want := range map[string]string{"0.0.0.0:8747": "0.0.0.0:8747", "[::]:8747": "[::]:8747"} {
		bound, err := machine.Command(os.Args[0], "listen", addr).Output()
		if err != nil || strings.TrimSpace(string(bound)) != want {
			t.Errorf("%s listens on %s (%v)", addr, bound, err)
		}
	}
}
