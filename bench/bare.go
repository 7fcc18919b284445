//go:build linux

package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"time"

	"github.com/quic-go/quic-go"
)

// The bare systems move a coordinator's datagrams and do nothing else.
var (
	bareFrame, bareReport = make([]byte, 100), make([]byte, 30)
	bareQUIC              = &quic.Config{EnableDatagrams: true, DisablePathMTUDiscovery: true}
)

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

func serveQUIC(clients int) {
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate := tls.Certificate{Certificate: [][]byte{must(x509.CreateCertificate(rand.Reader, template, template, public, private))}, PrivateKey: private}
	listener := must(quic.ListenAddr("127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"bare"}}, bareQUIC))
	fmt.Println(listener.Addr())
	var conns []*quic.Conn
	for range clients {
		conn := must(listener.Accept(context.Background()))
		conns = append(conns, conn)
		go func() {
			for {
				must(conn.ReceiveDatagram(context.Background()))
			}
		}()
	}
	for range time.Tick(tick) {
		for _, conn := range conns {
			check(conn.SendDatagram(bareFrame))
		}
	}
}

func dialQUIC(ctx context.Context, addr string) {
	// The server is our own child, and its certificate a throw-away one.
	conn := must(quic.DialAddr(ctx, addr, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"bare"}}, bareQUIC))
	go func() {
		for _, err := conn.ReceiveDatagram(ctx); err == nil; _, err = conn.ReceiveDatagram(ctx) {
			time.AfterFunc(reportAfter, func() { _ = conn.SendDatagram(bareReport) })
		}
		_ = conn.CloseWithError(0, "")
	}()
}
