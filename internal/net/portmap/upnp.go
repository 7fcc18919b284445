package portmap

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/huin/goupnp"
	"github.com/huin/goupnp/soap"
)

const (
	// Routers of version 2 answer a search for version 1 too.
	gatewayDevice       = "urn:schemas-upnp-org:device:InternetGatewayDevice:1"
	onlyPermanentLeases = 725
)

var connectionServices = []string{
	"urn:schemas-upnp-org:service:WANIPConnection:2",
	"urn:schemas-upnp-org:service:WANIPConnection:1",
	"urn:schemas-upnp-org:service:WANPPPConnection:1",
}

type upnpRouter struct {
	service *goupnp.Service
	ownIP   string
}

// findUPnP takes 2 s. Of a router's connections it picks one that is up, if there is one.
func findUPnP(ctx context.Context, _ netip.Addr) (found router) {
	devices, _ := goupnp.DiscoverDevicesCtx(ctx, gatewayDevice)
	for _, device := range devices {
		if device.Err != nil || device.LocalAddr == nil {
			continue
		}
		for _, name := range connectionServices {
			for _, service := range device.Root.Device.FindService(name) {
				found = upnpRouter{service, device.LocalAddr.String()}
				if _, err := found.outsideIP(ctx); err == nil {
					return found
				}
			}
		}
	}
	return found
}

// upnpError is a router's refusal. Its own words are left out, as they could be anything.
type upnpError int

func (e upnpError) Error() string { return fmt.Sprintf("UPnP error %d", int(e)) }

func (r upnpRouter) call(ctx context.Context, action string, in, out any) error {
	err := r.service.NewSOAPClient().PerformActionCtx(ctx, r.service.ServiceType, action, in, out)
	if fault, ok := errors.AsType[*soap.SOAPFaultError](err); ok {
		return upnpError(fault.Detail.UPnPError.Errorcode)
	} else if err != nil {
		return errors.New("it gave no usable answer")
	}
	return nil
}

func (r upnpRouter) outsideIP(ctx context.Context) (netip.Addr, error) {
	var answer struct{ NewExternalIPAddress string }
	if err := r.call(ctx, "GetExternalIPAddress", nil, &answer); err != nil {
		return netip.Addr{}, err
	}
	ip, err := netip.ParseAddr(strings.TrimSpace(answer.NewExternalIPAddress))
	if err != nil || !ip.Is4() || ip.IsUnspecified() {
		return netip.Addr{}, errors.New("it has no public address")
	}
	return ip, nil
}

func (r upnpRouter) add(ctx context.Context, f forward) (uint16, error) {
	request := struct {
		NewRemoteHost, NewExternalPort, NewProtocol, NewInternalPort, NewInternalClient string
		NewEnabled, NewPortMappingDescription, NewLeaseDuration                         string
	}{
		NewExternalPort: strconv.Itoa(int(f.outside)), NewProtocol: strings.ToUpper(f.protocol),
		NewInternalPort: strconv.Itoa(int(f.inside)), NewInternalClient: r.ownIP,
		NewEnabled: "1", NewPortMappingDescription: "Understudy", NewLeaseDuration: strconv.Itoa(int(lease.Seconds())),
	}
	err := r.call(ctx, "AddPortMapping", &request, nil)
	if errors.Is(err, upnpError(onlyPermanentLeases)) {
		request.NewLeaseDuration = "0"
		err = r.call(ctx, "AddPortMapping", &request, nil)
	}
	return f.outside, err
}

func (r upnpRouter) remove(ctx context.Context, f forward) {
	request := struct{ NewRemoteHost, NewExternalPort, NewProtocol string }{"", strconv.Itoa(int(f.outside)), strings.ToUpper(f.protocol)}
	_ = r.call(ctx, "DeletePortMapping", &request, nil)
}
