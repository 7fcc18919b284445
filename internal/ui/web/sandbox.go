package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/session"
)

// A game's own client came from another player. It runs inside this one fixed frame,
// which has no origin and can load nothing but what the page hands it.
const (
	sandboxPath   = "/sandbox"
	sandboxPolicy = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; style-src 'unsafe-inline' blob:; " +
		"img-src blob: data:; media-src blob: data:; font-src blob: data:; connect-src blob: data:; worker-src blob:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)

// framePolicy keeps the frame from navigating anywhere else.
func framePolicy(host string) string {
	if strings.ContainsAny(host, "[;,") { // A policy cannot name an IPv6 address.
		return "; frame-src 'self'"
	}
	return "; frame-src http://" + host + sandboxPath
}

// sandboxPage takes the API's two files, the bootstrap and the launcher. Each client's frame starts from the template.
const sandboxPage = `<!doctype html><style>html, body, iframe { display: block; width: 100%%; height: 100%%; margin: 0; border: 0; outline: 0 }</style>` +
	`<template><script type="text/plain" id="api">%s</script><script type="text/plain" id="world">%s</script>` +
	`<script type="module">%s</script></template><body><script type="module">%s</script>`

func serveSandbox(w http.ResponseWriter, _ *http.Request) {
	script := func(name string) []byte {
		text, _ := static.ReadFile("static/client/" + name) // It is embedded.
		return text
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", sandboxPolicy)
	// No policy covers WebRTC or preconnect.
	w.Header().Set("Connection-Allowlist", "();webrtc=block")
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	_, _ = fmt.Fprintf(w, sandboxPage, script("understudy.js"), script("world.js"), script("bootstrap.js"), script("launcher.js"))
}

// HasClient reports whether the room's game brings a web client of its own.
func (s *Server) HasClient() bool {
	r := s.room()
	return r != nil && bundle.Client(session.Package(s.cfg.Node.Catalog(), r.Summary().Digest)) != nil
}
