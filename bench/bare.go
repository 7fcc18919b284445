//go:build linux

package main

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// The bare system moves a coordinator's datagrams and does nothing else.
var bareFrame, bareReport = make([]byte, 100), make([]byte, 30)

// reportAfter puts a report just ahead of the next frame, where ours is.
const reportAfter = tick - 4*time.Millisecond

func serveUDP(clients int) {
	conn := must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	fmt.Println(conn.LocalAddr())
	buf := make([]byte, 1500)
	var addrs []netip.AddrPort
	for range clients {
		_, from, err := conn.ReadFromUDPAddrPort(buf)
		check(err)
		addrs = append(addrs, from)
	}
	go func() {
		for {
			must(conn.Read(buf))
		}
	}()
	for range time.Tick(tick) {
		for _, to := range addrs {
			must(conn.WriteToUDPAddrPort(bareFrame, to))
		}
	}
}

func dialUDP(ctx context.Context, addr string) {
	conn := must(net.Dial("udp", addr))
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	report := func() { _, _ = conn.Write(bareReport) }
	report()
	go func() {
		for buf := make([]byte, 1500); ctx.Err() == nil; {
			if _, err := conn.Read(buf); err == nil {
				time.AfterFunc(reportAfter, report)
			}
		}
	}()
}
