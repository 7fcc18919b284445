package netlab

import "fmt"

// LimitUplink lets the host send only so many kbit/s, behind a queue of a second, as a home's modem does.
func (k *Link) LimitUplink(kbps int) {
	k.host.lab.t.Helper()
	k.host.Run("tc", "qdisc", "replace", "dev", k.Name, "root", "tbf", "rate", fmt.Sprint(kbps, "kbit"), "burst", "4kb", "latency", "1s")
}
