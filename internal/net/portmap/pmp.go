package portmap

import (
	"context"
	"net/netip"
	"time"

	natpmp "github.com/jackpal/go-nat-pmp"
)

const pmpAnswerTime = 500 * time.Millisecond

// pmpRouter takes no context; each request ends by its own time limit.
type pmpRouter struct{ client *natpmp.Client }

func findPMP(ctx context.Context, gateway netip.Addr) router {
	if !gateway.Is4() || gateway.IsUnspecified() || ctx.Err() != nil {
		return nil
	}
	r := pmpRouter{natpmp.NewClientWithTimeout(gateway.AsSlice(), pmpAnswerTime)}
	if _, err := r.outsideIP(ctx); err != nil {
		return nil
	}
	return r
}

func (r pmpRouter) outsideIP(context.Context) (netip.Addr, error) {
	answer, err := r.client.GetExternalAddress()
	if err != nil {
		return netip.Addr{}, err
	}
	return netip.AddrFrom4(answer.ExternalIPAddress), nil
}

func (r pmpRouter) add(_ context.Context, f forward) (uint16, error) {
	answer, err := r.client.AddPortMapping(f.protocol, int(f.inside), int(f.outside), int(lease.Seconds()))
	if err != nil {
		return 0, err
	}
	return answer.MappedExternalPort, nil
}

func (r pmpRouter) remove(_ context.Context, f forward) {
	_, _ = r.client.AddPortMapping(f.protocol, int(f.inside), 0, 0)
}
